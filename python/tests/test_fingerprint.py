"""What makes a function another one, and what must never do so."""

import functools
import importlib.util
import os
import subprocess
import sys

import pytest
from conftest import SOURCES
from fingerprint_programs import CALLS, LOADS_K, NOW, PARSE, READS_K, SETTINGS, STATE

import sarissa
from sarissa._fingerprint import fingerprint

IMPORTS = "import argparse, dataclasses, enum, functools, json, os, pathlib, re, sys, time, typing, uuid\n"


def make_scorer(threshold):
    return lambda batch: [i / 10 > threshold for i in batch["id"].to_pylist()]


@pytest.fixture
def loaded(tmp_path, monkeypatch):
    def load(source, edited=None, then=lambda module: None):
        path = tmp_path / f"m{len(list(tmp_path.glob('*.py')))}.py"
        source = source if edited else IMPORTS + source
        path.write_text(source)
        spec = importlib.util.spec_from_file_location(path.stem, path)
        module = importlib.util.module_from_spec(spec)
        monkeypatch.setitem(sys.modules, path.stem, module)
        spec.loader.exec_module(module)
        path.write_text(edited or source)
        then(module)
        return fingerprint(module.f)

    return load


@pytest.mark.parametrize(
    "template",
    [
        "def d(g): return lambda b: g(b)\n@d\n@d\ndef f(b): return {}",
        "class D:\n def __init__(s, g): s.g = g\n def __call__(s, b): return s.g(b)\n@D\ndef f(b): return {}",
        "def d(g): return lambda s, b: g(s, b)\nclass f:\n @d\n def __call__(s, b): return {}",
        "class f:\n @property\n def k(s): return {}\n def __call__(s, b): return s.k",
        "import functools\nclass f:\n @functools.cached_property\n def k(s): return {}",
    ],
)
def test_a_fingerprint_sees_through_decorators(loaded, template):
    assert loaded(template.format(1)) == loaded("# Moved.\n" + template.format(1)) != loaded(template.format(2))


def test_a_file_that_was_edited_after_it_was_loaded_does_not_vouch_for_the_old_code(loaded):
    old, new = "def f(a, b): return a - b", "def f(a, b): return b - a"

    assert loaded(old, edited="# Moved.\n" + old) == loaded(old)
    for edited in (new, "\n" + new, "def f("):
        assert loaded(old, edited=edited) not in (loaded(new), "")


@pytest.mark.parametrize(
    ("first", "second", "is_same"),
    [
        ("def f(b): return b + 1", '\n\ndef f(b: int):\n    """Adds."""\n    # One.\n    return (b\n+ 1)', True),
        ("def f(b): return b + 1", "def g(b): return b + 1\nf = g", True),
        ("def f(b): return b + 1", "def f(b): return b + 2", False),
        ("def f(b): return b + 0", "def f(b): return b + 0.0", False),
        ("f = lambda b: b + 1", "g, f = 5, (\n  lambda b: b+1)", True),
        ("g, f = lambda b: b + 1, lambda b: b + 2", "f, g = lambda b: b + 1, lambda b: b + 2", False),
        ("f = lambda b: [i - 1 for i in b]", "g, f = lambda b: [i + 1 for i in b], lambda b: [i - 1 for i in b]", True),
        ("k = 1\nf = lambda b: b + k", "def m(k): return lambda b: b * k, lambda b: b + k\nf = m(1)[1]", True),
        ("class f:\n def __call__(s, b): return 1", "class f:\n def __call__(s, b): return 2", False),
        ("class f:\n def __call__(s, b): return 1", "class M:\n def __call__(s, b): return 1\nf = M()", True),
    ],
)
def test_a_fingerprint_follows_the_code_and_not_its_layout(loaded, first, second, is_same):
    assert loaded(first) != ""
    assert (loaded(first) == loaded(second)) == is_same


def test_a_partial_has_its_functions_fingerprint_and_code_with_no_source_has_that_of_its_bytecode():
    assert fingerprint(functools.partial(make_scorer)) == fingerprint(make_scorer)
    one, again, two = (fingerprint(eval(f"lambda batch: {value}")) for value in ("1", " (1)", "2"))
    assert one == again != two
    assert fingerprint(len) == ""


def written(template, value=1):
    return template.replace("@", str(value)).replace("§", "@")


@pytest.mark.parametrize("template", SETTINGS)
def test_a_fingerprint_follows_settings_and_helpers(loaded, template):
    assert loaded(written(template)) == loaded("# Moved.\n" + written(template)) != loaded(written(template, 2))


