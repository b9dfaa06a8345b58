"""The galleries and probes that every recogniser is measured on, and the rates that they give.

A data folder holds orl/, pie09/ and lfw/; docs/accuracy.md says how to lay them out.
"""

import itertools
import math
import random
import statistics
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

People = dict[str, list[Path]]

UNEVEN = (1, 1, 2, 3, 5, 10, 20)
LFW_PROBES = 5


@dataclass
class Split:
    enrolled: People
    probes: list[tuple[str, Path]] = field(default_factory=list)
    strangers: list[Path] = field(default_factory=list)


@dataclass
class Answer:
    """A probe in which no face was found has the defaults, so it counts as a miss."""

    first: str | None = None
    score: float = -math.inf
    named: bool = False


@dataclass
class Outcome:
    """The answers to one split. `mates` pairs each with the right name."""

    mates: list[tuple[str, Answer]]
    strangers: list[Answer]

    @classmethod
    def of(cls, split: Split, answers: Iterable[Answer]) -> "Outcome":
        """`answers` are in the order of `questions(split)`."""
        rest = iter(answers)
        return cls([(name, next(rest)) for name, _ in split.probes], list(rest))

    def rank1_error(self) -> float:
        return percent(answer.first != name for name, answer in self.mates)

    def fpir(self) -> float:
        return percent(answer.named for answer in self.strangers)

    def fnir(self) -> float:
        return percent(answer.first != name or not answer.named for name, answer in self.mates)

    def fnir_at(self, fpir: float) -> float:
        """At the lowest threshold that names at most `fpir` percent of the strangers."""
        scores = sorted((answer.score for answer in self.strangers), reverse=True)
        refused = scores[int(fpir / 100 * len(scores))]
        return percent(it.first != name or it.score <= refused for name, it in self.mates)


def questions(split: Split) -> list[Path]:
    return [file for _, file in split.probes] + split.strangers


def percent(events: Iterable[bool]) -> float:
    return 100 * statistics.fmean(events)


def spread(values: Sequence[float]) -> str:
    return f"{statistics.fmean(values):.2f} ± {statistics.stdev(values):.2f}"


def images(folder: Path) -> list[Path]:
    return sorted(it for it in folder.iterdir() if it.suffix.lower() in {".jpg", ".png", ".pgm"})


def people(folder: Path) -> People:
    return {it.name: images(it) for it in sorted(folder.iterdir()) if it.is_dir()}


def divide(everyone: People, counts: Iterable[int], probes: int | None = None) -> Split:
    """Enrols each person's first files, and keeps at least one as a probe."""
    split = Split({})
    for (name, files), wanted in zip(everyone.items(), counts):
        count = min(wanted, len(files) - 1)
        split.enrolled[name] = files[:count]
        split.probes += [(name, file) for file in files[count:][:probes]]
    return split


def random_splits(
    folder: Path, each: int, splits: int, known: int | None = None
) -> Iterator[Split]:
    """Enrols `each` faces of `known` people, or of all. The other people are strangers."""
    everyone = people(folder)
    for seed in range(splits):
        chance = random.Random(seed)
        shuffled = {name: chance.sample(files, len(files)) for name, files in everyone.items()}
        chosen = sorted(chance.sample(list(everyone), known or len(everyone)))
        split = divide({name: shuffled.pop(name) for name in chosen}, itertools.repeat(each))
        split.strangers = [file for files in shuffled.values() for file in files]
        yield split


def lfw(data: Path, even: bool) -> Split:
    counts = itertools.cycle([3] if even else UNEVEN)
    split = divide(people(data / "lfw/people"), counts, LFW_PROBES)
    split.strangers = images(data / "lfw/strangers")
    return split


def lfw_cuts(data: Path, size: int, galleries: int, strangers: int) -> Iterator[Split]:
    """Random people of the uneven gallery, each time with a new sample of the strangers."""
    whole = lfw(data, even=False)
    chance = random.Random(size)
    for _ in range(galleries):
        names = sorted(chance.sample(list(whole.enrolled), size))
        yield Split(
            {name: whole.enrolled[name] for name in names},
            [probe for probe in whole.probes if probe[0] in names],
            chance.sample(whole.strangers, min(strangers, len(whole.strangers))),
        )
