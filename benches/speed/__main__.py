"""Times facespan beside its peers on this machine, and checks every answer.

    cargo build --release && python benches/speed --assets DIR [PART ...]

docs/performance.md describes each part. Run it on Linux, on an otherwise idle machine.
"""

import argparse
import os
import subprocess
import sys
from pathlib import Path

import growth
import photos
import vectors
from servers import ROOT, Setup


def methods(_: Setup) -> None:
    """The papers' methods beside numpy, without HTTP."""
    # These two would hold OpenBLAS back.
    unwanted = {"OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"}
    env = {name: value for name, value in os.environ.items() if name not in unwanted}
    for part in ["papers", "hundred-thousand"]:
        command = ["cargo", "bench", "--quiet", "--bench", "methods", "--", part]
        subprocess.run(command, cwd=ROOT, env=env | {"PYTHON": sys.executable}, check=True)


PARTS = {
    "photos": photos.identify,
    "busy": photos.while_enrolling,
    "million": vectors.million,
    "methods": methods,
    "crops": growth.large_crop_gallery,
    "growth": growth.every_call,
}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument(
    "parts",
    nargs="*",
    metavar="PART",
    help=f"any of {', '.join(PARTS)}; all by default",
)
parser.add_argument("--assets", type=Path, required=True, help="the folder of data/ and models/")
parser.add_argument("--binary", type=Path, default=ROOT / "target/release/facespan")
parser.add_argument("--seconds", type=float, default=10, help="the length of each timed run")
args = parser.parse_args()
if unknown := set(args.parts) - set(PARTS):
    parser.error(f"there is no part called {', '.join(unknown)}")
for part in args.parts or PARTS:
    print(f"\n== {part}", flush=True)
    PARTS[part](Setup(args.binary.resolve(), args.assets.resolve(), args.seconds))