@pytest.mark.parametrize("source", STATE)
def test_a_fingerprint_is_the_same_in_each_run_and_after_calls(loaded, monkeypatch, source):
    monkeypatch.setenv("RUN", "1")
    monkeypatch.setenv("MODEL", "")
    first = loaded(written(source))
    monkeypatch.setenv("RUN", "2")
    assert loaded(written(source), then=lambda module: module.f(1)) == first != ""


@pytest.mark.parametrize(
    "template",
    [
        "K = int(os.environ['@'])" + READS_K,
        "K = [os.getenv('@', '')]" + READS_K,
        "def f(b): return os.environ.get('@')",
    ],
)
@pytest.mark.parametrize("name", ["MAX_TOKENS", "MODEL_ID", "LOCAL_RANK", "SLURM_JOB_ID", "OPENAI_API_KEY", "HF_TOKEN"])
def test_the_environment_counts_unless_it_tells_where_a_function_runs(loaded, monkeypatch, template, name):
    monkeypatch.setenv(name, "1")
    first = loaded(written(template, name))
    monkeypatch.setenv(name, "2")
    assert (loaded(written(template, name)) != first) == (name in ("MAX_TOKENS", "MODEL_ID"))


@pytest.mark.parametrize("setting", ["device = 'cuda:@'", "devices = [0, @]", "local_rank = @", "api_key = 'k@'"])
def test_a_literal_device_or_secret_is_no_setting(loaded, setting):
    template = f"{setting}\ndef f(b): return {setting.split()[0]}"
    assert loaded(written(template)) == loaded(written(template, 2))


SCRIPT = """
import re, sys, time, helpers
from helpers import STARTED, tidy, make as alias
from sarissa._fingerprint import fingerprint
WORDS = frozenset("abcdefgh")
STOP, UNORDERED = {"k": set("abcdefgh")}, list(WORDS)
PATTERN = re.compile("|".join(WORDS))
LIMIT = float(sys.argv[1])
inner, MODE = alias(time.time()), helpers.mode()
def f(b): return tidy(b), helpers.MODEL, WORDS, PATTERN, LIMIT, STARTED, inner, MODE, STOP, UNORDERED
print(fingerprint(f))
"""
HELPERS = """
import time
MODEL, STARTED, UNUSED = "v1", time.time(), "u1"
def tidy(b): return b.lower()
def make(t): return lambda: t
def mode(): return "fast"
"""


@pytest.mark.parametrize("start", [["main.py"], ["-c", SCRIPT]])
def test_a_fingerprint_covers_the_modules_beside_a_script_wherever_it_runs(tmp_path, start):
    def run(limit="0.5", old="", new=""):
        (home := tmp_path / (seed := str(len(list(tmp_path.iterdir()))))).mkdir()
        (home / "main.py").write_text(SCRIPT)
        (home / "helpers.py").write_text(HELPERS.replace(old, new))
        environment = {**os.environ, "PYTHONPATH": str(SOURCES), "PYTHONHASHSEED": seed}
        return subprocess.check_output([sys.executable, *start, limit], cwd=home, env=environment)

    first = run()
    assert run(old="u1", new="u2") == first
    assert first not in (run("0.9"), run(old="v1", new="v2"), run(old="lower", new="upper"))
    assert run(old="fast", new="slow") != first


def test_a_function_is_the_same_in_its_script_and_in_one_that_imports_it(tmp_path):
    show = "from sarissa._fingerprint import fingerprint\nprint(fingerprint(f))"
    (package := tmp_path / "jobs").mkdir()
    (package / "__init__.py").write_text("def tidy(b): return b")
    source = f"import argparse, jobs\n{written(PARSE)}{LOADS_K} def g(s): return jobs.tidy(s)\n"
    (package / "job.py").write_text(f"{source}if __name__ == '__main__':\n f = C(parse().k)\n exec({show!r})")
    (tmp_path / "refresh.py").write_text(f"from jobs.job import C\nf = C('1')\n{show}")
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join([str(SOURCES), str(tmp_path)])}

    starts = (["jobs/job.py"], ["-m", "jobs.job"], ["refresh.py"])
    assert len({subprocess.check_output([sys.executable, *s], cwd=tmp_path, env=environment) for s in starts}) == 1


