"""How the time of each call grows with the gallery."""

import base64
import subprocess
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import load
import numpy as np
from load import timed
from servers import GALLERY, Client, Server, Setup, facespan
from vectors import People, bulk_load, scrub_seconds, to_json


def crops(setup: Setup, count: int) -> Iterator[tuple[str, bytes]]:
    """Made-up people of five faces each: each blends two of PIE's people, under five of its lights."""
    folders = sorted((setup.assets / "data/pie09").glob("*/"))
    faces = np.array(
        [[cv2.imread(str(path), 0) for path in sorted(folder.iterdir())] for folder in folders]
    )
    random = np.random.default_rng(0)
    for person in range(count // 5):
        pair, share = (
            random.choice(len(faces), 2, replace=False),
            random.uniform(0.3, 0.7),
        )
        for light in random.choice(faces.shape[1], 5, replace=False):
            blend = np.average(faces[pair, light], axis=0, weights=[share, 1 - share])
            yield str(person), cv2.imencode(".png", blend.astype(np.uint8))[1].tobytes()


def large_crop_gallery(setup: Setup) -> None:
    faces = list(crops(setup, 20_000))
    lines = b"".join(
        to_json(subject=name, image=base64.b64encode(file).decode()) for name, file in faces
    )
    with TemporaryDirectory() as folder, facespan(setup, Path(folder)) as server:
        imported = timed(lambda: server.call("POST", f"{GALLERY}/import?pipeline=crop", lines))
        client = Client(server.port)
        with load.meanwhile(
            lambda turn: client.call("POST", f"{GALLERY}/identify", faces[turn % len(faces)][1])
        ) as answers:
            trained = timed(lambda: server.call("POST", f"{GALLERY}/train"))
        print(
            f"20,000 crops: imported in {imported:.0f} s, trained in {trained:.0f} s, {server.peak_megabytes():.0f} MB."
            f" Meanwhile {len(answers)} answers, p99 {np.percentile(answers, 99) * 1e3:.0f} ms"
        )


def time_calls(server: Server, faces: int) -> dict[str, float]:
    client, gallery = Client(server.port), People(faces // 5).gallery()
    lines, probe = b"".join(bulk_load(gallery)), to_json(vector=gallery[0])

    def once(method: str, path: str, body: bytes | None = None) -> float:
        return timed(lambda: client.raw(method, GALLERY + path, body))

    def best(method: str, path: str, body: bytes | None = None) -> float:
        return min(once(method, path, body) for _ in range(5))

    times = {"import": once("POST", "/import", lines)}
    client.call("POST", f"{GALLERY}/train?method=src")
    export = client.raw("GET", f"{GALLERY}/export")
    times |= {
        "identify": best("POST", "/identify", probe),
        "identify with src": best("POST", "/identify?method=src", probe),
        "verify": best("POST", "/subjects/0/verify", probe),
        "show the gallery": best("GET", ""),
        "list a page": best("GET", "/subjects"),
        "search with no match": best("GET", "/subjects?search=nobody"),
        "export": once("GET", "/export"),
        "evaluate": once("POST", "/evaluate"),
        "rename": once("PATCH", "/subjects/1", to_json(subject="renamed")),
        "erase a subject": once("DELETE", "/subjects/2"),
        "scrub": scrub_seconds(server),
    }
    client.connection.close()
    return times | {
        "merge an export": once("POST", "/import?mode=merge", export),
        "erase the gallery": once("DELETE", ""),
    }


def time_enroll_command(setup: Setup, server: Server, folder: Path, faces: int) -> float:
    for index, (subject, file) in enumerate(crops(setup, faces)):
        (folder / subject).mkdir(parents=True, exist_ok=True)
        (folder / subject / f"{index}.png").write_bytes(file)
    command = [
        str(setup.binary),
        "enroll",
        str(folder),
        "--pipeline",
        "crop",
        "--url",
        f"http://127.0.0.1:{server.port}",
    ]
    return timed(lambda: subprocess.run(command, check=True, capture_output=True))


def every_call(setup: Setup) -> None:
    columns = []
    for faces in [10_000, 100_000]:
        with (
            TemporaryDirectory() as folder,
            facespan(setup, Path(folder, "data")) as server,
        ):
            times = time_calls(server, faces)
            times["enroll DIR, a 20th as many crops"] = time_enroll_command(
                setup, server, Path(folder, "faces"), faces // 20
            )
            columns.append(times)
    usual, tenfold = columns
    print(f"{'ms':<34}{'10,000':>10}{'100,000':>10}")
    for call, seconds in usual.items():
        print(
            f"{call:<34}{seconds * 1e3:10.1f}{tenfold[call] * 1e3:10.1f}{tenfold[call] / seconds:7.1f}×"
        )
