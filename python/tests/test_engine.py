"""The engine as a guest in a Python process."""

import gc
import os
import pickle
import signal
import socket
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import Mock

import jpype
import numpy as np
import pyarrow as pa
import pyarrow.flight as flight
import pytest
from conftest import LAUNCHER, TOKEN, unreleased_bytes

from sarissa import AuthenticationError, InvalidInputError, StorageError, UnavailableError, _engine, connect


@pytest.mark.engine
def test_rows_outlive_their_connection_and_a_pickled_table_opens_the_root_again(server, make_table):
    with connect(server.root) as connection:
        table = connection.table(make_table(30).name)
        rows, unfinished, copy = table.scan().read_all(), table.scan(), pickle.loads(pickle.dumps(table))
        unfinished.read_next_batch()
    with pytest.raises(InvalidInputError, match="closed"):
        table.count()

    assert rows["id"].to_pylist() == list(range(30))
    assert copy.count() == 30
    del rows, unfinished
    assert unreleased_bytes() == 0


@pytest.mark.engine
def test_a_root_is_served_once_its_address_is_asked_for(server, make_table, python):
    name = make_table(3).name
    count = "import sarissa, sys; print(sarissa.connect(sys.argv[1]).table(sys.argv[2]).count())"
    with connect(server.root) as connection:
        assert "grpc" not in repr(connection) + repr(connection.table(name))
        assert connect(connection.uri).table(name).count() == 3
        # Another process finds the token even after this one has looked for it.
        assert python(count, connection.uri, name) == "3\n"
        options = flight.FlightCallOptions(headers=[(b"authorization", f"Bearer {connection.token}".encode())])
        assert len(list(flight.connect(connection.uri).list_flights(options=options))) >= 1
        with pytest.raises(AuthenticationError):
            connect(connection.uri, token=TOKEN)

    with pytest.raises(UnavailableError, match="Cannot reach the server"):
        connect(connection.uri)


def test_a_generator_may_reuse_its_memory(connection):
    values = np.zeros(1000, np.int64)

    def batches():
        for i in range(50):
            values[:] = i
            yield pa.record_batch({"n": values})

    reader = pa.RecordBatchReader.from_batches(pa.schema([("n", pa.int64())]), batches())
    stored = connection.create_table("reused", reader).scan().read_all()["n"]
    assert stored.to_pylist() == [i for i in range(50) for _ in values]


@pytest.mark.engine
def test_threads_share_a_table_and_java_forgets_those_that_have_ended(make_table):
    table = make_table(0)
    with ThreadPoolExecutor(8) as threads:
        list(threads.map(lambda i: table.append({"id": [i]}), range(40)))
    assert sorted(table.scan().read_all()["id"].to_pylist()) == list(range(40))

    def attached():
        return sum(str(thread.getName()).startswith("Thread-") for thread in jpype.java.lang.Thread.getAllStackTraces())

    before = attached()
    for _ in range(20):
        (thread := threading.Thread(target=table.count)).start()
        thread.join()
    gc.collect()
    assert attached() <= before + 1


def test_ctrl_c_a_fork_other_signal_handlers_and_the_exit_leave_the_process_sound(python, tmp_path):
    (tmp_path / "temporary").mkdir()
    script = """
        import faulthandler, itertools, os, signal, sys, threading, time
        import pyarrow as pa, sarissa

        connection = sarissa.connect("r\\u00f6\\u00f6t")
        faulthandler.enable()
        table = connection.create_table("t", pa.table({"id": range(2_000_000)}))
        assert os.listdir() and os.path.isdir("r\\u00f6\\u00f6t/t") and "pyarrow.flight" not in sys.modules
        assert "LANCE_LOG" not in os.environ and os.environ["LC_ALL"] == "C"

        def interrupted(work):
            threading.Timer(0.5, os.kill, [os.getpid(), signal.SIGINT]).start()
            try:
                work()
            except KeyboardInterrupt:
                return "interrupted"

        slow = "sha256(repeat(id::VARCHAR, 200)) = ''"
        batch = pa.record_batch({"id": range(10)})
        endless = pa.RecordBatchReader.from_batches(batch.schema, itertools.repeat(batch))
        print(interrupted(lambda: table.count(slow)), interrupted(lambda: table.append(endless)), table.version)
        assert table.count("id % 2 = 0") == 1_000_000

        kept, unfinished = table.scan().read_all(), table.scan()
        if os.fork() == 0:
            signal.alarm(30)
            try:
                table.count()
            except sarissa.InvalidInputError as error:
                del unfinished
                print('"spawn"' in str(error), kept["id"][5], flush=True)
            os._exit(0)
        os.wait()

        def read_on():
            while True:
                table.take([1]), table.scan().read_next_batch()

        for _ in range(2):
            threading.Thread(target=read_on, daemon=True).start()
        time.sleep(0.3)
    """
    options = f"-Djava.io.tmpdir={tmp_path / 'temporary'}"
    printed = python(script, SARISSA_JAVA_OPTS=options, LC_ALL="C", PYTHONUNBUFFERED="1")

    assert printed == "interrupted interrupted 1\nTrue 5\n"
    assert os.listdir(tmp_path / "temporary") == []


