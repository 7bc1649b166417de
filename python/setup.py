"""Puts the engine into the wheel: the command's archive, and a Java runtime. The rest is in pyproject.toml."""

import os
import shutil
import subprocess
import sysconfig
from pathlib import Path

from setuptools import setup
from setuptools.command.install_lib import install_lib
from setuptools.errors import ExecError

CHECKOUT = Path(__file__).resolve().parents[1]
MODULES = [
    # What the libraries use. Java adds what these require.
    "java.management",
    "java.naming",
    "java.security.jgss",
    "java.sql",
    "jdk.httpserver",
    "jdk.jfr",
    "jdk.management",
    "jdk.net",
    "jdk.unsupported",
    # Providers, which no class names: encodings, the curves of TLS, and JPype's view of jars.
    "jdk.charsets",
    "jdk.crypto.ec",
    "jdk.zipfs",
]
CLIENT = (
    "For a client of grpc:// addresses, which needs no engine, install sarissa-client: "
    "'pip install ./python/client', or the Git URL with '#subdirectory=python/client'."
)


class InstallWithEngine(install_lib):
    """This step fills the wheel's own temporary folder, and an editable install does not take it."""

    def run(self) -> None:
        super().run()
        bundle = Path(self.install_dir, "sarissa", "_bundle").resolve()
        # An interrupted build leaves one.
        shutil.rmtree(bundle, ignore_errors=True)
        bundle.mkdir()
        build_engine(bundle, self.distribution.get_version())


def build_engine(bundle: Path, version: str) -> None:
    jdk = os.environ.get("JAVA_HOME")
    jlink = shutil.which(f"{jdk}/bin/jlink" if jdk else "jlink")
    if not jlink:
        raise ExecError(f"Building the engine takes a JDK, 17 or later, and {jdk or 'PATH'} has no jlink. {CLIENT}")
    if not shutil.which("mvn"):
        raise ExecError(f"Building the engine takes Maven, and PATH has no mvn. {CLIENT}")
    if not (CHECKOUT / "sarissa-cli").is_dir():
        raise ExecError(f"Building the engine takes the whole repository, and not only its python folder. {CLIENT}")

    unchecked = ["-Dquick", "-Dmaven.test.skip"]
    run("mvn", "--batch-mode", "--quiet", *unchecked, "-Parchive", "-pl", "sarissa-cli", "-am", "package")
    platform = f"{os.uname().sysname}-{os.uname().machine}".lower()
    run("tar", "-xzf", f"sarissa-cli/target/sarissa-{version}-{platform}.tar.gz", "--strip-components=1", "-C", bundle)
    runtime = bundle / "runtime"
    run(jlink, "--add-modules", ",".join(MODULES), "--no-header-files", "--no-man-pages", "--output", runtime)
    # An archive of the JDK's classes shortens each start. One of the engine's would be void, as pip dates jars anew.
    run(runtime / "bin" / "java", "-Xshare:dump", "-Xlog:disable")


def run(*command: str | Path) -> None:
    if subprocess.run(command, cwd=CHECKOUT, stdin=subprocess.DEVNULL).returncode != 0:
        raise ExecError(f"Cannot build the engine, as {command[0]} failed. Its output is above.")


setup(cmdclass={"install_lib": InstallWithEngine}, options={"bdist_wheel": {"plat_name": sysconfig.get_platform()}})
