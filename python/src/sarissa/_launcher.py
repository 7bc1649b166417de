"""Finds the engine: in this package if it was installed with one, and otherwise behind the `sarissa` on PATH."""

import os
import shutil
import subprocess
import sysconfig
from pathlib import Path

from ._errors import UnavailableError

_BUNDLED = Path(__file__).parent / "_bundle" / "bin" / "sarissa"


def jvm_command() -> list[str]:
    """The java program that the command would run, and the options that give it the engine's libraries."""
    # An editable install has put its command among the scripts, which are on PATH only in an activated environment.
    path = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])
    command = ["/bin/sh", str(_BUNDLED)] if _BUNDLED.exists() else [shutil.which("sarissa", path=path) or ""]
    if not command[0]:
        raise UnavailableError(
            "To open a root, this package must have been installed with its engine, or the sarissa command must be on "
            "PATH. Put it there, or connect to a grpc:// address."
        )
    environment = {**os.environ, "PATH": os.pathsep.join([*os.get_exec_path(), os.defpath])}
    done = subprocess.run([*command, "--print-jvm"], stdin=subprocess.DEVNULL, capture_output=True, env=environment)
    if done.returncode != 0:
        reason = done.stderr.decode(errors="replace").strip().rpartition("error: ")[2]
        raise UnavailableError(f"Cannot start the engine through {command[-1]}: {reason}")
    return [os.fsdecode(word) for word in done.stdout.split(b"\0")[:-1]]
