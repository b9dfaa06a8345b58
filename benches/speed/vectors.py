"""A million made-up embeddings: loading them, searching them and writing to them."""

import itertools
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import faiss
import load
import numpy as np
import orjson
from load import Probe, timed
from numpy.typing import NDArray
from servers import GALLERY, Client, Server, Setup, facespan, peer

Vectors = NDArray[np.float32]

LENGTH = 128
FACES_EACH = 5
PROBES = 3000


class People:
    """Two shots of one person have a cosine of about 0.67, and the spectrum decays, as in real embeddings."""

    def __init__(self, count: int, seed: int = 0) -> None:
        self.random = np.random.default_rng(seed)
        self.centres = self.random.standard_normal((count, LENGTH), np.float32)

    def shots(self, people: NDArray[np.int64]) -> Vectors:
        noise = self.random.standard_normal((len(people), LENGTH), np.float32)
        shots = (self.centres[people] + 0.7 * noise) * np.geomspace(
            1, 0.4, LENGTH, dtype=np.float32
        )
        return np.asarray(shots / np.linalg.norm(shots, axis=1, keepdims=True), np.float32)

    def gallery(self) -> Vectors:
        return self.shots(np.arange(len(self.centres)).repeat(FACES_EACH))


def to_json(**fields: object) -> bytes:
    return orjson.dumps(fields, option=orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_APPEND_NEWLINE)


def bulk_load(gallery: Vectors) -> Iterator[bytes]:
    lines = (
        to_json(subject=str(face // FACES_EACH), vector=vector)
        for face, vector in enumerate(gallery)
    )
    while chunk := b"".join(itertools.islice(lines, 1000)):
        yield chunk


def write_times(server: Server) -> tuple[float, float]:
    """The median milliseconds of an enrolment and of a deletion."""
    client, faces = Client(server.port), People(200, seed=1).gallery()[::FACES_EACH]
    paths = [f"{GALLERY}/subjects/new-{person}" for person in range(len(faces))]
    enrolments = [
        timed(partial(client.call, "POST", f"{path}/faces", to_json(vector=face)))
        for path, face in zip(paths, faces, strict=True)
    ]
    deletions = [timed(partial(client.call, "DELETE", path)) for path in paths]
    return median(enrolments) * 1e3, median(deletions) * 1e3


def million(setup: Setup) -> None:
    people = People(200_000)
    gallery, chosen = people.gallery(), people.random.integers(0, 200_000, PROBES)
    shots = people.shots(chosen)
    probes = [
        Probe(to_json(vector=shot), str(person)) for shot, person in zip(shots, chosen, strict=True)
    ]
    index = faiss.IndexFlatIP(LENGTH)
    index.add(gallery)
    exact = [str(face // FACES_EACH) for face in index.search(shots, 1)[1].ravel()]

    with TemporaryDirectory() as temporary:
        folder = Path(temporary)
        faiss.write_index(index, str(folder / "index"))
        with facespan(setup, folder / "small") as server:
            server.call("POST", f"{GALLERY}/import", bulk_load(gallery[:1000]))
            small_writes = write_times(server)
        with facespan(setup, folder / "large") as server:
            took = timed(lambda: server.call("POST", f"{GALLERY}/import", bulk_load(gallery)))
            server.call("POST", f"{GALLERY}/train")
            print(
                f"Import: {took:.0f} s, {server.peak_megabytes():.0f} MB at the peak",
                flush=True,
            )

        with peer(
            "vector_peer", INDEX=str(folder / "index"), FACES_EACH=str(FACES_EACH)
        ) as workers:
            baseline = load.identify(workers, probes, setup.seconds)
            alone = load.identify(workers, probes, setup.seconds, connections=1)
        baseline.show("FAISS IndexFlatIP", baseline)
        alone.show("  one connection", alone)

        with facespan(setup, folder / "large") as server:
            trained = server.seconds_to_ready + timed(
                lambda: server.call("POST", f"{GALLERY}/train")
            )
            print(f"Restart: ready in {server.seconds_to_ready:.1f} s, trained in {trained:.1f} s")
            for method in ["lcdrc", "ktsrc"]:
                query = f"?method={method}"
                server.call("POST", f"{GALLERY}/train{query}")
                load.identify([server], probes, setup.seconds, query).show(
                    f"facespan, {method}", baseline
                )
                load.identify([server], probes, setup.seconds, query, 1).show(
                    "  one connection", alone
                )
                batches = (
                    to_json(vectors=shots[start : start + 60]) for start in range(0, PROBES, 60)
                )
                answers = [
                    server.call("POST", f"{GALLERY}/identify{query}", batch) for batch in batches
                ]
                firsts = [
                    face["candidates"][0]["subject"]
                    for answer in answers
                    for face in answer["faces"]
                ]
                print(
                    f"  FAISS's first choice for {np.mean(np.equal(firsts, exact)):.2%} of {PROBES} probes"
                )

            for write, small, large in zip(
                ["Enrolment", "Deletion"],
                small_writes,
                write_times(server),
                strict=True,
            ):
                print(
                    f"{write}: {large:.2f} ms, {large / small:.2f}× the {small:.2f} ms among 1,000 faces"
                )
            print(f"Scrub after the deletions: {scrub_seconds(server):.0f} s")
            print(f"Peak since the restart: {server.peak_megabytes():.0f} MB")


def scrub_seconds(server: Server) -> float:
    """Waits for the first scrub to end."""
    while True:
        for line in Client(server.port).raw("GET", "/metrics").splitlines():
            if line.startswith(b"facespan_scrub_seconds_sum"):
                return float(line.split()[1])
        time.sleep(0.5)
