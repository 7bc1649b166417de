"""Runs the sarissa command as a user would, and one server and one Ray for the tests to share."""

import gc
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import textwrap
import time
import uuid
from pathlib import Path

import pyarrow as pa
import pytest
from writers import LanceDb

from sarissa import _engine, connect
from sarissa._channel import Channel
from sarissa._jvm import jvm

LAUNCHER = Path(__file__).resolve().parents[2] / "sarissa"
SOURCES = Path(__file__).resolve().parents[1] / "src"
TOKEN = "the-token-of-the-tests"


class Command:
    def run(self, *arguments, status=0):
        environment = {**os.environ, "SARISSA_JAVA_OPTS": Server.environment["SARISSA_JAVA_OPTS"]}
        done = subprocess.run([LAUNCHER, *map(str, arguments)], capture_output=True, check=False, env=environment)
        assert status in (None, done.returncode), done.stderr.decode()
        return done

    def __call__(self, *arguments):
        """The JSON result of a command that must succeed."""
        return json.loads(self.run(*arguments, "--json").stdout)

    def error(self, *arguments):
        """The message of a command that must be refused."""
        return self.run(*arguments, status=2).stderr.decode()

    def scan(self, table):
        return pa.ipc.open_stream(self.run("scan", table, "--format", "arrow").stdout).read_all()


@pytest.fixture(scope="session", autouse=True)
def token_directory(tmp_path_factory):
    """Keeps the tokens that servers make out of the home directory."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SARISSA_TOKEN_DIR", str(directory := tmp_path_factory.mktemp("tokens")))
        yield directory


@pytest.fixture(scope="session", autouse=True)
def interruptible():
    """A shell ignores Ctrl-C in a command that it runs in the background, and so would Python and its children."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture
def sarissa():
    return Command()


class Server:
    """A real server process on loopback. It ends with the tests, however they end."""

    # These JVMs end before the optimizing compiler would pay for itself.
    environment = {"SARISSA_JAVA_OPTS": "-XX:TieredStopAtLevel=1", "SARISSA_TOKEN": TOKEN}

    def __init__(self, root, *options):
        self.root = root
        self.command = [LAUNCHER, "serve", root, "--json", "--until-stdin-closes", *map(str, options)]
        self.start(0)

    def start(self, port):
        self.process = subprocess.Popen(
            [*self.command, "--port", str(port)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**os.environ, **self.environment},
        )
        self.announcement = json.loads(self.process.stdout.readline())
        self.uri = self.announcement["uri"]

    def kill_and_restart(self):
        self.process.kill()
        self.process.communicate()
        self.start(self.uri.rpartition(":")[2])

    def stop(self):
        """Its exit status is not 0 if it has leaked Arrow memory."""
        self.process.communicate(timeout=60)
        assert self.process.returncode == 0


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    running = Server(tmp_path_factory.mktemp("root"), "--max-message-bytes", "4MiB")
    yield running
    running.stop()


@pytest.fixture
def on_path(monkeypatch):
    monkeypatch.setenv("PATH", f"{LAUNCHER.parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("SARISSA_JAVA_OPTS", Server.environment["SARISSA_JAVA_OPTS"])


@pytest.fixture(scope="session")
def engine():
    """Starts the JVM of this process."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PATH", f"{LAUNCHER.parent}{os.pathsep}{os.environ['PATH']}")
        patch.setenv("SARISSA_JAVA_OPTS", Server.environment["SARISSA_JAVA_OPTS"])
        return jvm()


def unreleased_bytes():
    """The Arrow memory of the engine's session, once Python and the engine's threads have let go of what they can."""
    for _ in range(100):
        if not (held := _engine._session((), _engine._store_variables()).allocator().getAllocatedMemory()):
            break
        gc.collect()
        time.sleep(0.02)
    return held


@pytest.fixture(params=["engine", "flight"])
def connection(request, server):
    """The server's root, by each transport. A test that is marked `flight` or `engine` gets only that one."""
    before = set(server.root.iterdir())
    if request.param == "flight":
        with connect(server.uri, token=TOKEN) as connected:
            yield connected
    else:
        request.getfixturevalue("engine")
        with connect(server.root) as connected:
            yield connected
        assert request.session.testsfailed or unreleased_bytes() == 0
    # The other transport is to use the same names.
    for made in set(server.root.iterdir()) - before:
        shutil.rmtree(made, ignore_errors=True)


@pytest.fixture
def remote(server):
    """With the mark `engine`, it lets a test try both transports on what is costly to prepare."""
    with connect(server.uri, token=TOKEN) as connected:
        yield connected


def pytest_collection_modifyitems(items):
    def is_wanted(item):
        marked = [name for name in ("engine", "flight") if item.get_closest_marker(name)]
        return not marked or item.callspec.params["connection"] in marked

    items[:] = filter(is_wanted, items)


@pytest.fixture
def make_table(connection):
    """Makes a table whose ids count from 0, in fragments of ten."""

    def make(rows=50, rows_per_fragment=10):
        data = pa.table({"id": pa.array(range(rows), pa.int64()), "text": [f"row {i}" for i in range(rows)]})
        return connection.create_table(uuid.uuid4().hex, data, rows_per_fragment=rows_per_fragment)

    return make


@pytest.fixture
def requests(monkeypatch):
    """The reads and plans that this process asks for."""
    seen, get, action = [], Channel.get, Channel.action

    def noting_action(self, name, request, **options):
        seen.extend([request] if name == "plan" else [])
        return action(self, name, request, **options)

    monkeypatch.setattr(Channel, "get", lambda self, request: seen.append(request) or get(self, request))
    monkeypatch.setattr(Channel, "action", noting_action)
    return seen


@pytest.fixture
def python(on_path, tmp_path):
    """Runs a script in a new Python, and gives what it has printed. It must end well, and print no error."""

    def run(script, *arguments, **variables):
        environment = {**os.environ, "PYTHONPATH": str(SOURCES), **variables}
        command = [sys.executable, "-c", textwrap.dedent(script), *map(str, arguments)]
        done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=300)
        assert done.returncode == 0 and not done.stderr, done.stderr
        return done.stdout

    return run


@pytest.fixture(scope="session")
def lancedb():
    started = LanceDb()
    yield started
    started.close()


@pytest.fixture(scope="session")
def cluster():
    """Ray, with one GPU that exists only as a resource."""
    if not hasattr(socket, "if_nameindex") or [name for _, name in socket.if_nameindex()] != ["lo"]:
        if "RAY_TMPDIR" in os.environ:
            pytest.fail("scripts/offline has left a network other than loopback.")
        pytest.skip("Ray contacts outside addresses, so it is started only under scripts/offline.")
    import ray

    # Its workers start engines of their own.
    os.environ["PYTHONPATH"] = str(SOURCES)
    os.environ["PATH"] = f"{LAUNCHER.parent}{os.pathsep}{os.environ['PATH']}"
    os.environ["SARISSA_JAVA_OPTS"] = Server.environment["SARISSA_JAVA_OPTS"]
    ray.init(
        address="local",
        include_dashboard=False,
        _node_ip_address="127.0.0.1",
        num_cpus=2,
        num_gpus=1,
        object_store_memory=80 << 20,
    )
    yield ray
    ray.shutdown()
