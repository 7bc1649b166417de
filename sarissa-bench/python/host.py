"""Starts the server that the benchmark's Java side has described."""

import contextlib
import json
import os
import subprocess
from collections.abc import Iterator


@contextlib.contextmanager
def serve(root: str, latency_ms: int = 0) -> Iterator[str]:
    """Gives the server's address."""
    command = [*json.loads(os.environ["SARISSA_BENCH_HOST"]), root, str(latency_ms)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        yield process.stdout.readline().strip()


def check(what: str, actual: object, expected: object) -> None:
    if actual != expected:
        raise SystemExit(f"Wrong result. {what}: expected {expected}, but found {actual}.")