def test_a_class_of_attrs_is_known_by_its_fields(loaded):
    pytest.importorskip("attrs")
    source = "import attrs\n§attrs.frozen\nclass C:\n k: int" + CALLS + "\nf = C(@)"
    assert loaded(written(source)) == loaded(written(source)) != loaded(written(source, 2))


def test_in_a_notebook_the_last_cell_to_assign_a_variable_decides():
    def run(*cells):
        namespace = {"__name__": "__main__", "_ih": [IMPORTS, *cells, READS_K]}
        for cell in namespace["_ih"]:
            exec(cell, namespace)
        return fingerprint(namespace["f"])

    assert run(f"K = {NOW}") == run("K = 1", f"K = {NOW}")
    assert run(f"K = {NOW}", "K = 1") == run("K = 1") != run("K = 2")


def test_a_fingerprint_is_the_same_in_every_release_of_python(loaded):
    source = "§dataclasses.dataclass\nclass C:\n k: tuple\n def __call__(s, b): return [g(i, s.k) for i in b]\n"
    source += "K = 'é'\ndef g(i, k, n=1): return f'{i}{K}', k\nf = C((0.5, None))"
    assert loaded(written(source)) == "bf57954264914934acf15bb1c860ba0b"


@pytest.mark.parametrize(
    "source",
    [
        f"p = argparse.ArgumentParser()\np.add_argument('--name', default=str({NOW}))\np.add_argument('-k')\n"
        "K = vars(p.parse_args(['-k@']))" + READS_K,
        f"os.environ['WORK'] = str({NOW})\nK = @\ndef f(b): return os.environ['WORK'], K",
        f"os.environ['WORK'] = str({NOW})\nW, K = os.environ['WORK'], @\ndef f(b): return W, K",
        "os.environ['WORK'] = '@'\ndef f(b): return os.environ['WORK']",
        "W, K = sorted(set('abcdefgh'), key=len), @\ndef f(b): return W, K",
        "A = dict.fromkeys('abcdefgh', 0)\nW, K = {k: 0 for k in A.keys() & A.keys()}, @\ndef f(b): return W, K",
    ],
)
def test_what_differs_between_runs_is_told_from_the_setting_beside_it(tmp_path, source):
    def run(seed, value):
        script = tmp_path / "main.py"
        show = "\nfrom sarissa._fingerprint import fingerprint\nprint(fingerprint(f))"
        script.write_text(IMPORTS + written(source, value) + show)
        environment = {**os.environ, "PYTHONPATH": str(SOURCES), "PYTHONHASHSEED": seed}
        return subprocess.check_output([sys.executable, script], env=environment)

    assert run("1", 1) == run("2", 1) != run("1", 2)


def test_containers_that_hold_one_another_are_cut_off(loaded):
    source = "K = [{'up': None, 'down': []} for i in range(1000)]\nfor i in range(1, 1000):\n"
    source += " K[i]['up'] = K[i // 30]\n K[i // 30]['down'].append(K[i])" + READS_K
    assert loaded(source) == loaded(source)


def test_a_long_chain_of_helpers_is_cut_off(loaded):
    source = "class N:\n def __init__(s, n): s.n = n\n def __call__(s, b): return s.n(b)\nf = None\n"
    assert loaded(source + "for _ in range(5000): f = N(f)") == loaded(source + "for _ in range(6000): f = N(f)")


def test_another_list_of_stop_words_is_refused(make_table):
    def without(words):
        return lambda batch: [str(i) not in words for i in batch["id"].to_pylist()]

    table = make_table(10)
    table.backfill("kept", without(["1"]), inputs=["id"])

    with pytest.raises(sarissa.InvalidInputError, match="another function"):
        table.backfill("kept", without(["1", "2"]), inputs=["id"])
    assert table.backfill("kept", without(["1"]), inputs=["id"]).computed_rows == 0


def test_another_setting_is_refused_and_a_description_needs_no_repeating(make_table):
    table = make_table(10)
    table.backfill("good", make_scorer(0.5), inputs=["id"], description="A scorer")
    table.append({"id": [7]})

    with pytest.raises(sarissa.InvalidInputError, match="another function"):
        table.backfill("good", make_scorer(0.9), inputs=["id"], description="A scorer")
    with pytest.raises(sarissa.InvalidInputError, match="another function"):
        table.refresh({"good": make_scorer(0.9)})
    assert table.refresh({"good": make_scorer(0.5)})["good"].computed_rows == 1
    assert (table.count("good"), table.status()["good"].description) == (5, "A scorer")
