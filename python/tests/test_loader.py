"""Shuffled epochs, and PyTorch."""

import itertools
import json
import pickle
import subprocess
import sys

import numpy as np
import pyarrow as pa
import pytest
from conftest import SOURCES

import sarissa


def ids(batches):
    return [batch["id"].to_pylist() for batch in batches]


def steps(table, world_size, batch_size, state=None, **options):
    """The rows of each step, over all ranks."""
    ranks = []
    for rank in range(world_size):
        place = {"rank": rank, "world_size": world_size, "version": table.version}
        loader = table.loader(["id"], batch_size=batch_size, seed=7, **place, **options)
        if state is not None:
            loader.load_state_dict(json.loads(json.dumps(state)))
        ranks.append(ids(loader))
        assert state is not None or len(ranks[-1]) == len(loader)
        assert all(len(batch) == batch_size for batch in ranks[-1][:-1])
    return [sorted(itertools.chain(*step)) for step in zip(*ranks, strict=True)]


def test_a_step_has_the_same_rows_at_any_world_size(make_table):
    table = make_table(2402, 300)
    alone = steps(table, 1, 24, block_rows=4)

    assert sorted(itertools.chain(*alone)) == list(range(2402))
    assert steps(table, 3, 8, block_rows=4) == steps(table, 8, 3, block_rows=4) == alone
    assert steps(table, 8, 3, block_rows=4, drop_last=True) == alone[:-1]


def test_a_state_resumes_its_version_on_other_ranks(make_table):
    table = make_table(3000, 700)
    where = "id % 3 > 0"
    options = {"batch_size": 16, "seed": 1, "world_size": 2, "where": where, "version": 1}
    loaders = [table.loader(["id"], rank=rank, **options) for rank in (0, 1)]
    seen = []
    for loader in loaders:
        loader.set_epoch(4)
        seen += itertools.chain(*ids(itertools.islice(loader, 11)))
    state = loaders[0].state_dict()
    table.delete("id < 500")
    table.compact()

    assert state == loaders[1].state_dict() and len(json.dumps(state)) < 1024
    seen += itertools.chain(*steps(table, 3, 50, state, where=where))
    assert sorted(seen) == [i for i in range(3000) if i % 3]


def test_epochs_differ_and_a_loaded_place_is_used_once(make_table):
    loader = make_table(100).loader(["id"], batch_size=10, seed=(1 << 64) - 1)
    first = ids(loader)
    assert ids(pickle.loads(pickle.dumps(loader))) == first

    loader.load_state_dict({**loader.state_dict(), "position": 70})
    loader.set_epoch(0)
    assert (ids(loader), ids(loader)) == (first[7:], first)
    loader.load_state_dict(loader.state_dict())
    assert ids(loader) == []
    loader.set_epoch(1)
    assert len(ids(loader)) == 10 and ids(loader) != first


