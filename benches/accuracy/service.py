"""Measures a running facespan over HTTP, with default settings, against its accuracy goals.

    python benches/accuracy/service.py DATA --url http://127.0.0.1:8080

It works in galleries of its own, and erases them. The key, if one is needed, is read from
FACESPAN_API_KEY. The exit status is 1 if a goal is missed.
"""

import argparse
import os
import sys
import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any
from urllib.parse import quote

import httpx
import protocols
from protocols import Answer, Outcome, Split

BATCH = 32
PIXEL_METHODS = ("nn", "lrc", "crc", "tptsr", "ktsrc", "ldrc", "lcdrc")
# The rank-1 errors of those methods in an independent numpy implementation, on other splits,
# by set, faces enrolled for each person, and the side that the faces are scaled to.
PIXEL_ERRORS = {
    ("orl", 5, 32): (6.3, 4.8, 5.5, 4.2, 3.6, 4.1, 4.1),
    ("pie09", 8, 64): (20.1, 7.7, 6.4, 5.2, 6.4, 5.6, 4.9),
    ("pie09", 12, 64): (10.8, 5.0, 5.4, 3.9, 4.3, 4.0, 3.7),
}


@dataclass
class Figure:
    """A percentage, the mean of `values`, and the most that it may be."""

    name: str
    values: Sequence[float]
    goal: float | None = None

    def is_met(self) -> bool:
        return self.goal is None or fmean(self.values) <= self.goal

    def __str__(self) -> str:
        shown = protocols.spread(self.values) if self.values[1:] else f"{self.values[0]:.2f}"
        goal = "" if self.goal is None else f"at most {self.goal:.2f}"
        return f"{self.name:60} {shown:14} {goal}{'' if self.is_met() else '  MISSED'}"


@dataclass
class Gallery:
    client: httpx.Client
    path: str
    split: Split

    def call(self, verb: str, path: str = "", **request: Any) -> httpx.Response:
        reply = self.client.request(verb, self.path + path, **request)
        if reply.is_error and reply.status_code != httpx.codes.UNPROCESSABLE_ENTITY:
            sys.exit(f"{verb} {reply.url}: {reply.status_code} {reply.text}")
        return reply

    def send(self, path: str, files: Sequence[Path], **query: str) -> httpx.Response:
        parts = [("image", (file.name, file.read_bytes())) for file in files]
        return self.call("POST", path, files=parts, params={"face": "central", **query})

    def enrol(self, name: str, files: Sequence[Path]) -> None:
        """Leaves out a photo that is refused. Its person's probes still count."""
        reply = self.send(f"/subjects/{quote(name, safe='')}/faces", files)
        if reply.is_error and len(files) == 1:
            print(
                f"Not enrolled: {files[0].name}: {reply.json()['detail']}",
                file=sys.stderr,
            )
        elif reply.is_error:
            for file in files:
                self.enrol(name, [file])

    def ask(self, method: str = "lcdrc", by_distance: bool = False) -> Outcome:
        """`by_distance` scores by the method's own residual instead of the service's score."""
        self.call("POST", "/train", params={"method": method}).raise_for_status()
        files = protocols.questions(self.split)
        answers = [Answer() for _ in files]
        for start in range(0, len(files), BATCH):
            reply = self.send("/identify", files[start : start + BATCH], method=method, top="1")
            for face in reply.raise_for_status().json()["faces"]:
                for first in face["candidates"]:
                    score = -first["residual"] if by_distance else first["score"]
                    answer = Answer(first["subject"], score, face["subject"] is not None)
                    answers[start + face.get("input", 0)] = answer
        return Outcome.of(self.split, answers)


