"""Writes whose parts many clients send, and one commits."""

import datetime as dt

import pyarrow as pa
import pytest
from random_filters import ids

from sarissa import ConflictError, InvalidInputError
from sarissa._channel import encode_schema


class Write:
    """The calls that Ray's driver and tasks make."""

    def __init__(self, connection, name, op, **fields):
        self.channel = connection._channel
        begun = self.channel.action("write.begin", {"table": name, "op": op, **fields})
        self.request = {"table": name, "write": begun["write"]}

    def part(self, *values):
        batch = pa.record_batch({"id": pa.array(values, pa.int64())})
        return self.channel.put({**self.request, "op": "part"}, batch.schema, [batch])["part"]

    def commit(self, parts, **fields):
        return self.channel.action("write.commit", {**self.request, "parts": parts, **fields})


def test_a_write_takes_only_its_own_parts_and_commits_once(connection, make_table, server):
    table, elsewhere = make_table(1), make_table(1)
    write, other = Write(connection, table.name, "append"), Write(connection, table.name, "overwrite")
    first, second, empty, foreign = write.part(1), write.part(2), write.part(), other.part(9)
    own_record = write.request["write"].partition("-")[2]

    for parts in ([first, first], [foreign], ["../table"], [own_record], None):
        with pytest.raises(InvalidInputError):
            write.commit(parts)
    for fields in ({"write": "../.."}, {"key": "another"}):
        with pytest.raises(InvalidInputError):
            write.commit([first], **fields)
    with pytest.raises(ConflictError):
        write.commit([first], table=elsewhere.name)
    assert [write.commit(parts)["repeated"] for parts in ([second, empty, first], [first])] == [False, True]
    assert (ids(table.scan().read_all()), elsewhere.version) == ([0, 2, 1], 1)

    table.cleanup(older_than=dt.timedelta(0))
    assert len(list((server.root / table.name / "data").iterdir())) == 3
    with pytest.raises(ConflictError):
        other.commit([foreign])
    assert (ids(table.scan().read_all()), table.verify().problems) == ([0, 2, 1], [])


def test_a_write_that_an_overwrite_has_overtaken_is_refused(connection, make_table):
    table = make_table(1)
    writes = [Write(connection, table.name, op) for op in ("append", "overwrite")]
    table.overwrite({"id": [5]})

    for write, parts in zip(writes, ([writes[0].part(1)], []), strict=True):
        with pytest.raises(ConflictError):
            write.commit(parts)
    assert ids(table.scan().read_all()) == [5]


def test_a_creation_that_is_repeated_or_overtaken_harms_no_table(connection, server):
    schema = encode_schema(pa.schema({"id": pa.int64()}))
    write, rival = (Write(connection, "t", "create", schema=schema, cluster_by=["id"]) for _ in range(2))
    parts, rivals = [write.part(1, 2, 1)], [rival.part(3)]
    assert "t" not in connection.tables()

    write.commit(parts)
    with pytest.raises(ConflictError, match="made its table already"):
        write.commit(parts)
    with pytest.raises(InvalidInputError, match="already a table"):
        rival.commit(rivals)
    table = connection.table("t")
    assert (sorted(ids(table.scan().read_all())), table.fragment_count) == ([1, 1, 2], 2)
    assert (list(table.info().cluster_by), table.verify().problems) == (["id"], [])

    connection.drop_table("t")
    with pytest.raises(ConflictError):
        rival.commit(rivals)
    assert "t" not in connection.tables()
