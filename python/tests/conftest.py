"""Runs the sarissa command as a user would."""

import json
import subprocess
from pathlib import Path

import pyarrow as pa
import pytest

LAUNCHER = Path(__file__).resolve().parents[2] / "sarissa"


class Command:
    def run(self, *arguments, status=0):
        done = subprocess.run([LAUNCHER, *map(str, arguments)], capture_output=True, check=False)
        assert done.returncode == status, done.stderr.decode()
        return done

    def __call__(self, *arguments):
        """The JSON result of a command that must succeed."""
        return json.loads(self.run(*arguments, "--json").stdout)

    def error(self, *arguments):
        """The message of a command that must be refused."""
        return self.run(*arguments, status=2).stderr.decode()

    def scan(self, table):
        return pa.ipc.open_stream(self.run("scan", table, "--format", "arrow").stdout).read_all()


@pytest.fixture
def sarissa():
    return Command()
