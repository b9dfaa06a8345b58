"""Copies half of an unpacked lfw.tgz into DATA/lfw, as people to enrol and as strangers.

A hash of each name decides the half, so the other one is a fair test of what was fitted on this.
"""

import argparse
import hashlib
import shutil
from pathlib import Path

import protocols

FEWEST_PHOTOS, MOST_PHOTOS = 4, 25


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lfw", type=Path, help="holds a folder for each person")
    parser.add_argument("data", type=Path)
    parser.add_argument("--other-half", action="store_true")
    args = parser.parse_args()

    strangers = args.data / "lfw/strangers"
    strangers.mkdir(parents=True)
    for name, photos in protocols.people(args.lfw).items():
        if hashlib.sha256(name.encode()).digest()[0] % 2 != args.other_half:
            continue
        if len(photos) == 1:
            shutil.copy(photos[0], strangers)
        elif len(photos) >= FEWEST_PHOTOS:
            folder = args.data / "lfw/people" / name
            folder.mkdir(parents=True)
            for photo in photos[:MOST_PHOTOS]:
                shutil.copy(photo, folder)


if __name__ == "__main__":
    main()
