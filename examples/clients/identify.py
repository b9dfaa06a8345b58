"""Enrols one photo and names the faces in another: identify.py NAME PHOTO PROBE"""

import os
import sys
from pathlib import Path
from urllib.parse import quote

import httpx

name, photo, probe = sys.argv[1:]
api = httpx.Client(
    base_url=f"{os.environ['FACESPAN_URL']}/v1/galleries/staff",
    headers={"Authorization": f"Bearer {os.environ['FACESPAN_API_KEY']}"},
    timeout=30,
)

subject = quote(name, safe="")
api.post(f"/subjects/{subject}/faces", content=Path(photo).read_bytes()).raise_for_status()

answer = api.post("/identify", content=Path(probe).read_bytes()).raise_for_status()
for face in answer.json()["faces"]:
    print(face["subject"] or "unknown")
