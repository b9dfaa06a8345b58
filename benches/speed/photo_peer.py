"""OpenCV's YuNet and SFace with numpy cosine, behind FastAPI."""

import io
import os
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any

import cv2
import numpy as np
import onnx
import orjson
from fastapi import FastAPI, Request, Response
from numpy.typing import NDArray
from PIL import Image

DETECT_AT = 640
# OpenCV's published threshold.
THRESHOLD = 0.363
REDUCTIONS = {
    8: cv2.IMREAD_REDUCED_COLOR_8,
    4: cv2.IMREAD_REDUCED_COLOR_4,
    2: cv2.IMREAD_REDUCED_COLOR_2,
}

cv2.setNumThreads(1)
models = Path(os.environ["MODELS"])
detector = cv2.FaceDetectorYN.create(
    str(models / "face_detection_yunet_2023mar.onnx"), "", (320, 320), 0.8
)
# The file lists its weights among its inputs, and OpenCV would ask for them.
sface = onnx.load(models / "face_recognition_sface_2021dec_int8bq.onnx")
del sface.graph.input[1:]
with NamedTemporaryFile(suffix=".onnx") as runnable:
    onnx.save(sface, runnable.name)
    embedder = cv2.FaceRecognizerSF.create(runnable.name, "")
names: list[str] = []
gallery = np.empty((0, 128), np.float32)
app = FastAPI()


def faces(file: bytes) -> list[tuple[list[float], NDArray[np.float32]]]:
    """Each face's box and unit embedding, nearest the centre first."""
    longest = max(Image.open(io.BytesIO(file)).size)
    flags = [flag for factor, flag in REDUCTIONS.items() if longest >= factor * DETECT_AT]
    image = cv2.imdecode(np.frombuffer(file, np.uint8), [*flags, cv2.IMREAD_COLOR][0])
    assert image is not None
    scale = min(1, DETECT_AT / max(image.shape))
    small = cv2.resize(image, None, fx=scale, fy=scale) if scale < 1 else image
    detector.setInputSize(small.shape[1::-1])
    _, rows = detector.detect(small)
    centre, found = np.array(image.shape[1::-1]) / 2, []
    for row in sorted(
        [] if rows is None else rows / scale,
        key=lambda r: sum((r[:2] + r[2:4] / 2 - centre) ** 2),
    ):
        embedding = embedder.feature(embedder.alignCrop(image, row)).ravel()
        box = (row[:4] * longest / max(image.shape)).tolist()
        found.append((box, (embedding / np.linalg.norm(embedding)).astype(np.float32)))
    return found


@app.get("/readyz")
async def ready() -> None:
    pass


@app.post("/v1/galleries/bench/subjects/{subject}/faces")
async def enrol(subject: str, request: Request) -> None:
    global gallery
    for _, embedding in faces(await request.body())[:1]:
        names.append(subject)
        gallery = np.vstack([gallery, embedding])


@app.post("/v1/galleries/bench/identify")
async def identify(request: Request) -> Response:
    answers: list[dict[str, Any]] = []
    for box, embedding in faces(await request.body()):
        scores = gallery @ embedding
        best = int(scores.argmax())
        candidate = {"subject": names[best], "score": float(scores[best])}
        subject = names[best] if scores[best] >= THRESHOLD else None
        answers.append({"box": box, "subject": subject, "candidates": [candidate]})
    return Response(orjson.dumps({"faces": answers}), media_type="application/json")
