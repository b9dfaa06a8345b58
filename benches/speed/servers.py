"""Starts facespan or a peer on loopback, calls it, and weighs it."""

import http.client
import os
import socket
import subprocess
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import orjson
import psutil

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
CORES = len(os.sched_getaffinity(0))
GALLERY = "/v1/galleries/bench"

Body = bytes | Iterable[bytes] | None


@dataclass
class Setup:
    binary: Path
    assets: Path
    seconds: float


class Client:
    """One connection, kept alive."""

    def __init__(self, port: int) -> None:
        self.connection = http.client.HTTPConnection("127.0.0.1", port, blocksize=1 << 20)

    def raw(self, method: str, path: str, body: Body = None) -> bytes:
        self.connection.request(method, path, body)
        response = self.connection.getresponse()
        content = response.read()
        if response.status >= 300:
            raise Refused(f"{method} {path}: {response.status} {content!r}")
        return content

    def call(self, method: str, path: str, body: Body = None) -> Any:
        return orjson.loads(self.raw(method, path, body) or b"null")


class Refused(Exception):
    pass


@dataclass
class Server:
    port: int
    process: psutil.Process
    seconds_to_ready: float

    def call(self, method: str, path: str, body: Body = None) -> Any:
        return Client(self.port).call(method, path, body)

    def peak_megabytes(self) -> float:
        """The sum of each process's largest resident size."""
        processes = [self.process, *self.process.children(recursive=True)]
        statuses = [Path(f"/proc/{process.pid}/status").read_text() for process in processes]
        return sum(int(status.split("VmHWM:")[1].split()[0]) for status in statuses) * 1024 / 1e6


@contextmanager
def _running(command: list[str], env: dict[str, str], port: int) -> Iterator[Server]:
    started = time.perf_counter()
    process = psutil.Popen(command, env=os.environ | env, stderr=subprocess.DEVNULL)
    try:
        while True:
            try:
                Client(port).call("GET", "/readyz")
                break
            except (ConnectionError, Refused):
                if process.poll() is not None:
                    raise SystemExit(f"{' '.join(command)} did not start") from None
                time.sleep(0.005)
        yield Server(port, process, time.perf_counter() - started)
    finally:
        process.terminate()
        process.wait()


def _free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


@contextmanager
def facespan(setup: Setup, data: Path, **settings: str) -> Iterator[Server]:
    """With default settings, request log included."""
    port = _free_port()
    settings |= {
        "listen": f"127.0.0.1:{port}",
        "data_dir": str(data),
        "models_dir": str(setup.assets / "models"),
    }
    env = {f"FACESPAN_{name.upper()}": value for name, value in settings.items()}
    with _running([str(setup.binary)], env, port) as server:
        yield server


@contextmanager
def peer(module: str, **env: str) -> Iterator[list[Server]]:
    """A uvicorn process per core, of one thread each.

    Each has its own port. On a shared one, kept-alive connections land unevenly and slow the peer.
    """
    with ExitStack() as stack:
        workers = []
        for _ in range(CORES):
            port = _free_port()
            command = [
                sys.executable,
                "-m",
                "uvicorn",
                f"{module}:app",
                "--app-dir",
                str(HERE),
            ]
            command += ["--port", str(port), "--no-access-log"]
            running = _running(command, env | {"OMP_NUM_THREADS": "1"}, port)
            workers.append(stack.enter_context(running))
        yield workers
