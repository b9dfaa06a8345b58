"""Measures OpenCV's recognisers, with their default settings, on the splits of service.py.

python benches/accuracy/peers.py DATA --models-dir MODELS
"""

import argparse
import functools
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import onnx
import protocols
from numpy.typing import NDArray
from protocols import Answer, Outcome, Split

Array = NDArray[Any]

DETECTOR = "face_detection_yunet_2023mar.onnx"
EMBEDDER = "face_recognition_sface_2021dec_int8bq.onnx"
# The cosine that OpenCV's documentation gives for one person.
SFACE_THRESHOLD = 0.363
# Below OpenCV's 0.9, which misses some of LFW's faces.
DETECTION_THRESHOLD = 0.6


def read(file: Path, mode: int) -> Array:
    image = cv2.imread(str(file), mode)
    if image is None:
        raise SystemExit(f"cannot read {file}")
    return image


def classic(create: Callable[[], Any], split: Split) -> Outcome:
    """Eigenfaces, Fisherfaces or LBPH, on the images at their own size."""
    faces = [(name, file) for name, files in split.enrolled.items() for file in files]
    names = list(split.enrolled)
    recogniser = create()
    recogniser.train(
        [read(file, cv2.IMREAD_GRAYSCALE) for _, file in faces],
        np.array([names.index(name) for name, _ in faces]),
    )
    found = (
        recogniser.predict(read(it, cv2.IMREAD_GRAYSCALE)) for it in protocols.questions(split)
    )
    return Outcome.of(split, (Answer(names[label], -distance) for label, distance in found))


class Sface:
    """YuNet, alignment, SFace, and the nearest enrolled face by cosine."""

    def __init__(self, models: Path) -> None:
        self.detector = cv2.FaceDetectorYN.create(
            str(models / DETECTOR), "", (320, 320), DETECTION_THRESHOLD
        )
        # OpenCV takes every declared input for one to feed, and this file declares its weights.
        model = onnx.load(models / EMBEDDER)
        for weights in [it for it in model.graph.input if it.name != "data"]:
            model.graph.input.remove(weights)
        with tempfile.TemporaryDirectory() as folder:
            onnx.save(model, Path(folder, EMBEDDER))
            self.embedder = cv2.FaceRecognizerSF.create(str(Path(folder, EMBEDDER)), "")
        self.embed = functools.cache(self.embed_anew)

    def embed_anew(self, file: Path) -> Array:
        """The face nearest the centre, or the whole image if none is found."""
        image = read(file, cv2.IMREAD_COLOR)
        # The detector misses a face that fills the frame.
        margin = max(0, 250 - max(image.shape)) // 2
        padded = np.pad(image, [(margin, margin), (margin, margin), (0, 0)])
        size = (padded.shape[1], padded.shape[0])
        self.detector.setInputSize(size)
        _, faces = self.detector.detect(padded)
        if faces is None:
            face = cv2.resize(image, (112, 112))
        else:
            offsets = faces[:, :2] + (faces[:, 2:4] - np.array(size)) / 2
            face = self.embedder.alignCrop(padded, faces[np.linalg.norm(offsets, axis=1).argmin()])
        embedding = self.embedder.feature(face)[0]
        return np.asarray(embedding / np.linalg.norm(embedding))

    def __call__(self, split: Split) -> Outcome:
        names = [name for name, files in split.enrolled.items() for _ in files]
        known = np.array([self.embed(it) for files in split.enrolled.values() for it in files])
        cosines = np.array([self.embed(it) for it in protocols.questions(split)]) @ known.T
        answers = (
            Answer(names[it.argmax()], it.max(), it.max() >= SFACE_THRESHOLD) for it in cosines
        )
        return Outcome.of(split, answers)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path, help="holds orl/, pie09/ and lfw/")
    parser.add_argument("--models-dir", type=Path, required=True)
    parser.add_argument("--splits", type=int, default=10, help="of ORL and PIE")
    args = parser.parse_args()

    sface = Sface(args.models_dir)
    for name in ("even", "uneven"):
        outcome = sface(protocols.lfw(args.data, even=name == "even"))
        print(
            f"SFace, LFW {name}: rank-1 error {outcome.rank1_error():.2f},",
            f"FPIR {outcome.fpir():.2f}, FNIR {outcome.fnir():.2f},",
            f"FNIR at FPIR 0.3% {outcome.fnir_at(0.3):.2f}",
            flush=True,
        )
    recognisers: dict[str, Callable[[Split], Outcome]] = {
        "SFace": sface,
        "Eigenfaces": functools.partial(classic, cv2.face.EigenFaceRecognizer.create),
        "Fisherfaces": functools.partial(classic, cv2.face.FisherFaceRecognizer.create),
        "LBPH": functools.partial(classic, cv2.face.LBPHFaceRecognizer.create),
    }
    for name, each in (("orl", 5), ("pie09", 8)):
        for title, recognise in recognisers.items():
            splits = protocols.random_splits(args.data / name, each, args.splits)
            errors = protocols.spread([recognise(split).rank1_error() for split in splits])
            print(f"{title}, {name} with {each} each: rank-1 error {errors}", flush=True)


if __name__ == "__main__":
    main()
