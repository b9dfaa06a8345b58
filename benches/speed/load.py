"""Sends the same probes to any server, as fast as it answers."""

import itertools
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from threading import Event

import numpy as np
from servers import CORES, GALLERY, Client, Server

# Two connections a core keep every worker busy.
CONNECTIONS = 2 * CORES
WARM_UP_SECONDS = 1


@dataclass
class Probe:
    body: bytes
    subject: str


@dataclass
class Run:
    per_second: float
    p50_ms: float
    p99_ms: float
    # The share of answers that rank the probe's own subject first for one of its faces.
    right: float
    megabytes: float

    def show(self, label: str, baseline: "Run") -> None:
        print(
            f"{label:<34}{self.per_second:8.1f}/s {self.per_second / baseline.per_second:5.2f}×"
            f"  p50 {self.p50_ms:6.1f} ms  p99 {self.p99_ms:6.1f} ms"
            f"  {self.megabytes:5.0f} MB  {self.right:7.2%} right",
            flush=True,
        )


def identify(
    servers: list[Server],
    probes: list[Probe],
    seconds: float,
    query: str = "",
    connections: int = CONNECTIONS,
) -> Run:
    turns = itertools.count()
    start = time.perf_counter() + WARM_UP_SECONDS

    def converse(connection: int) -> list[tuple[float, bool]]:
        client = Client(servers[connection % len(servers)].port)
        results: list[tuple[float, bool]] = []
        while True:
            probe, sent = probes[next(turns) % len(probes)], time.perf_counter()
            faces = client.call("POST", f"{GALLERY}/identify{query}", probe.body)["faces"]
            answered = time.perf_counter()
            if answered > start + seconds:
                return results
            if answered > start:
                right = any(face["candidates"][0]["subject"] == probe.subject for face in faces)
                results.append((answered - sent, right))

    with ThreadPoolExecutor(connections) as pool:
        latencies, rights = zip(
            *itertools.chain(*pool.map(converse, range(connections))), strict=True
        )
    p50, p99 = np.percentile(latencies, [50, 99]) * 1e3
    right = sum(rights) / len(rights)
    if right < 0.95:
        raise SystemExit(
            f"only {right:.1%} of the answers were right, so their speed means nothing"
        )
    return Run(
        len(latencies) / seconds,
        p50,
        p99,
        right,
        sum(server.peak_megabytes() for server in servers),
    )


@contextmanager
def meanwhile(step: Callable[[int], object]) -> Iterator[list[float]]:
    """Repeats `step` without a pause until the block ends. Gives the time that each took."""
    done, times = Event(), list[float]()

    def repeat() -> None:
        while not done.is_set():
            times.append(timed(lambda: step(len(times))))

    with ThreadPoolExecutor(1) as pool:
        repeating = pool.submit(repeat)
        try:
            yield times
        finally:
            done.set()
        repeating.result()


def timed(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started
