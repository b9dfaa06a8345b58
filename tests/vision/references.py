"""Compares a running server with OpenCV's embeddings and with Pillow's reading of image files.

Usage: FACESPAN_TEST_ASSETS=DIR python tests/vision/references.py URL
"""

import base64
import json
import os
import sys
import tempfile
from pathlib import Path

import cv2
import numpy as np
import onnx
import pillow_heif
import requests
from onnx import numpy_helper
from PIL import Image, ImageOps

ASSETS = Path(os.environ["FACESPAN_TEST_ASSETS"])
GALLERIES = f"{sys.argv[1]}/v1/galleries"
# The files that we do not read, and the name that the refusal must give their format.
FOREIGN = {
    ".avif": "AVIF",
    ".psd": "PSD",
    ".jp2": "JPEG 2000",
    "multipage.tiff": "TIFF",
}


def enrol(gallery: str, path: Path, **query: str) -> requests.Response:
    url = f"{GALLERIES}/{gallery}/subjects/{path.name}/faces"
    return requests.post(url, path.read_bytes(), params={"force": "true", **query})


def stored(gallery: str, path: Path) -> tuple[dict[str, int], np.ndarray]:
    """The box and the features that the server made of an enrolled file."""
    export = requests.get(f"{GALLERIES}/{gallery}/export", {"subject": path.name})
    lines = map(json.loads, export.text.splitlines())
    face = next(line["face"] for line in lines if "face" in line)
    return face["box"], np.frombuffer(base64.b64decode(face["features"]), "<f4")


def dequantised(path: Path) -> onnx.ModelProto:
    """SFace with plain float weights and one input, which is what OpenCV can run."""
    model = onnx.load(path)
    graph = model.graph
    constants = {each.name: numpy_helper.to_array(each) for each in graph.initializer}
    for node in list(graph.node):
        if node.op_type == "DequantizeLinear":
            values, scales, zeros = (constants.pop(name) for name in node.input)
            blocks = values.reshape(*scales.shape, -1).astype(np.float32)
            weights = (blocks - zeros[..., None]) * scales[..., None]
            constants[node.output[0]] = weights.reshape(values.shape)
            graph.node.remove(node)
        elif node.op_type == "Reshape":
            weights, shape = (constants.pop(name) for name in node.input)
            constants[node.output[0]] = weights.reshape(shape)
            graph.node.remove(node)
    del graph.initializer[:]
    graph.initializer.extend(
        numpy_helper.from_array(values, name) for name, values in constants.items()
    )
    for unused in [each for each in graph.input if each.name != "data"]:
        graph.input.remove(unused)
    return model


def check_embeddings() -> None:
    models = ASSETS / "models"
    yunet = str(models / "face_detection_yunet_2023mar.onnx")
    detector = cv2.FaceDetectorYN.create(yunet, "", (250, 250), 0.7)
    with tempfile.NamedTemporaryFile(suffix=".onnx") as file:
        sface = dequantised(models / "face_recognition_sface_2021dec_int8bq.onnx")
        onnx.save(sface, file.name)
        embedder = cv2.FaceRecognizerSF.create(file.name, "")
    cosines, clear = [], []
    for path in sorted(ASSETS.glob("data/lfw/strangers/*.jpg"))[::20]:
        image = cv2.imread(str(path))
        faces = detector.detect(image)[1]
        central = min(faces, key=lambda f: np.hypot(*(f[:2] + f[2:4] / 2 - 125)))
        face = embedder.alignCrop(image, central)
        # An enrolled face is described together with its mirror image.
        theirs = sum(embedder.feature(f)[0].copy() for f in (face, cv2.flip(face, 1)))
        enrol("photos", path, face="central").raise_for_status()
        ours = stored("photos", path)[1]
        cosines.append(ours @ theirs / np.linalg.norm(ours) / np.linalg.norm(theirs))
        right, down = central[6:8] - central[4:6]
        clear.append(central[14] > 0.91 and abs(down) < 0.1 * right)
    least, mean = np.min(np.array(cosines)[clear]), np.mean(cosines)
    print(f"{len(cosines)} photos: mean cosine to OpenCV {mean:.4f}")
    # A doubtful or tilted face is aligned from a second look, which OpenCV does not take.
    print(f"{sum(clear)} with a clear, level face: at least {least:.4f}")
    assert mean >= 0.98 and least >= 0.98


def as_shown(path: Path) -> Image.Image:
    """The file upright, over white, in grey."""
    image = ImageOps.exif_transpose(Image.open(path))
    if image.mode.startswith("I"):
        levels = np.asarray(image)
        clear = levels == image.info.get("transparency")
        return Image.fromarray(np.where(clear, 255, levels / 257).round().astype(np.uint8))
    white = Image.new("RGBA", image.size, "white")
    luma = (0.2126, 0.7152, 0.0722, 0)
    return Image.alpha_composite(white, image.convert("RGBA")).convert("RGB").convert("L", luma)


def fault_in_reading(path: Path) -> str | None:
    reply = enrol("formats", path)
    if foreign := FOREIGN.get(path.suffix) or FOREIGN.get(path.name):
        named = foreign in reply.text and "JPEG, PNG" in reply.text
        return None if reply.status_code == 415 and named else reply.text
    shown = as_shown(path)
    expected = np.asarray(shown.resize((16, 16), Image.Resampling.HAMMING)).ravel()
    if not reply.ok:
        is_blank = reply.json()["code"] == "blank_image" and np.ptp(expected) == 0
        return None if is_blank else reply.text
    box, levels = stored("formats", path)
    if (box["width"], box["height"]) != shown.size:
        return f"its size is {shown.size}, not that of {box}"
    error = np.abs(levels - expected).mean()
    return None if error < 2 else f"its levels are off by {error:.1f}"


def check_formats() -> None:
    pillow_heif.register_heif_opener()
    settings = {"pipeline": "pixels", "size": [16, 16], "method": "nn"}
    requests.put(f"{GALLERIES}/formats", json=settings).raise_for_status()
    paths = [
        path
        for path in sorted(ASSETS.glob("data/formats/**/*.*"))
        if "LICENSE" not in path.name and "README" not in path.name
    ]
    faults = [f"{path.name}: {fault}" for path in paths if (fault := fault_in_reading(path))]
    print(f"{len(paths)} files, {len(faults)} faults", *faults, sep="\n")
    assert paths and not faults


check_formats()
check_embeddings()
