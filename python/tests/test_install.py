"""The client-only package. The wheel with the engine takes minutes to build, so scripts/check-release tries that."""

import importlib.metadata
import os
import shutil
import subprocess
import sys

from conftest import SOURCES, TOKEN


def test_the_client_installs_with_no_tools_and_reaches_only_a_server(server, tmp_path):
    project, site = tmp_path / "python", tmp_path / "site"
    shutil.copytree(SOURCES, project / "src")
    shutil.copytree(SOURCES.parent / "client", project / "client", ignore=shutil.ignore_patterns("build"))
    bare = {**os.environ, "PATH": "", "PYTHONPATH": str(site), "SARISSA_TOKEN": TOKEN}
    install = ["install", "--quiet", "--no-index", "--no-deps", "--no-build-isolation", "--target", site]
    subprocess.run([sys.executable, "-m", "pip", *install, project / "client"], env=bare, check=True)

    [client] = importlib.metadata.distributions(path=[str(site)])
    assert [needed for needed in client.requires if "extra" not in needed] == ["pyarrow>=19", "tqdm"]
    assert "Tag: py3-none-any" in client.read_text("WHEEL")
    assert not client.entry_points
    assert (site / "sarissa/py.typed").exists()

    script = """if True:
        import sys
        sys.modules["jpype"] = None
        import sarissa
        print(sarissa.__file__)
        with sarissa.connect(sys.argv[1]) as connection:
            print(connection.create_table("installed", {"id": [1, 2]}).scan().read_all().to_pydict())
            connection.drop_table("installed")
        try:
            sarissa.connect("root")
        except sarissa.UnavailableError as error:
            print(error)"""
    done = subprocess.run(
        [sys.executable, "-c", script, server.uri],
        cwd=tmp_path,
        env=bare,
        stdout=subprocess.PIPE,
        text=True,
        check=True,
    )

    location, rows, refusal = done.stdout.splitlines()
    assert location == str(site / "sarissa/__init__.py")
    assert rows == "{'id': [1, 2]}"
    assert refusal.startswith("To open a root")
