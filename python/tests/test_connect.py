"""Starting servers, and reaching them."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import SOURCES, TOKEN, Server

from sarissa import AuthenticationError, InvalidInputError, UnavailableError, connect


@pytest.mark.engine
def test_roots_and_addresses_that_cannot_be_reached_are_explained(server, make_table):
    with pytest.raises(InvalidInputError, match="is a table. Give the directory that holds it"):
        connect(server.root / make_table(1).name)
    for address in ("grpc://127.0.0.1", "grpc://127.0.0.1:x", "http://127.0.0.1:1", ""):
        with pytest.raises(InvalidInputError, match="grpc://host:port"):
            connect(address)
    with pytest.raises(InvalidInputError, match="write grpc://localhost:8815"):
        connect("localhost:8815")
    with pytest.raises(InvalidInputError, match="has no TLS"):
        connect(server.uri, token=TOKEN, tls_root_certs=b"-----BEGIN CERTIFICATE-----")
    with pytest.raises(InvalidInputError, match="bytes of a PEM file"):
        connect(server.uri.replace("grpc", "grpc+tls"), tls_root_certs="authority.pem")
    with pytest.raises(InvalidInputError, match="its own properties"):
        connect(server.uri, properties={"s3.region": "eu-west-1"})


def test_a_forked_child_is_refused_rather_than_left_to_hang(server):
    script = """if True:
        import os, signal, sys, sarissa
        connection = sarissa.connect(sys.argv[1], token=sys.argv[2])
        if os.fork() == 0:
            signal.alarm(30)
            try:
                connection.tables()
            except sarissa.InvalidInputError as error:
                print(error, flush=True)
            os._exit(0)
        os.wait()
        connection.tables()"""

    environment = {**os.environ, "PYTHONPATH": str(SOURCES)}
    assert b'"spawn"' in subprocess.check_output([sys.executable, "-c", script, server.uri, TOKEN], env=environment)


def test_the_command_refuses_to_expose_tables(sarissa, tmp_path, monkeypatch):
    monkeypatch.setenv("SARISSA_TOKEN", TOKEN)
    assert "needs TLS" in sarissa.error("serve", tmp_path, "--host", "0.0.0.0")
    monkeypatch.delenv("SARISSA_TOKEN")
    assert "needs a token" in sarissa.error("serve", tmp_path, "--host", "0.0.0.0", "--allow-plaintext")


def test_tls_a_token_file_and_a_clean_end_on_a_signal(sarissa, tmp_path):
    certificate, key, token = tmp_path / "cert.pem", tmp_path / "key.pem", tmp_path / "token"
    openssl = shutil.which("openssl", path=f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -addext".split()
    files = ["-out", certificate, "-keyout", key]
    subprocess.run([openssl, *request, "subjectAltName=IP:127.0.0.1", *files], check=True, capture_output=True)
    other = tmp_path / "other.pem"
    subprocess.run([openssl, *"genpkey -algorithm EC -pkeyopt ec_paramgen_curve:P-256 -out".split(), other], check=True)
    options = ["--port", 0, "--until-stdin-closes", "--tls-cert", certificate, "--tls-key", other]
    assert "not that of the first certificate" in sarissa.error("serve", tmp_path / "root", *options)
    token.write_text("a-token-from-a-file\n")
    server = Server(tmp_path / "root", "--tls-cert", certificate, "--tls-key", key, "--token-file", token)
    trusted = certificate.read_bytes()

    try:
        assert server.uri.startswith("grpc+tls://127.0.0.1:")
        assert connect(server.uri, token="a-token-from-a-file", tls_root_certs=trusted).tables() == []
        with pytest.raises(AuthenticationError, match="The token is wrong"):
            connect(server.uri, token=TOKEN, tls_root_certs=trusted)
        with pytest.raises(UnavailableError):
            connect(server.uri, token="a-token-from-a-file")
        server.process.terminate()
        assert server.process.wait(60) == 0
    finally:
        server.stop()
