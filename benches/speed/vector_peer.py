"""FAISS's exact inner-product index, behind FastAPI."""

import os

import faiss
import numpy as np
import orjson
from fastapi import FastAPI, Request, Response

index = faiss.read_index(os.environ["INDEX"])
faces_each = int(os.environ["FACES_EACH"])
app = FastAPI()


@app.get("/readyz")
async def ready() -> None:
    pass


@app.post("/v1/galleries/bench/identify")
async def identify(request: Request) -> Response:
    probe = np.array([orjson.loads(await request.body())["vector"]], np.float32)
    scores, faces = index.search(probe, 5)
    ranked = zip(faces[0].tolist(), scores[0].tolist(), strict=True)
    candidates = [{"subject": str(face // faces_each), "score": score} for face, score in ranked]
    return Response(
        orjson.dumps({"faces": [{"candidates": candidates}]}),
        media_type="application/json",
    )