def test_a_forked_child_drops_what_it_has_inherited_while_java_is_paused(python):
    """A collection stops every thread that enters Java until it is over, and in a child it never is."""
    script = """
        import gc, os, signal, threading, time, jpype, sarissa

        table = sarissa.connect("root").create_table("t", {"id": range(200)}, rows_per_fragment=100)
        rows, unfinished = [table.take([i]) for i in range(200)], table.scan()
        unfinished.read_next_batch()
        done = threading.Event()

        def collect():
            while not done.is_set():
                jpype.java.lang.System.gc()

        (collector := threading.Thread(target=collect)).start()
        statuses = set()
        for _ in range(5):
            time.sleep(0.02)
            if os.fork() == 0:
                signal.alarm(10)
                last = rows[-1]
                del rows, unfinished, table
                gc.collect()
                os._exit(last["id"][0].as_py() - 199)
            statuses.add(os.wait()[1])
        done.set()
        collector.join()
        print(statuses, rows[7]["id"][0], unfinished.read_all().num_rows)
    """
    assert python(script, PYTHONWARNINGS="ignore::DeprecationWarning") == "{0} 7 100\n"


def test_a_collection_of_javas_never_enters_python(engine):
    """That would stall a large program, and abort one that is exiting."""
    threads = []
    gc.callbacks.append(note := lambda *_: threads.append(threading.get_native_id()))
    try:
        for _ in range(2):
            time.sleep(0.3)
            jpype.java.lang.System.gc()
        time.sleep(0.1)
    finally:
        gc.callbacks.remove(note)
    assert set(threads) <= {thread.native_id for thread in threading.enumerate()}


def test_a_ctrl_c_while_the_engine_starts_leaves_it_usable(python):
    script = """
        import signal, jpype, sarissa

        def start(*arguments, start=jpype.startJVM, **options):
            start(*arguments, **options)
            signal.raise_signal(signal.SIGINT)

        jpype.startJVM = start
        try:
            sarissa.connect("root")
        except KeyboardInterrupt:
            print(sarissa.connect("root").tables(), signal.getsignal(signal.SIGINT) is signal.default_int_handler)
    """
    assert python(script) == "[] True\n"


@pytest.mark.engine
def test_a_ctrl_c_as_a_write_begins_leaves_no_thread_waiting(make_table, monkeypatch):
    table, call = make_table(), _engine._call

    def interrupted(method, *arguments):
        result = call(method, *arguments)
        if getattr(method, "__name__", "") == "write":
            signal.raise_signal(signal.SIGINT)
        return result

    monkeypatch.setattr(_engine, "_call", interrupted)
    with pytest.raises(KeyboardInterrupt):
        table.append({"id": [50]})
    time.sleep(0.2)
    stacks = jpype.java.lang.Thread.getAllStackTraces().values()
    assert not any(str(frame.getClassName()).endswith(".Pipe") for stack in stacks for frame in stack)
    assert table.version == 1


@pytest.mark.engine
def test_a_ctrl_c_as_a_batch_is_handed_over_leaves_no_memory(make_table, monkeypatch):
    table = make_table()
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(pa, "RecordBatch", Mock(_import_from_c=Mock(side_effect=KeyboardInterrupt)))
        table.take([1])
    assert unreleased_bytes() == 0


def test_an_engine_that_cannot_start_is_explained(python):
    script = """
        import sarissa
        try:
            sarissa.connect("root")
        except sarissa.UnavailableError as error:
            print(error)
    """
    assert "must be on PATH" in python(script, PATH="")
    assert "Cannot find Java in /absent" in python(script, JAVA_HOME="/absent")


@pytest.fixture
def s3(tmp_path):
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    command = [LAUNCHER.parent / "scripts/services", "s3proxy", tmp_path / "s3", str(port)]
    with subprocess.Popen(command, stdin=subprocess.PIPE) as process:
        while process.poll() is None:
            with socket.socket() as trial:
                if trial.connect_ex(("127.0.0.1", port)) == 0:
                    break
            time.sleep(0.1)
        yield f"http://127.0.0.1:{port}"


def test_each_connection_has_the_credentials_that_were_set_when_it_was_made(engine, s3, monkeypatch):
    variables = {"ENDPOINT_URL": s3, "REGION": "us-east-1", "ACCESS_KEY_ID": "sarissa", "EC2_METADATA_DISABLED": "true"}
    for name, value in {**variables, "SECRET_ACCESS_KEY": "sarissa-test-secret"}.items():
        monkeypatch.setenv(f"AWS_{name}", value)
    table = connect("s3://tables/root").create_table("t", {"id": range(3000)})

    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "wrong")
    with pytest.raises((StorageError, InvalidInputError), match="(?i)credentials|denied|signature"):
        connect("s3://tables/root").tables()
    assert table.append({"id": [3000]}).rows == 1

    given = {"s3.access-key-id": "sarissa", "s3.secret-access-key": "sarissa-test-secret"}
    copy = pickle.loads(pickle.dumps(connect("s3://tables/root", properties=given).table("t")))
    assert sorted(i for batch in copy.loader(batch_size=100) for i in batch["id"].to_pylist()) == list(range(3001))
