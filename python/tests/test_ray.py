"""Backfills on real Ray actors, and the examples. Functions are local, so that Ray sends them by value."""

import contextlib
import json
import os
import runpy
import signal
import subprocess
import sys
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pytest
from conftest import SOURCES, TOKEN

import sarissa
from sarissa._batches import BatchLimits
from sarissa._pool import WorkerPool

pytestmark = pytest.mark.usefixtures("cluster")


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_an_actor_gets_its_gpu_and_loads_its_model_once(make_table):
    table = make_table()

    class Model:
        def __init__(self):
            self.where = f"GPU {os.environ['CUDA_VISIBLE_DEVICES']}, model {time.monotonic_ns()}"

        def __call__(self, batch):
            return [self.where] * batch.num_rows

    # The second actor is never placed, and must not be given work.
    table.backfill("place", Model, executor=sarissa.Ray(2, num_gpus=1))

    [place] = table.scan().read_all()["place"].unique().to_pylist()
    assert place.startswith("GPU 0,")
    with pytest.raises(sarissa.InvalidInputError, match="no room"):
        table.backfill("other", Model, executor=sarissa.Ray(num_gpus=2))


def living_actors():
    import ray

    return {key: actor for key, actor in ray._private.state.actors().items() if actor["State"] != "DEAD"}


@pytest.mark.parametrize("waits_for_a_place", [False, True])
@pytest.mark.parametrize("kill_is_ignored", [False, True])
def test_an_actor_that_is_ended_before_it_starts_leaves_the_queue_and_frees_its_gpu(
    cluster, monkeypatch, waits_for_a_place, kill_is_ignored
):
    @cluster.remote(num_cpus=0, num_gpus=1)
    class Holder:
        def ping(self):
            pass

    if waits_for_a_place:
        holder = Holder.remote()
        cluster.get(holder.ping.remote(), timeout=120)
    if kill_is_ignored:
        monkeypatch.setattr("sarissa._actors._Actor.close", lambda _: None)
    others = living_actors().keys()
    pool = WorkerPool(sarissa.Ray(num_gpus=1, max_pending_calls=1, lifetime="detached"), len, BatchLimits(1, 1), 0)
    assert not pool.has_idle()
    wait_until(lambda: len(living_actors().keys() - others) == 2)
    pool.close()

    wait_until(lambda: living_actors().keys() <= others)
    if waits_for_a_place:
        cluster.kill(holder)
    cluster.get(Holder.remote().ping.remote(), timeout=120)


@pytest.mark.engine
def test_a_backfill_outlives_the_owner_of_its_actors(make_table, tmp_path):
    table, others, gate = make_table(), living_actors().keys(), tmp_path / "gate"

    def fn(batch):
        (tmp_path / "working").touch()
        while not gate.exists():
            time.sleep(0.02)
        return batch["id"]

    with ThreadPoolExecutor() as threads:
        backfill = threads.submit(table.backfill, "n", fn, inputs=["id"], executor=sarissa.Ray(1))
        try:
            wait_until(lambda: backfill.done() or (tmp_path / "working").exists())
            ours = {a["ActorClassName"]: key for key, a in living_actors().items() if key not in others}
            os.kill(living_actors()[ours["_Owner"]]["Pid"], signal.SIGKILL)
            wait_until(lambda: ours["Worker"] not in living_actors())
        finally:
            gate.touch()
        assert backfill.result().pending_rows == 0
    rows = table.scan().read_all()
    assert rows["n"] == rows["id"]


@pytest.mark.flight
def test_actors_stay_in_a_placement_group_that_captures_the_backfill(cluster, make_table):
    from ray.util import get_current_placement_group, placement_group, remove_placement_group
    from ray.util.scheduling_strategies import PlacementGroupSchedulingStrategy

    @cluster.remote(num_cpus=0)
    def fill(table):
        def where(batch):
            return [get_current_placement_group().id.hex()] * batch.num_rows

        table.backfill("place", where, executor=sarissa.Ray(1))

    table, group = make_table(), placement_group([{"CPU": 1}])
    try:
        inside = PlacementGroupSchedulingStrategy(group, placement_group_capture_child_tasks=True)
        cluster.get(fill.options(scheduling_strategy=inside).remote(table), timeout=120)
    finally:
        remove_placement_group(group)
    assert table.scan().read_all()["place"].unique().to_pylist() == [group.id.hex()]


