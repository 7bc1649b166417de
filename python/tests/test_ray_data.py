"""Ray Data, reading and writing tables."""

import os
import random
import uuid

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from random_filters import FLOATS, ROWS, agreeing, asked, ids, random_predicate

from sarissa import InvalidInputError


@pytest.fixture
def table(connection):
    return connection.create_table(uuid.uuid4().hex, ROWS, rows_per_fragment=120)


@pytest.mark.engine
def test_no_rows_of_a_nested_extension_type_can_be_made(connection, cluster):
    nested = pa.StructArray.from_arrays([pa.array([bytes(16)], pa.uuid())], ["uuid"])
    table = connection.create_table("t", pa.table({"id": [1], "nested": nested}))
    (task,) = table.to_ray(where="id = 0")._logical_plan.dag._datasource.get_read_tasks(1)
    loader = table.loader(batch_size=1, rank=1, world_size=2, version=1)

    for rows in (*task(), *loader, table.dataset().take([])):
        assert (rows.num_rows, rows.schema) == (0, table.schema)
    assert table.to_polars().select("id").collect()["id"].to_list() == [1]


@pytest.mark.engine
def test_ray_filters_give_what_they_give_in_memory(table, requests, cluster):
    """The read tasks run here, since Ray takes a second for each dataset."""
    from ray.data.block import BlockAccessor
    from ray.data.expressions import col, lit

    extras = [
        lambda rng: col("flag"),
        lambda rng: col("double").is_not_null(),
        lambda rng: lit(rng.choice(FLOATS)) < col("double"),
        lambda rng: col("small") < col("meta.n"),
    ]
    rng, source = random.Random(5), table.to_ray()._logical_plan.dag._datasource.apply_projection({"id": "id"})

    def is_in(column, values):
        try:
            return column.is_in(values) if rng.random() < 0.5 else column.not_in(values)
        except (pa.ArrowException, TypeError, ValueError):
            return column.is_not_null()

    def read(predicate):
        return [i for task in source.apply_predicate(predicate).get_read_tasks(2) for rows in task() for i in ids(rows)]

    predicates = [random_predicate(rng, col, is_in, extras, i % 4) for i in range(150)]
    memory = BlockAccessor.for_block(ROWS)
    assert agreeing(requests, predicates, lambda p: ids(memory.filter(p)), read, pa.ArrowException) > 0.5


@pytest.mark.flight
def test_ray_tasks_read_one_version(make_table, requests, cluster):
    from ray.data.expressions import col

    table = make_table()
    dataset = table.to_ray(where="id >= 10")
    table.delete("id < 45")
    renamed = dataset.rename_columns({"text": "words"}).filter(expr=col("words") < "row 12").select_columns(["id"])

    assert renamed.take_all() == [{"id": 10}, {"id": 11}]
    assert asked(requests[-1])[1] == "(id >= 10\n) AND (\"text\" < 'row 12')"
    assert dataset.select_columns(["id"]).sum("id") == 1180
    assert asked(requests[-1])[0] == ["id"]
    assert all("fragments" not in request for request in requests), "The driver has read rows."
    assert dataset.filter(expr=col("id") > 99).count() == 0
    copied = dataset.with_column("copy", col("id")).select_columns(["copy", "id"])
    assert copied.take_all() == [{"copy": i, "id": i} for i in range(10, 50)]


def test_ray_tasks_write_in_one_commit(connection, cluster):
    def embed(batch):
        return {**batch, "vector": np.repeat(batch["id"][:, None], 2, axis=1).astype("float32")}

    rows = cluster.data.range(40, override_num_blocks=4).map_batches(embed)
    table = connection.create_table("t", rows, rows_per_fragment=5)
    assert (table.version, table.fragment_count) == (1, 8)
    assert table.schema.field("vector").type == pa.list_(pa.float32(), 2)

    frames = cluster.data.from_pandas([pd.DataFrame({"id": [i]}, index=pd.Index([7], name="i")) for i in (40, 41)])
    first, again = table.append(frames, key="k"), table.append(frames, key="k")
    assert [(commit.version, commit.rows, commit.repeated) for commit in (first, again)] == [
        (2, 2, False),
        (2, 2, True),
    ]
    found = table.scan().read_all().sort_by("id")
    assert found.to_pydict() == {"id": list(range(42)), "vector": [[i, i] for i in range(40)] + [None] * 2}

    assert table.overwrite(table.to_ray(where="id < 3")).version == 3
    assert sorted(ids(table.scan().read_all())) == [0, 1, 2]
    assert table.verify().problems == []


@pytest.mark.parametrize("shape", [(2,), (2, 3)])
def test_rays_tensors_become_arrows_from_either_kind_of_block(shape, cluster):
    from ray.air.util.tensor_extensions.pandas import TensorArray

    from sarissa._ray_sink import _source

    values = np.arange(3 * np.prod(shape)).reshape(3, *shape)
    frame = pd.DataFrame({"x": TensorArray(values), "id": [0, 1, 2]})
    kind = pa.list_(pa.int64(), 2) if len(shape) == 1 else pa.fixed_shape_tensor(pa.int64(), shape)

    for block in (frame[2:], pa.Table.from_pandas(frame).slice(2)):
        schema, batches = _source(block, pa.schema([]))
        assert schema.types == [kind, pa.int64()]
        assert pa.Table.from_batches(batches).to_pydict() == {"x": [values[2].ravel().tolist()], "id": [2]}


@pytest.mark.flight
def test_a_failed_create_deletes_its_files_and_can_be_repeated(connection, server, cluster, monkeypatch):
    from sarissa import _ray_sink

    directory = server.root / "t"

    class Failing(_ray_sink.SarissaDatasink):
        def on_write_complete(self, write_result):
            assert len(list(directory.rglob("*.lance"))) == 2
            raise OSError("after every task has written")

    rows = cluster.data.range(20, override_num_blocks=2)
    with monkeypatch.context() as patch, pytest.raises(OSError, match="after every task"):
        patch.setattr(_ray_sink, "SarissaDatasink", Failing)
        connection.create_table("t", rows)
    assert [path for path in directory.rglob("*") if path.is_file()] == []
    assert "t" not in connection.tables()

    table = connection.create_table("t", rows)
    assert (sorted(ids(table.scan().read_all())), table.verify().problems) == (list(range(20)), [])


@pytest.mark.flight
def test_a_ray_task_that_dies_or_fails_adds_no_rows(make_table, cluster, tmp_path, monkeypatch):
    from sarissa import _ray_sink

    class Dying(_ray_sink.SarissaDatasink):
        def write(self, blocks, ctx):
            written = super().write(blocks, ctx)
            if ctx.task_idx == 1 and not (died := tmp_path / "died").exists():
                died.touch()
                os._exit(1)
            return written

    def spoil(batch):
        return pa.table({"id": ["x"]}) if 19 in batch["id"].to_pylist() else batch

    table, rows = make_table(1), cluster.data.range(20, override_num_blocks=2)
    with pytest.raises(InvalidInputError):
        table.overwrite(rows.map_batches(spoil, batch_format="pyarrow"))
    assert table.version == 1

    monkeypatch.setattr(_ray_sink, "SarissaDatasink", Dying)
    table.append(rows)
    assert (tmp_path / "died").exists()
    assert (table.version, sorted(ids(table.scan().read_all()))) == (2, [0, *range(20)])
