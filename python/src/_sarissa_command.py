"""The `sarissa` command that pip installs. It lies outside the package, so that it starts without importing pyarrow."""

import os
import signal
import sys


def main() -> None:
    """Becomes the engine's command, which so has this process's id, streams and signals."""
    here = os.path.dirname(os.path.realpath(__file__))
    script = os.path.join(here, "sarissa", "_bundle", "bin", "sarissa")
    if not os.path.exists(script):
        # An editable install runs from python/src of a checkout.
        script = os.path.join(here, os.pardir, os.pardir, "sarissa")
    # Python ignores these, and a program that replaces it would too.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    # The script needs a few of the system's tools.
    os.environ["PATH"] = os.pathsep.join([*os.get_exec_path(), os.defpath])
    os.execv("/bin/sh", ["/bin/sh", script, *sys.argv[1:]])
