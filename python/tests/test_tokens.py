"""The token that a server makes when it is given none."""

import os
import pickle
import socket
from pathlib import Path
from urllib.parse import urlsplit

import pyarrow as pa
import pyarrow.flight as flight
import pytest
from conftest import Server

from sarissa import AuthenticationError, SarissaError, UnavailableError, _tokens, connect


class Tokenless(Server):
    environment = {"SARISSA_JAVA_OPTS": Server.environment["SARISSA_JAVA_OPTS"]}


class Recorder(flight.FlightServerBase):
    """Another program, which notes the token of each call that it gets."""

    class Note(flight.ServerMiddlewareFactory):
        def __init__(self, calls):
            self.calls = calls

        def start_call(self, info, headers):
            self.calls.append(headers.get("authorization"))

    def __init__(self, uri):
        self.calls = []
        super().__init__(uri, middleware={"note": self.Note(self.calls)})


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("SARISSA_TOKEN", raising=False)
        running = Tokenless(tmp_path_factory.mktemp("root"))
        yield running
    running.stop()
    assert not Path(running.announcement["token_file"]).exists()


def test_its_user_finds_the_token_and_nobody_else_gets_in(own, monkeypatch, tmp_path):
    file = Path(own.announcement["token_file"])
    assert file.stat().st_mode & 0o777 == 0o600
    with monkeypatch.context() as patch:
        patch.setenv("SARISSA_TOKEN", "the-token-of-another-server")
        for uri in (own.uri, own.uri.replace("127.0.0.1", "localhost")):
            with connect(uri) as connection:
                assert connection.token == file.read_text().strip()

    with monkeypatch.context() as patch, pytest.raises(AuthenticationError, match="needs a token"):
        patch.setenv("SARISSA_TOKEN_DIR", str(tmp_path))
        connect(own.uri)
    with monkeypatch.context() as patch, pytest.raises(AuthenticationError, match="needs a token"):
        patch.setattr(os, "geteuid", lambda: file.stat().st_uid + 1)
        connect(own.uri)


def test_a_token_that_is_written_during_the_first_call_is_found(own, monkeypatch):
    answers = [None, *[_tokens.MadeToken.find(own.uri)] * 2]
    monkeypatch.setattr(_tokens.MadeToken, "find", lambda uri: answers.pop(0))
    with connect(own.uri) as connection:
        assert connection.token == Path(own.announcement["token_file"]).read_text().strip()


def test_a_pickle_holds_no_token_and_finds_none_on_another_machine(own, monkeypatch):
    with connect(own.uri, retry_for=0) as connection:
        pickled = pickle.dumps(connection)
        assert connection.token.encode() not in pickled
    with pickle.loads(pickled) as copy:
        copy.tables()
        monkeypatch.setattr(_tokens, "_loopback_id", lambda: "0badf00d")
        with pytest.raises(UnavailableError, match="not running it on this machine"):
            copy.tables()


def test_the_token_goes_to_no_other_port_or_address_of_the_name(own, monkeypatch):
    port = urlsplit(own.uri).port
    with Recorder("grpc://127.0.0.1:0") as other, pytest.raises(SarissaError):
        connect(f"grpc://127.0.0.1:{other.port}")
    assert other.calls == [None]

    both = [(socket.AF_INET, socket.SOCK_STREAM, 0, "", (address, port)) for address in ("127.0.0.2", "127.0.0.1")]
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_, **__: both)
    reached, real = [], flight.connect
    monkeypatch.setattr(flight, "connect", lambda uri, **options: reached.append(uri) or real(uri, **options))
    connect(f"grpc://localhost:{port}").close()
    assert reached == [own.uri]


def test_a_killed_servers_port_gets_nothing_and_its_successor_is_followed(own):
    with connect(own.uri, retry_for=0) as hasty, connect(own.uri) as patient:
        table = hasty.create_table("t", pa.table({"id": [1]}))
        first = patient.token
        own.process.kill()
        own.process.communicate()
        assert Path(own.announcement["token_file"]).read_text().strip() == first
        try:
            with Recorder(own.uri) as other:
                with pytest.raises(UnavailableError, match="not running it"):
                    table.append(pa.table({"id": [2]}))
                assert other.calls == []
                with pytest.raises(SarissaError):
                    connect(own.uri)
                assert other.calls == [None]
        finally:
            own.start(urlsplit(own.uri).port)

        assert patient.table("t").count() == 1
        assert patient.token != first
