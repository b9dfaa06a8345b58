"""Identifying photos among 1,000 LFW faces."""

import itertools
import sysconfig
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import quote

import cv2
import load
import numpy as np
from load import Probe
from servers import CORES, GALLERY, Client, Refused, Server, Setup, facespan, peer

FACES = 1000
PACKAGES = Path(sysconfig.get_path("platlib"))
RUNTIMES = {
    "rust": {"runtime": "rust"},
    "onnxruntime": {
        "runtime": "onnxruntime",
        "onnxruntime_library": str(next(PACKAGES.glob("onnxruntime/capi/libonnxruntime.so*"))),
    },
}


def people(setup: Setup) -> list[list[Path]]:
    return [
        sorted(folder.iterdir()) for folder in sorted((setup.assets / "data/lfw/people").iterdir())
    ]


def strangers(setup: Setup) -> list[Path]:
    return sorted((setup.assets / "data/lfw/strangers").iterdir())


def enrol(client: Client, subject: str, photo: Path) -> None:
    # A few of LFW's photos are too blurred for facespan to enrol.
    with suppress(Refused):
        client.call(
            "POST",
            f"{GALLERY}/subjects/{quote(subject)}/faces?face=central",
            photo.read_bytes(),
        )


def fill(server: Server, setup: Setup) -> None:
    """Three photos of each person, and then people with one, up to 1,000."""
    faces = [(photo.parent.name, photo) for photos in people(setup) for photo in photos[:3]]
    faces += [(photo.stem, photo) for photo in strangers(setup)]
    client = Client(server.port)
    for subject, photo in faces[:FACES]:
        enrol(client, subject, photo)


def enlarged(photo: Path, width: int, height: int) -> bytes:
    """The photo across two thirds of the frame's height, with the grain that gives a camera's JPEG its size."""
    image = cv2.imread(str(photo))
    assert image is not None
    side = height * 2 // 3
    frame = np.full((height, width, 3), cv2.mean(image)[:3], np.uint8)
    top, left = (height - side) // 2, (width - side) // 2
    frame[top : top + side, left : left + side] = cv2.resize(
        image, (side, side), interpolation=cv2.INTER_CUBIC
    )
    grain = np.random.default_rng(0).integers(0, 11, (height, width, 1), np.uint8)
    return cv2.imencode(".jpg", cv2.add(frame, grain.repeat(3, 2)), [cv2.IMWRITE_JPEG_QUALITY, 90])[
        1
    ].tobytes()


def probes(
    setup: Setup, size: tuple[int, int] | None = None, count: int | None = None
) -> list[Probe]:
    """Each person's fourth photo."""
    photos = [photos[3] for photos in people(setup)[:count]]
    return [
        Probe(enlarged(photo, *size) if size else photo.read_bytes(), photo.parent.name)
        for photo in photos
    ]


def identify(setup: Setup) -> None:
    sizes = {
        "250×250": probes(setup),
        "640×480": probes(setup, (640, 480)),
        "4000×3000": probes(setup, (4000, 3000), 40),
    }
    with (
        peer("photo_peer", MODELS=str(setup.assets / "models")) as workers,
        TemporaryDirectory() as folder,
    ):
        with ThreadPoolExecutor(CORES) as pool:
            list(pool.map(fill, workers, itertools.repeat(setup)))
        with facespan(setup, Path(folder)) as server:
            fill(server, setup)
        # Each size is timed on all three in a row, so that a drift in the machine's speed hits them alike.
        for size, files in sizes.items():
            print(f"{size}, {np.mean([len(probe.body) for probe in files]) / 1e3:.0f} kB")
            baseline = load.identify(workers, files, setup.seconds)
            baseline.show("  OpenCV", baseline)
            for runtime, settings in RUNTIMES.items():
                with facespan(setup, Path(folder), **settings) as server:
                    load.identify([server], files, setup.seconds).show(
                        f"  facespan, {runtime}", baseline
                    )

        for runtime, settings in RUNTIMES.items():
            with facespan(setup, Path(folder), **settings) as server:
                first = load.timed(
                    lambda: server.call("POST", f"{GALLERY}/identify", sizes["250×250"][0].body)
                )
                print(
                    f"Start with {server.call('GET', GALLERY)['faces']} faces, {runtime}:"
                    f" ready in {server.seconds_to_ready:.2f} s, first answer {first:.2f} s later,"
                    f" {server.peak_megabytes():.0f} MB"
                )


def while_enrolling(setup: Setup) -> None:
    files, newcomers = probes(setup), strangers(setup)
    for connections in [1, load.CONNECTIONS]:
        with TemporaryDirectory() as folder, facespan(setup, Path(folder)) as server:
            fill(server, setup)
            server.call("POST", f"{GALLERY}/train")
            idle = load.identify([server], files, setup.seconds, connections=connections)
            idle.show(f"{connections} connections, idle", idle)
            writer = Client(server.port)

            def enrol_next(turn: int, writer: Client = writer) -> None:
                enrol(writer, f"newcomer {turn}", newcomers[-1 - turn % len(newcomers)])

            with load.meanwhile(enrol_next) as enrolments:
                busy = load.identify([server], files, setup.seconds, connections=connections)
            busy.show(f"  during {len(enrolments)} enrolments", idle)
            print(f"  p99 is {busy.p99_ms / idle.p99_ms:.2f}× the idle one")
