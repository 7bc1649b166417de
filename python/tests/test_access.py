"""Tokens with names and limits, and what an operator sees of their calls."""

import json
from contextlib import ExitStack
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pyarrow.compute as pc
import pytest
from conftest import TOKEN, Server

from sarissa import AuthenticationError, PermissionDeniedError, connect

RIGHTS = {
    "admin": {"write": "all"},
    "ann": {"tables": ["docs"], "write": ["double"]},
    "bob": {"write": ["label"]},
    "reader": {},
}


def secret(name):
    return f"the-secret-token-of-{name}"


def double(batch):
    return pc.multiply(batch["id"], 2)


def serve(directory):
    tokens = directory / "tokens.json"
    tokens.write_text(json.dumps({name: {"token": secret(name), **rights} for name, rights in RIGHTS.items()}))
    return Server(directory / "root", "--tokens", tokens)


def test_owners_write_their_own_columns_under_their_names(tmp_path, capfd, sarissa):
    server = serve(tmp_path)
    try:
        with pytest.raises(AuthenticationError):
            connect(server.uri, token=TOKEN)  # The server has this one in its environment.
        with (
            connect(server.uri, token=secret("admin")) as admin,
            connect(server.uri, token=secret("ann")) as ann,
            connect(server.uri, token=secret("bob")) as bob,
        ):
            table = admin.create_table("docs", {"id": [1, 2, 3]})
            anns, bobs = ann.table("docs"), bob.table("docs")
            anns.backfill("double", double, inputs=["id"])
            bobs.merge({"id": [1], "label": ["private"]}, on="id", add_columns=True)
            for refused in (
                lambda: bobs.backfill("double", double, inputs=["id"], recompute=True),
                lambda: bobs.append({"id": range(1_000_000)}),
                lambda: anns.delete("label = 'private'"),
                lambda: ann.table("other"),
            ):
                with pytest.raises(PermissionDeniedError, match="may not"):
                    refused()
            assert table.history()["author"].to_pylist() == ["bob", "ann", "admin"]
        assert b"ann" in sarissa.run("history", tmp_path / "root" / "docs").stdout.split()
        metrics = HTTPConnection(urlsplit(server.announcement["metrics_uri"]).netloc)
        metrics.request("GET", "/metrics")
        assert b'call="delete",outcome="permission_denied"' in metrics.getresponse().read()
        metrics.close()
    finally:
        server.stop()
    log = capfd.readouterr().err
    assert "private" not in log and "secret" not in log
    calls = [(call["token"], call["call"], call["outcome"]) for call in map(json.loads, log.splitlines())]
    assert ("bob", "put.merge", "ok") in calls


def test_owners_neither_block_each_others_refresh_nor_share_keys(tmp_path):
    server = serve(tmp_path)
    try:
        with ExitStack() as stack:
            admin, *others = (stack.enter_context(connect(server.uri, token=secret(name))) for name in RIGHTS)
            table = admin.create_table("docs", {"id": [1]})
            anns, bobs, readers = (connection.table("docs") for connection in others)
            anns.backfill({"double": "id * 2"})
            bobs.backfill({"label": "id + 100"})
            table.update({"id": "5"})

            with pytest.raises(PermissionDeniedError, match="read-only"):
                readers.refresh()
            with pytest.raises(PermissionDeniedError, match="'double'"):
                bobs.refresh(columns=["double"])
            with pytest.warns(UserWarning, match="'double' is out of date"):
                assert list(bobs.refresh()) == ["label"]
            assert table.scan().read_all().to_pylist() == [{"id": 5, "double": 2, "label": 105}]

            for owner, column in [(table, "id"), (anns, "double"), (bobs, "label")]:
                repeats = [owner.update({column: f"{column} + 1"}, key="batch-1").repeated for _ in range(2)]
                assert repeats == [False, True]
            assert bobs.update({"label": "0"}, key="bob:batch-1").repeated
            assert table.scan().read_all().to_pylist() == [{"id": 6, "double": 3, "label": 106}]
            version = table.version
            bobs.update({"label": "0"}, where="id < 0")
            assert table.version == version
    finally:
        server.stop()