@pytest.mark.engine
@pytest.mark.parametrize(("option", "cause"), [(1, "Invalid option keyword gpus"), (threading.Lock(), ".*serialize")])
def test_an_option_that_ray_refuses_is_named_and_leaves_no_actor(make_table, option, cause):
    others = living_actors().keys()
    with pytest.raises(sarissa.InvalidInputError, match=f"^Ray cannot start a worker: {cause}"):
        make_table().backfill("n", len, executor=sarissa.Ray(1, gpus=option))
    wait_until(lambda: living_actors().keys() <= others)


@pytest.mark.engine
def test_a_function_that_cannot_be_pickled_is_refused_in_one_line(make_table):
    lock = threading.Lock()
    message = "^The function cannot be sent to Ray's actors: cannot pickle '_thread.lock' object. Give a class.*$"
    with pytest.raises(sarissa.InvalidInputError, match=message):
        make_table().backfill("n", lambda batch: [lock.locked()] * batch.num_rows, executor=sarissa.Ray(1))


@pytest.mark.engine
def test_an_actor_gets_its_runtime_environment(make_table):
    table, executor = make_table(), sarissa.Ray(1, runtime_env={"env_vars": {"MODEL": "large"}})
    table.backfill("model", lambda batch: [os.environ["MODEL"]] * batch.num_rows, executor=executor)
    assert table.scan().read_all()["model"].unique().to_pylist() == ["large"]


def test_an_actor_finds_the_token_that_the_server_made(engine, tmp_path):
    with sarissa.connect(tmp_path) as root, sarissa.connect(root.uri) as connection:
        table = connection.create_table("t", pa.table({"id": [1, 2]}))
        table.backfill("n", lambda batch: pc.negate(batch["id"]), inputs=["id"], executor=sarissa.Ray(1))
        assert table.scan().read_all()["n"].to_pylist() == [-1, -2]


@pytest.mark.flight
def test_a_first_row_that_kills_its_worker_does_not_hide_a_new_columns_type(make_table):
    table = make_table(4)

    def fn(batch):
        if 0 in batch["id"].to_pylist():
            os._exit(1)
        return batch["id"]

    options = {"inputs": ["id"], "executor": sarissa.Ray(1), "retries": 0, "batch_size": 4, "on_error": "record"}
    with pytest.raises(sarissa.FunctionFailedError, match="fragment 0: it lost its worker") as raised:
        table.backfill("n", fn, where="id = 0", **options)
    assert raised.value.row_id == 0
    result = table.backfill("n", fn, **options)
    assert (result.published_rows, result.failed_rows) == (3, 1)