@dataclass
class Bench:
    client: httpx.Client
    data: Path
    splits: int
    galleries: int
    strangers: int

    @contextmanager
    def gallery(self, split: Split, **settings: object) -> Iterator[Gallery]:
        gallery = Gallery(self.client, f"/v1/galleries/accuracy-{uuid.uuid4()}", split)
        gallery.call("PUT", json=settings).raise_for_status()
        try:
            for name, files in split.enrolled.items():
                gallery.enrol(name, files)
            yield gallery
        finally:
            gallery.call("DELETE")

    def outcomes(
        self,
        splits: Iterable[Split],
        methods: Sequence[str] = ("lcdrc",),
        **settings: object,
    ) -> list[list[Outcome]]:
        """For each method, its outcome on each split."""
        found: list[list[Outcome]] = [[] for _ in methods]
        for split in splits:
            with self.gallery(split, **settings) as gallery:
                for outcomes, method in zip(found, methods):
                    outcomes.append(gallery.ask(method))
        return found

    def even(self) -> Iterator[Figure]:
        with self.gallery(protocols.lfw(self.data, even=True)) as gallery:
            outcome = gallery.ask()
            gallery.split.strangers = []
            kernel = gallery.ask("ktsrc")
        yield Figure("photo, LFW even: rank-1 error, lcdrc", [outcome.rank1_error()], 1)
        yield Figure("photo, LFW even: rank-1 error, ktsrc", [kernel.rank1_error()], 1)
        yield Figure("photo, LFW even: FPIR", [outcome.fpir()], 0.6)
        yield Figure("photo, LFW even: FNIR", [outcome.fnir()], 2.5)
        yield Figure("photo, LFW even: FNIR at FPIR 0.3%", [outcome.fnir_at(0.3)])

    def uneven(self) -> Iterator[Figure]:
        with self.gallery(protocols.lfw(self.data, even=False)) as gallery:
            outcome = gallery.ask()
            cosine = gallery.ask("nn", by_distance=True).fnir_at(0.3)
        yield Figure("photo, LFW uneven: rank-1 error, lcdrc", [outcome.rank1_error()])
        yield Figure("photo, LFW uneven: FPIR", [outcome.fpir()], 0.6)
        yield Figure("photo, LFW uneven: FNIR", [outcome.fnir()], 4)
        yield Figure("photo, LFW uneven: FNIR at FPIR 0.3%, nearest by cosine", [cosine])
        yield Figure("photo, LFW uneven: FNIR at FPIR 0.3%", [outcome.fnir_at(0.3)], cosine / 2)

    def cuts(self) -> Iterator[Figure]:
        for size in (1, 2, 10, 100):
            splits = protocols.lfw_cuts(self.data, size, self.galleries, self.strangers)
            [outcomes] = self.outcomes(splits)
            rates = [it.fpir() for it in outcomes]
            yield Figure(f"photo, LFW cut to {size}: FPIR", rates, 0.6)
            yield Figure(f"photo, LFW cut to {size}: FPIR of the worst", [max(rates)], 2)
            yield Figure(f"photo, LFW cut to {size}: FNIR", [it.fnir() for it in outcomes])

    def crop(self) -> Iterator[Figure]:
        methods = ("lcdrc", "ktsrc")
        for name, each, goals in (("orl", 5, (1, 4)), ("pie09", 8, (1.6, None))):
            splits = protocols.random_splits(self.data / name, each, self.splits)
            outcomes = self.outcomes(splits, methods, pipeline="crop")
            for method, goal, found in zip(methods, goals, outcomes):
                errors = [it.rank1_error() for it in found]
                yield Figure(
                    f"crop, {name} with {each} each: rank-1 error, {method}",
                    errors,
                    goal,
                )

    def open(self) -> Iterator[Figure]:
        for name, each in (("orl", 5), ("pie09", 8)):
            half = len(protocols.people(self.data / name)) // 2
            for known, fpir, fnir in ((half, 1, 25), (2, 2, None)):
                splits = protocols.random_splits(self.data / name, each, self.splits, known)
                [outcomes] = self.outcomes(splits, pipeline="crop")
                title = f"crop, {name} with {known} people enrolled"
                yield Figure(f"{title}: FPIR", [it.fpir() for it in outcomes], fpir)
                yield Figure(f"{title}: FNIR", [it.fnir() for it in outcomes], fnir)

    def pixels(self) -> Iterator[Figure]:
        for (name, each, side), expected in PIXEL_ERRORS.items():
            splits = protocols.random_splits(self.data / name, each, self.splits)
            outcomes = self.outcomes(splits, PIXEL_METHODS, pipeline="pixels", size=[side, side])
            for method, error, found in zip(PIXEL_METHODS, expected, outcomes):
                title = f"pixels, {name} with {each} each: rank-1 error, {method}"
                yield Figure(title, [it.rank1_error() for it in found], error + 1)


PARTS = {
    part.__name__: part
    for part in (
        Bench.even,
        Bench.uneven,
        Bench.cuts,
        Bench.crop,
        Bench.open,
        Bench.pixels,
    )
}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path, help="holds orl/, pie09/ and lfw/")
    parser.add_argument("--url", required=True)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--splits", type=int, default=10, help="of ORL and PIE")
    parser.add_argument("--galleries", type=int, default=5, help="of each size that LFW is cut to")
    parser.add_argument("--strangers", type=int, default=500, help="shown to each of those")
    args = parser.parse_args()

    key = os.environ.get("FACESPAN_API_KEY")
    headers = {"Authorization": f"Bearer {key}"} if key else {}
    met = True
    with httpx.Client(base_url=args.url, headers=headers, timeout=600) as client:
        bench = Bench(client, args.data, args.splits, args.galleries, args.strangers)
        for part in args.only:
            for figure in PARTS[part](bench):
                print(figure, flush=True)
                met &= figure.is_met()
    sys.exit(not met)


if __name__ == "__main__":
    main()
