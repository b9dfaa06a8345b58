"""Searches each method's parameters for one pipeline, by running `facespan eval`.

    python benches/accuracy/tune.py crop DATA/orl:3 DATA/orl:5 DATA/pie09:6
    python benches/accuracy/tune.py photo DATA/lfw/people:2 -- --face central

Each set is a folder, with the number of faces to enrol for each subject (half if left out). Flags
after `--` go to `facespan eval`. A grid point is proposed as the default only if it is clearly
better, and worse on no set, so that the defaults do not follow the luck of a few people.
"""

import argparse
import itertools
import json
import subprocess
import sys
from pathlib import Path
from statistics import fmean
from typing import Any

Grid = dict[str, list[float]]
# Rank-1 error in percent, on each set.
Errors = list[float]

# A default stays unless a point saves this share of its errors, and this many points.
CLEAR_SHARE = 0.1
CLEAR_POINTS = 0.2


def grids_for(pipeline: str) -> dict[str, Grid]:
    # All faces' grey pixels point nearly the same way, so a far smaller ridge has the same effect.
    ridges = [0, 1e-4, 1e-3, 0.01] if pipeline == "pixels" else [0.03, 0.1, 0.3, 1]
    projection: Grid = {"ridge": ridges, "shrinkage": [0.03, 0.2, 1, 5]}
    return {
        "lcdrc": projection,
        "ldrc": projection,
        "lrc": {"ridge": ridges},
        "ktsrc": {"sigma": [0.5, 1, 2, 4], "mu": [1e-4, 0.01, 1]},
        "tptsr": {"mu": [1e-3, 0.01, 0.1, 1]},
        "crc": {"mu": [1e-3, 0.01, 0.1, 1]},
        "src": {"sparsity": [1e-3, 0.003, 0.01, 0.03, 0.1]},
    }


def evaluate(command: list[str], sets: list[str]) -> list[tuple[dict[str, Any], Errors]]:
    """Each row of the report, with its errors."""
    reports = []
    for spec in sets:
        folder, _, enrolled = spec.partition(":")
        flags = [f"--train-per-subject={enrolled}"] if enrolled else []
        output = subprocess.check_output([*command, folder, *flags])
        reports.append(json.loads(output)["results"])
    return [
        (rows[0], [100 * row["rank1_error"]["mean"] for row in rows])
        for rows in zip(*reports, strict=True)
    ]


def is_clearly_better(errors: Errors, default: Errors) -> bool:
    saved = fmean(default) - fmean(errors)
    never_worse = all(own <= other for own, other in zip(errors, default))
    return never_worse and saved > max(CLEAR_SHARE * fmean(default), CLEAR_POINTS)


def show(name: object, errors: Errors) -> None:
    print(f"  {name!s:36}", *(f"{error:6.2f}" for error in errors))


def main() -> None:
    own = list(itertools.takewhile(lambda word: word != "--", sys.argv[1:]))
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("pipeline")
    parser.add_argument("sets", nargs="+", metavar="DIR[:N]")
    parser.add_argument("--methods", nargs="+", choices=grids_for("crop"))
    parser.add_argument("--splits", type=int, default=2)
    parser.add_argument("--binary", default=Path(__file__).parents[2] / "target/release/facespan")
    args = parser.parse_args(own)

    grids = grids_for(args.pipeline)
    grids = {method: grids[method] for method in args.methods or grids}
    # Not the default seed, so that no reported figure shares a split with the search.
    command = [str(args.binary), "eval", "--json", "--no-audit", "--seed=1000"]
    command += [f"--pipeline={args.pipeline}", f"--splits={args.splits}"]
    command += [f"--methods={','.join(grids)}", *sys.argv[len(own) + 2 :]]
    sweeps = [
        f"--param={method}.{name}={','.join(map(str, values))}"
        for method, grid in grids.items()
        for name, values in grid.items()
    ]
    defaults = {row["method"]: error for row, error in evaluate(command, args.sets)}
    swept = evaluate(command + sweeps, args.sets)

    changes = {}
    for method in grids:
        points = [(row["params"], errors) for row, errors in swept if row["method"] == method]
        print(method)
        for params, errors in [("default", defaults[method]), *points]:
            show(params, errors)
        if better := [point for point in points if is_clearly_better(point[1], defaults[method])]:
            changes[method], _ = min(better, key=lambda point: fmean(point[1]))
    print("Clearly better than the defaults:", json.dumps(changes))


if __name__ == "__main__":
    main()