@pytest.mark.flight
def test_rows_that_raise_or_kill_their_worker_are_named_and_cost_no_other_row(make_table):
    table = make_table()

    def fn(batch):
        ids = batch["id"].to_pylist()
        if 43 in ids:
            os._exit(1)
        return [100 // (i - 10) for i in ids]

    options = {"inputs": ["id"], "job": "j", "executor": sarissa.Ray(1), "retries": 0}
    with pytest.raises(sarissa.FunctionFailedError, match="fragment 1: it raised ZeroDivisionError.*1 more") as raised:
        table.backfill("n", fn, **options)

    assert "100 // (i - 10)" in str(raised.value.__cause__)
    assert [(task.fragment_id, task.rows) for task in table.job("j").pending()] == [(1, 1), (4, 1)]
    assert table.backfill("n", fn, on_error="record", **options).failed_rows == 2
    assert table.errors("n").select(["_rowid", "type"]).to_pydict() == {
        "_rowid": [1 << 32, 4 << 32 | 3],
        "type": ["ZeroDivisionError", "LostWorker"],
    }


@pytest.mark.flight
def test_killing_a_worker_and_the_server_during_a_compaction_redoes_only_unstaged_work(server, make_table, tmp_path):
    table = make_table(1200)
    log, gate = tmp_path / "log", tmp_path / "gate"
    log.touch()

    def fn(batch):
        ids = batch["id"].to_pylist()
        if ids[0] >= 300 and not gate.exists():
            (tmp_path / f"waiting-{os.getpid()}").touch()
            while not gate.exists():
                time.sleep(0.02)
        with log.open("a") as file:
            file.write("".join(f"{i}\n" for i in ids))
        return pc.multiply(batch["id"], 2)

    with ThreadPoolExecutor() as threads:
        backfill = threads.submit(table.backfill, "n", fn, inputs=["id"], job="j", executor=sarissa.Ray(2))
        try:
            wait_until(lambda: backfill.done() or len(list(tmp_path.glob("waiting-*"))) == 2)
            staged = table.scan(["id"], where="n IS NOT NULL", staged="j").read_all()["id"].to_pylist()
            files = len(list((server.root / table.name / "data").rglob("*")))
            compaction = threads.submit(table.compact, target_rows=30)
            wait_until(lambda: len(list((server.root / table.name / "data").rglob("*"))) > files)
            os.kill(int(next(tmp_path.glob("waiting-*")).name.partition("-")[2]), signal.SIGKILL)
            server.kill_and_restart()
        finally:
            gate.touch()
        compaction.result()
        assert backfill.result().pending_rows == 0

    rows = table.scan().read_all().sort_by("id")
    assert rows["n"].to_pylist() == list(range(0, 2400, 2))
    assert table.fragment_count == 40
    computed = Counter(map(int, log.read_text().split()))
    assert staged
    assert {computed[i] for i in staged} == {1}
    assert max(computed.values()) <= 2


def test_actors_on_two_nodes_write_the_store_themselves_one_may_die_and_a_shutdown_raises(tmp_path, on_path):
    script = Path(__file__).with_name("two_nodes.py")
    with subprocess.Popen([sys.executable, script, tmp_path], stdout=subprocess.PIPE) as process:
        try:
            printed, _ = process.communicate(timeout=240)
        finally:
            # On an interrupt it stops its cluster.
            process.send_signal(signal.SIGINT)
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(20)
            process.kill()
    assert process.returncode == 0
    result = json.loads(printed.splitlines()[-1])
    calls = [json.loads(line) for line in (tmp_path / "log").read_text().splitlines()]

    assert (result["pending"], result["n"]) == (0, list(range(0, 2000, 2)))
    assert all(call["has_engine"] for call in calls) and len({call["pid"] for call in calls}) == 2
    computed = Counter(call["first"] for call in calls)
    assert result["staged"] and {computed[i // 10 * 10] for i in result["staged"]} == {1}


@pytest.fixture
def example(connection, monkeypatch, capsys):
    def run(name):
        monkeypatch.setenv("SARISSA_TOKEN", TOKEN)
        monkeypatch.setattr(sys, "argv", [name, connection._channel.place])
        runpy.run_path(str(SOURCES.parent / "examples" / name), run_name="__main__")
        return capsys.readouterr().out

    return run


@pytest.mark.flight
def test_ten_columns(example, connection):
    assert example("ten_columns.py").count("is readable") == 10

    table = connection.table("ten_columns")
    rows = table.scan().read_all()
    assert all(rows[f"score_{n}"] == pc.multiply(rows["id"], n) for n in range(10))
    assert (rows.num_rows, table.jobs()) == (10_000, [])


@pytest.mark.engine
def test_two_stages(example, connection):
    assert "Readable: ['text', 'embedding', 'vowels']. Still running: ['label']." in example("two_stages.py")

    rows = connection.table("two_stages").take([1])
    assert rows.schema.field("embedding").type == pa.list_(pa.float32(), 4)
    assert rows.to_pylist() == [{"text": "document ai", "embedding": [1] * 4, "vowels": 4, "label": "DOCUMENT AI"}]
