"""Searches each method's parameters for one pipeline, by running `facespan eval`.

    python benches/tune.py crop ORL:2 PIE:4
    python benches/tune.py photo LFW/people:2 LFW/people -- --face central

Each set is a folder, with the number of faces to enrol for each subject (half if left out). Flags
after `--` go to `facespan eval`. A grid point is judged with its neighbours, so that a broad
optimum wins over a lucky one, and it replaces the default only if it is clearly better.
"""

import argparse
import itertools
import json
import statistics
import subprocess
import sys
from pathlib import Path
from typing import Any

Grid = dict[str, list[float]]
Point = tuple[float, ...]

DECADES = [1e-4, 1e-3, 0.01, 0.1, 1, 10]
RIDGES = [0.01, 0.1, 0.3, 1, 3]
PROJECTION: Grid = {"ridge": RIDGES[1:], "shrinkage": [0.03, 0.2, 1, 5]}
GRIDS: dict[str, Grid] = {
    "lcdrc": PROJECTION,
    "ldrc": PROJECTION,
    "lrc": {"ridge": RIDGES},
    "ktsrc": {"sigma": [0.5, 1, 2, 4, 8], "mu": [1e-4, 0.01, 0.1, 1]},
    "tptsr": {"mu": DECADES[1:]},
    "crc": {"mu": DECADES[1:]},
    "src": {"sparsity": [0.003, 0.01, 0.03, 0.1, 0.3]},
}
# A default stays unless the best point saves this share of its errors, and this many points.
CLEAR_SHARE = 0.1
CLEAR_POINTS = 0.05


def evaluate(command: list[str], sets: list[str]) -> list[tuple[dict[str, Any], float]]:
    """Each row of the report, with its rank-1 error in percent averaged over the sets."""
    reports = []
    for spec in sets:
        folder, _, enrolled = spec.partition(":")
        flags = [f"--train-per-subject={enrolled}"] if enrolled else []
        output = subprocess.check_output([*command, folder, *flags])
        reports.append(json.loads(output)["results"])
    return [
        (rows[0], 100 * statistics.mean(row["rank1_error"]["mean"] for row in rows))
        for rows in zip(*reports, strict=True)
    ]


def smoothed(errors: dict[Point, float], grid: Grid, point: Point) -> float:
    """Half the point's own error, and half that of the points one step away."""
    axes = list(grid.values())

    def steps(other: Point) -> int:
        return sum(abs(axis.index(a) - axis.index(b)) for axis, a, b in zip(axes, point, other))

    around = [error for other, error in errors.items() if steps(other) == 1]
    return (errors[point] + statistics.mean(around)) / 2


def main() -> None:
    own = list(itertools.takewhile(lambda word: word != "--", sys.argv[1:]))
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("pipeline")
    parser.add_argument("sets", nargs="+", metavar="DIR[:N]")
    parser.add_argument("--splits", type=int, default=3)
    parser.add_argument("--binary", default=Path(__file__).parent.parent / "target/release/facespan")
    args = parser.parse_args(own)

    # Not the default seed, so that no reported figure shares a split with the search.
    command = [str(args.binary), "eval", "--json", "--no-audit", "--seed=1000"]
    command += [f"--pipeline={args.pipeline}", f"--splits={args.splits}"]
    command += [f"--methods={','.join(GRIDS)}", *sys.argv[len(own) + 2 :]]
    sweeps = [
        f"--param={method}.{name}={','.join(map(str, values))}"
        for method, grid in GRIDS.items()
        for name, values in grid.items()
    ]
    defaults = {row["method"]: error for row, error in evaluate(command, args.sets)}
    swept = evaluate(command + sweeps, args.sets)

    changes = {}
    for method, grid in GRIDS.items():
        errors = {
            tuple(row["params"][name] for name in grid): error
            for row, error in swept
            if row["method"] == method
        }
        best = min(errors, key=lambda point: smoothed(errors, grid, point))
        print(f"{method} by {', '.join(grid)}; the default errs on {defaults[method]:.2f}%")
        for point, error in sorted(errors.items()):
            print(f"  {point!s:16}{error:6.2f}{'  best' * (point == best)}")
        if defaults[method] - errors[best] > max(CLEAR_SHARE * defaults[method], CLEAR_POINTS):
            changes[method] = dict(zip(grid, best))
    print("Clearly better than the defaults:", json.dumps(changes))


if __name__ == "__main__":
    main()
