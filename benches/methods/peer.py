"""The peers of `cargo bench --bench methods`: numpy with everything precomputed, and FAISS.

Usage: peer.py TASK FOLDER DIMENSIONS FACES_PER_SUBJECT. Prints its timings and first choices as
JSON. The parameters are those that main.rs sets.
"""

import json
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import faiss
import numpy as np
import scipy.linalg
from numpy.typing import NDArray

T = TypeVar("T")
Array = NDArray[np.floating[Any]]
Identify = Callable[[Array], int]

SIGMA, MU, NEIGHBOURS = 1.0, 1e-4, 200
RIDGE, COLLABORATIVE_RIDGE, SHRINKAGE = 0.3, 1.0, 0.2


def unit(rows: Array) -> Array:
    return np.asarray(rows / np.sqrt(np.einsum("...i,...i", rows, rows))[..., None])


def ridged(matrices: Array, ridge: float) -> Array:
    """Adds to the diagonal of one matrix or of a stack, in place."""
    np.einsum("...ii->...i", matrices)[...] += ridge
    return matrices


def grams(stack: Array) -> Array:
    return np.asarray(stack @ stack.transpose(0, 2, 1))


def ktsrc(faces: Array, each: int) -> Identify:
    kernel = np.exp((faces @ faces.T - 1) * (2 / SIGMA)).astype(np.float64)
    first = np.linalg.solve(ridged(kernel.T @ kernel, MU), kernel).astype(np.float32)
    labels = np.arange(len(faces)) // each

    def identify(probe: Array) -> int:
        near = np.exp((faces @ probe - 1) * (2 / SIGMA))
        weights = first @ near
        kept = np.argpartition(weights * (weights - 2 * near), NEIGHBOURS)[:NEIGHBOURS]
        kept.sort()
        small, near, owners = kernel[kept][:, kept], near[kept], labels[kept]
        weights = np.linalg.solve(ridged(small.T @ small, MU), small @ near)
        overlap = (small * (owners[:, None] == owners)) @ weights
        return int(np.bincount(owners, weights * (overlap - 2 * near)).argmin())

    return identify


def within_scatter(rows: Array, each: int) -> Array:
    stack = rows.reshape(-1, each, rows.shape[1])
    inverse = np.linalg.inv(ridged(grams(stack), RIDGE * (each - 1)))
    errors = (inverse / np.einsum("cii->ci", inverse)[..., None] @ stack).reshape(rows.shape)
    within = errors.T @ errors / len(rows)
    return ridged(within, SHRINKAGE * np.trace(within) / min(len(within), len(stack)))


def project_few(faces: Array, each: int) -> Array:
    """Twice as many directions as subjects, found in the faces' own coordinates."""
    count, subjects = len(faces), len(faces) // each
    gram = faces @ faces.T
    rows = np.linalg.cholesky(gram)
    inverse = np.linalg.inv(ridged(gram, COLLABORATIVE_RIDGE))
    blocks = np.einsum("cicj->cij", inverse.reshape(subjects, each, subjects, each))
    errors = (np.linalg.inv(blocks) @ (inverse @ rows).reshape(subjects, each, count)).reshape(
        count, count
    )
    _, vectors = scipy.linalg.eigh(
        errors.T @ errors / count, within_scatter(rows, each), driver="gvd", check_finite=False
    )
    kept = vectors[:, -2 * subjects :]
    return np.asarray(faces.T @ scipy.linalg.solve_triangular(rows.T, kept, check_finite=False))


def project_many(faces: Array, each: int) -> Array:
    """Every direction. The between-class scatter then changes nothing, so neither side forms it."""
    return np.linalg.inv(np.linalg.cholesky(within_scatter(faces, each))).T


def lcdrc(faces: Array, each: int) -> Identify:
    project = project_few if len(faces) <= faces.shape[1] else project_many
    directions = project(faces.astype(np.float64), each).astype(np.float32)
    stack = unit(faces @ directions).reshape(-1, each, directions.shape[1])
    bases = np.linalg.inv(np.linalg.cholesky(ridged(grams(stack), RIDGE * each))) @ stack
    bases = bases.reshape(len(faces), -1)

    def identify(probe: Array) -> int:
        return int(np.square(bases @ (probe @ directions)).reshape(-1, each).sum(1).argmax())

    return identify


def flat(faces: Array, each: int) -> Identify:
    index = faiss.IndexFlatIP(faces.shape[1])
    index.add(faces)
    return lambda probe: int(index.search(probe[None], 5)[1][0, 0]) // each


def timed(work: Callable[[], T]) -> tuple[float, T]:
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def main(task: str, folder: str, dimensions: str, each: str) -> None:
    faces, probes = (
        unit(np.fromfile(Path(folder, name), np.float32).reshape(-1, int(dimensions)))
        for name in ("faces", "probes")
    )
    train = {"ktsrc": ktsrc, "lcdrc": lcdrc, "flat": flat}[task]
    repeats = 1 if task == "flat" else 7
    trainings = [timed(lambda: train(faces, int(each))) for _ in range(repeats)]
    identify = trainings[-1][1]
    answers = [timed(lambda: identify(probe)) for probe in probes]  # noqa: B023
    report = {
        "train": min(seconds for seconds, _ in trainings),
        "probe": float(np.median([seconds for seconds, _ in answers])),
        "choices": [choice for _, choice in answers],
    }
    print(json.dumps(report))


if __name__ == "__main__":
    main(*sys.argv[1:])