@pytest.mark.engine
def test_batches_mix_the_whole_of_a_sorted_table(connection):
    rows = 300_000
    table = connection.create_table("sorted", {"id": np.arange(rows)})
    order = np.concatenate([batch["id"] for batch in table.loader(batch_size=256, block_rows=256)])

    assert np.array_equal(np.sort(order), np.arange(rows))
    assert abs(np.corrcoef(order, np.arange(rows))[0, 1]) < 0.1
    assert min(len(set(batch * 16 // rows)) for batch in order[: rows // 256 * 256].reshape(-1, 256)) == 16


def test_large_rows_keep_their_values(connection):
    sizes = [1 << 20 if i % 3 else 10 for i in range(60)]
    table = connection.create_table("large", {"id": range(60), "image": [bytes([i]) * n for i, n in enumerate(sizes)]})
    loader = table.loader(batch_size=7)

    rows = [row for batch in loader for row in batch.to_pylist()]
    assert loader.state_dict()["block_rows"] == 1
    assert sorted(row["id"] for row in rows) == list(range(60))
    assert all(row["image"] == bytes([row["id"]]) * sizes[row["id"]] for row in rows)


def test_wrong_arguments_and_states_are_refused(make_table):
    table = make_table(20)
    table.loader(batch_size=1 << 24, world_size=1 << 20, block_rows=1 << 16, version=1)
    beyond = [{"batch_size": (1 << 24) + 1}, {"world_size": (1 << 20) + 1}, {"block_rows": (1 << 16) + 1}]
    for options in ({"batch_size": 0}, {"rank": 2, "world_size": 2}, {"seed": 1.5}, *beyond):
        with pytest.raises(sarissa.InvalidInputError):
            table.loader(**{"batch_size": 4, "version": 1, **options})
    state = table.loader(batch_size=4).state_dict()
    table.append({"id": [20]})
    table.cleanup(0)
    for loader, given, message in [
        (make_table(20).loader(batch_size=4), state, "another table"),
        (table.loader(batch_size=4, where="id > 1"), state, "another filter"),
        (table.loader(batch_size=4), {"epoch": 1}, "not a loader's state"),
        (table.loader(batch_size=4), state, "A tag keeps"),
    ]:
        with pytest.raises(sarissa.InvalidInputError, match=message):
            loader.load_state_dict(given)
    assert ids(table.loader(batch_size=4, where="id < 0")) == []


def test_ranks_that_cannot_agree_must_be_given_a_version(make_table):
    table = make_table(20)
    with pytest.raises(sarissa.InvalidInputError, match="cannot agree on a version.*tag"):
        table.loader(batch_size=4, rank=0, world_size=2)

    table.tag("run-1")
    seen = []
    for rank in (0, 1):
        seen += itertools.chain(*ids(table.loader(batch_size=4, rank=rank, world_size=2, version="run-1")))
        table.append({"id": [20 + rank]})
    assert sorted(seen) == list(range(20))


@pytest.mark.engine
@pytest.mark.parametrize("is_dropped", [False, True])
def test_a_running_loader_says_what_has_taken_its_version(connection, is_dropped):
    """Through a server, so small an epoch would have been sent whole before the change."""
    table = connection.create_table("running", {"id": range(6000)}, rows_per_fragment=20)
    loader = table.loader(batch_size=100, block_rows=1)
    running = iter(loader)
    next(running)
    if is_dropped:
        connection.drop_table("running")
        connection.create_table("running", {"id": [1]})
    else:
        table.overwrite({"id": [1]})
        table.cleanup(0)

    for batches in (running, loader):
        with pytest.raises(sarissa.NotFoundError, match="dropped" if is_dropped else "version 1.*A tag keeps"):
            list(batches)


@pytest.mark.engine
def test_columns_become_tensors_by_their_type(connection):
    import torch

    stored = np.arange(2 * 2 * 3 * 4, dtype=np.uint8)
    images = stored.reshape(2, 2, 3, 4).transpose(0, 2, 3, 1)
    channels_last = pa.fixed_shape_tensor(pa.uint8(), [2, 3, 4], permutation=[1, 2, 0])
    rows = {
        "id": [0, 1],
        "vector": pa.array([[1, 2], [3, 4]], pa.list_(pa.float32(), 2)),
        "tokens": pa.array([None, [5, 6]], pa.list_(pa.int32())),
        "image": channels_last.wrap_array(pa.FixedSizeListArray.from_arrays(pa.array(stored), 24)),
        "meta": [{"lang": "de", "kept": True}, {"lang": None, "kept": False}],
        "score": [None, 0.5],
    }
    table = connection.create_table("tensors", pa.table(rows))
    dataset = table.loader(list(rows)[:-1], batch_size=1).to_torch()

    first, second = sorted(torch.utils.data.DataLoader(dataset, batch_size=None), key=lambda batch: batch["id"].item())
    assert torch.equal(second["vector"], torch.tensor([[3.0, 4.0]]))
    assert (first["tokens"], second["tokens"][0].tolist()) == ([None], [5, 6])
    assert torch.equal(second["image"][0], torch.from_numpy(images[1]))
    assert (first["meta"]["lang"], first["meta"]["kept"].tolist()) == (["de"], [True])
    assert dataset.state_dict()["position"] == 2
    empty = table.loader(list(rows)[:-1], batch_size=1, rank=2, world_size=3, version=1).to_torch()
    assert [(batch["image"].shape, batch["tokens"]) for batch in empty] == [((0, 3, 4, 2), [])]
    with pytest.raises(sarissa.InvalidInputError, match="'score' has a null"):
        list(table.loader(["score"], batch_size=2).to_torch())
    batches = iter(torch.utils.data.DataLoader(dataset, batch_size=None, num_workers=1))
    with pytest.raises(sarissa.InvalidInputError, match="num_workers=0"):
        list(batches)
    # The error's traceback would keep the worker, which has inherited the pipe whose end stops the server.
    batches._shutdown_workers()
    assert [worker.exitcode for worker in batches._workers] == [0]


TRAINING = """
import json, sys, torch, torch.distributed as distributed, sarissa
root, name, rendezvous, rank = *sys.argv[1:4], int(sys.argv[4])
distributed.init_process_group("gloo", init_method=f"file://{rendezvous}", rank=rank, world_size=2)
table = sarissa.connect(root).table(name)
for turn in (0, 1):
    if turn == rank:
        loader = table.loader(["id", "x"], batch_size=10, rank=rank, world_size=2)
        table.append({"id": [2000 + rank]})
    distributed.barrier()
torch.manual_seed(0)
model = torch.nn.parallel.DistributedDataParallel(torch.nn.Linear(1, 1, bias=False))
optimizer = torch.optim.SGD(model.parameters(), 0.5)
seen = []
for step, batch in enumerate(loader.to_torch()):
    optimizer.zero_grad()
    (model(batch["x"]) - 3 * batch["x"]).square().mean().backward()
    optimizer.step()
    seen += batch["id"].tolist()
    if step == 29:
        break
print(json.dumps({"seen": seen, "state": loader.state_dict(), "weight": model.module.weight.item()}))
distributed.destroy_process_group()
"""


@pytest.mark.engine
def test_two_processes_train_and_one_resumes(server, connection, on_path, tmp_path, monkeypatch):
    x = np.linspace(0.5, 1, 1001, dtype=np.float32).reshape(-1, 1)
    table = connection.create_table("training", {"id": range(1001), "x": x})
    monkeypatch.setenv("PYTHONPATH", str(SOURCES))
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo" if sys.platform == "linux" else "lo0")
    command = [sys.executable, "-c", TRAINING, server.root, table.name, tmp_path / "rendezvous"]
    ranks = [subprocess.Popen([*command, str(rank)], stdout=subprocess.PIPE) for rank in (0, 1)]
    try:
        first, second = [json.loads(rank.communicate(timeout=300)[0].splitlines()[-1]) for rank in ranks]
    finally:
        for rank in ranks:
            rank.kill()

    assert [rank.returncode for rank in ranks] == [0, 0]
    assert first["weight"] == second["weight"] == pytest.approx(3, abs=0.01)
    assert first["state"] == second["state"]
    rest = itertools.chain(*steps(table, 1, 64, first["state"]))
    assert sorted([*first["seen"], *second["seen"], *rest]) == list(range(1001))


def test_rows_far_larger_than_their_blocks_suggest_are_not_loaded_all_at_once(python):
    """A state brings the block size of its own columns, and a sample may miss the large rows."""
    script = """
        import pyarrow as pa, sarissa
        from sarissa import _engine

        page = pa.array([bytes(1 << 18)] * 64, pa.large_binary())
        batches = (pa.record_batch({"id": range(i, i + 64), "page": page}) for i in range(0, 2560, 64))
        table = sarissa.connect("root").create_table("t", batches)
        narrow, wide = (table.loader(columns, batch_size=16) for columns in (["id"], None))
        wide.load_state_dict(narrow.state_dict())
        assert [batch["id"].to_pylist() for batch in wide] == [batch["id"].to_pylist() for batch in narrow]
        print(_engine._session((), _engine._store_variables()).allocator().getPeakMemoryAllocation() >> 20)
    """
    assert int(python(script)) < 600, "The table has 640 MiB."
