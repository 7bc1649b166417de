"""Starting servers, reaching them, and installing the package."""

import os
import pickle
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import SOURCES, TOKEN, Server

from sarissa import AuthenticationError, InvalidInputError, UnavailableError, connect


def test_a_local_root_gets_a_server_that_comes_back_and_stops_on_close(on_path, server, make_table):
    name = make_table(3).name
    with connect(server.root) as connection:
        table = connection.table(name)
        with pytest.raises(AuthenticationError):
            connect(connection.uri, token=TOKEN)
        copy = pickle.loads(pickle.dumps(table))
        connection._server._process.kill()
        assert table.count() == copy.count() == 3

    assert connection._server._process.returncode == 0
    with pytest.raises(InvalidInputError, match="closed"):
        table.count()
    with pytest.raises(UnavailableError, match="Cannot reach the server"):
        connect(connection.uri)


def test_an_installed_package_serves_a_root_until_its_process_is_killed(on_path, tmp_path):
    project = tmp_path / "project"
    shutil.copytree(SOURCES, project / "src")
    shutil.copy(SOURCES.parent / "pyproject.toml", project)
    install = ["install", "--quiet", "--no-index", "--no-deps", "--no-build-isolation", "--target", tmp_path / "site"]
    subprocess.run([sys.executable, "-m", "pip", *install, project], check=True, capture_output=True)
    assert (tmp_path / "site/sarissa/py.typed").exists()
    # The server is given the output too, so that it ends only when both processes have.
    script = """if True:
        import os, subprocess, sys, functools, sarissa
        os.set_inheritable(held := os.dup(1), True)
        subprocess.Popen = functools.partial(subprocess.Popen, pass_fds=[held])
        print(sarissa.connect("root").tables(), "ray" in sys.modules, sarissa.__file__, flush=True)
        os.kill(os.getpid(), 9)"""

    # It has nowhere to keep a token, as in a container with no home directory.
    homeless = {"SARISSA_TOKEN_DIR": str(project / "pyproject.toml/tokens"), "TMPDIR": str(tmp_path)}
    environment = {**os.environ, **homeless, "PYTHONPATH": str(tmp_path / "site")}
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, env=environment, stdout=subprocess.PIPE, text=True, timeout=120
    )

    assert done.returncode == -signal.SIGKILL
    assert done.stdout.startswith(f"[] False {tmp_path / 'site'}")


def test_roots_and_addresses_that_cannot_be_served_are_explained(on_path, server, make_table, monkeypatch):
    with pytest.raises(InvalidInputError, match="is a table. Serve the directory that holds it"):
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
    monkeypatch.setenv("PATH", "")
    with pytest.raises(UnavailableError, match="must be on PATH"):
        connect(server.root)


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
