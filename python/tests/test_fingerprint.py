"""What makes a function another one, and what must never do so."""

import functools
import importlib.util
import os
import subprocess
import sys

import pytest
from conftest import SOURCES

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


READS_K = "\ndef f(b): return b + K"
CALLS = "\n def __call__(s, b): return b + s.k"
MAKE = "def m(k): return lambda b: k\n"
PARSE = "def parse():\n p = argparse.ArgumentParser()\n p.add_argument('-k')\n return p.parse_args(['-k@'])\n"
LOADS_K = "class C:\n def __init__(s, n): s.n, s.k = n, None\n def __call__(s, b): s.k = s.n\n"
BESIDE = "p = pathlib.Path(__file__).with_name('k')\np.write_text('@')\n"
# Click and typer pass the values of options to a function in this way.
COMMAND = "option = Option = lambda *a, **k: lambda g: g\nrun = lambda g, k: g(k)\n"
JSON = BESIDE.replace("'@'", """'{"device": "cpu", "m": {"a": [@]}}'""")
FIELD = "§dataclasses.dataclass\nclass C:\n k: list = dataclasses.field(default_factory="
CONTAINERS = [
    "['a', '@']",
    "{'a', '@'}",
    "set('a @'.split()) | {'b'}",
    "{'max_length': @}",
    "{0: 'a', @: 'b'}",
    "{'m': {'k': [@], 's': {'a', 'b'}}}",
    "([@], 0)",
    "[{'k': @}]",
    "{'k': @, 'device': os.environ.get('CUDA_DEVICE'), 't': time.time()}",
    "dict(k=@, t=time.time())",
    "{str(i): i // 4999 * @ for i in range(5000)}",
    "{'rank': @}",
]
SETTINGS = [
    PARSE + LOADS_K + "def main(a): return C(a.k)\nf = main(parse())",
    PARSE + "§dataclasses.dataclass\nclass C:\n k: str" + CALLS + "\nf = C(**vars(parse()))",
    COMMAND + "def main(k=Option(0, help='')): return lambda b: k\nf = run(main, @)",
    COMMAND + "§option('--k', default=0)\ndef main(k): return lambda b: k\nf = run(main, @)",
    BESIDE + "K = p.read_text()" + READS_K,
    BESIDE + "with open(p) as file: K = json.load(file)" + READS_K,
    BESIDE + "with p.open() as file: K = json.load(file)" + READS_K,
    "K = {'k': @}.get('j', {}).get('k', @)" + READS_K,
    "path = @\nif not path: sys.path.append(__file__)\ndef f(b): return path",
    "K = re.compile('@', re.I | re.M)" + READS_K,
    MAKE + "§dataclasses.dataclass\nclass C:\n k: int\n §classmethod\n def of(cls): return cls(@)\nf = m(C.of().k)",
    "§dataclasses.dataclass\nclass C:\n k: int = dataclasses.field(default=0)" + CALLS + "\nf = C(@)",
    pytest.param("def f(b):\n if b: return @\n" + " elif b: return 0\n" * 400, id="elif"),
    "K = @" + READS_K,
    "J = @\nK = f'v{J * 2}'.upper()" + READS_K,
    "K = (0, frozenset, (@,))[2]" + READS_K,
    "K = frozenset({'a', 'b', @})" + READS_K,
    "K = re.compile('|'.join(sorted({'a', '@'})))" + READS_K,
    "K = json.loads('{\"k\": @}')['k']" + READS_K,
    "def read(): return @\nK = read()" + READS_K,
    "for K in [@]: pass" + READS_K,
    "class E(enum.Enum): A = 1; B = 2\nK = E(@)" + READS_K,
    "K = @\ndef f(b): return [i + K for i in b]",
    "K = @\ndef f(b, k=K): return b + k",
    "K = @\ndef f(b, *, k=K): return b + k",
    "def m(k): return lambda b: b + k\nf = m(@)",
    "def m(k): return lambda b: b + k\nf, other = m(@), m(time.time())",
    "class E(enum.Enum): A = @\ndef f(b): return E.A",
    "def m(k, t):\n k = float(k)\n return lambda b: b + k + t\nf = m(@, time.time())",
    "def m(k): return lambda b: b + k\ng = m(@)\ndef f(b): return g(b)",
    "def m(g): return lambda b: g(b)\nf = m([min, max][@ - 1])",
    "def g(k, b): return b + k\nf = functools.partial(g, @)",
    "def g(b, k): return b + k\nf = functools.partial(g, k=@)",
    "def h(b): return f(b) + @\ndef g(b): return h(b)\ndef f(b): return g(b)",
    "def g(): return @\nSTEPS = (g, len)\ndef f(b): return [s() for s in STEPS]",
    "§functools.lru_cache\ndef g(): return @\ndef f(b): return g()",
    "def d(k): return lambda g: functools.wraps(g)(lambda b: g(b) * k)\nK = @\n§d(K)\ndef f(b): return b",
    "class C:\n def __init__(s, k): s.k = k" + CALLS + "\nf = C(@)",
    "class C:\n __slots__ = ('k',)\n def __init__(s, k): s.k = k" + CALLS + "\nf = C(@)",
    "class C:\n def __init__(s, k): s.k = k\n def score(s, b): return s.k\nf = C(@).score",
    "class C:\n def __init__(s): s.k = 0" + CALLS + "\nf = C()\nf.k = @",
    "class f:\n k = @" + CALLS,
    "K = @\nclass f:\n def __init__(s): s.k = K" + CALLS,
    "class C:\n def g(s): return @\ndef f(b): return C().g()",
    "§dataclasses.dataclass\nclass C:\n k: int" + CALLS + "\nf = C(@)",
    "class C(typing.NamedTuple):\n k: int\nc = C(k=@)\ndef f(b): return c.k",
    "p = argparse.ArgumentParser()\np.add_argument('-k')\na = p.parse_args(['-k@'])\ndef f(b): return a.k",
    *(f"K = {value}" + READS_K for value in CONTAINERS),
    BESIDE + "K = [line.strip() for line in open(p).readlines()]" + READS_K,
    JSON + "K = json.loads(p.read_text())" + READS_K,
    JSON + "K = json.load(open(p))['m']" + READS_K,
    JSON + "K = json.load(open(p))\nK['t'] = time.time()" + READS_K,
    BESIDE + "def load():\n w = []\n for l in open(p): w.append(l)\n return set(w)\nK = load()" + READS_K,
    "K = {}\nfor i, w in enumerate(['a', '@']): K[w] = i" + READS_K,
    "K = {w: i for i, w in enumerate(['a', '@'])}\nfor i in [time.time()]: pass" + READS_K,
    "K = {'k': 0}\ndef main(): K.update(k=@)\nmain()" + READS_K,
    "K = {'k': @}\nK.update({'t': time.time()}, u=time.time())" + READS_K,
    "C = {'k': @, 't': time.time()}\nK = C['k']" + READS_K,
    "K = {'k': @, 'model': None}\ndef f(b): K['model'] = K['model'] or b",
    "K = [@]\ndef f(b):\n out, own = [], K[:]\n out.append(K[0]), own.append(b)\n row = {'k': K}\n row['b'] = b",
    "K = {'k': @}\ndef f(b):\n own = dict(K)\n own['k'] = b",
    "def g(): return @\nK = [g, len]" + READS_K,
    "def g(): return @\nK = {'g': g}" + READS_K,
    MAKE + "f = m(['@'])",
    "def f(b, k=['@']): return k",
    "def g(b, k): return k\nf = functools.partial(g, k={'k': @})",
    "class f:\n k = ['@']" + CALLS,
    "class C:\n def __init__(s, k): s.k = k" + CALLS + "\nf = C({'k': @, 't': time.time()})",
    "class C:\n def __init__(s):\n  s.k = {}\n  s.k['a'] = @" + CALLS + "\nf = C()",
    "§dataclasses.dataclass\nclass C:\n k: list" + CALLS + "\nf = C([@])",
    "p = argparse.ArgumentParser()\np.add_argument('-k', nargs='+')\na = p.parse_args(['-k@'])\ndef f(b): return a.k",
    FIELD + "lambda: [@])" + CALLS + "\nf = C()",
    FIELD + "list)" + CALLS + "\nf = C([@])",
    "K = [@]\nclass C:\n def __init__(s): s.k, s.cache = K, {}\n def __call__(s, b): s.cache[b] = s.k\nf = C()",
    COMMAND + "def main(k): return lambda b: k\nf = run(main, [@])",
    "stopwords = argparse.Namespace(words=str.split)\nK = set(stopwords.words('a')) | {'@'}" + READS_K,
    "RANK = @\ndef f(b): return RANK",
    "rank = @\nK = rank * 2" + READS_K,
    "class C:\n def __init__(s, rank): s.rank = rank\n def __call__(s, b): return s.rank\nf = C(rank=@)",
    "DEVICES = ['phone', 'tv@']\ndef f(b): return DEVICES",
]


def written(template, value=1):
    return template.replace("@", str(value)).replace("§", "@")


@pytest.mark.parametrize("template", SETTINGS)
def test_a_fingerprint_follows_settings_and_helpers(loaded, template):
    assert loaded(written(template)) == loaded("# Moved.\n" + written(template)) != loaded(written(template, 2))


NOW = "time.perf_counter_ns()"
RUN = "os.environ['RUN']"
RETURNS_K = "\ndef f(b): return K"
COUNTS = "K = {'n': 0, 'm': {'n': 0}}\n"
CHANGES = [
    "def f(b): K['n'] += 1",
    "def f(b): K['m']['n'] = b",
    "def f(b): K[b] = b",
    "def f(b): del K['n']",
    "def f(b): K.pop('n')",
    "def f(b): K.setdefault('l', []).append(b)",
    "def f(b):\n k = K\n k['n'] = b",
    "def f(b):\n k = K.get('m')\n k['j'] = b",
    "def g(k): k['n'] += 1\ndef f(b): g(K)",
    "def g(k): k['n'] += 1\ndef f(b): g(K['m'])",
    "def g(): K['n'] = 1\nG = [g]\ndef f(b): return K, G[0]()",
    "J = {'k': K}\ndef f(b): return J, K.clear()",
    "J = {'k': K}\ndef f(b): return K, J['k'].clear()",
    "J = K['m']\ndef f(b): return J, K['m'].clear()",
    "class C:\n def __init__(s, k): s.k = k\n def __call__(s, b): s.k['n'] = len(K)\nf = C(K)",
]
STATE = [
    f"p = argparse.ArgumentParser()\np.add_argument('--rank')\na = p.parse_args(['--rank', {RUN}])\n"
    "K = f'cuda:{a.rank}'\ndef f(b): return K, a.rank",
    f"def m(device): return lambda b: device\nif {RUN} == '1': f = m('cuda')\nelse: f = m('cpu')",
    f"p = pathlib.Path(__file__ + 'k')\np.write_text({RUN})\nAPI_KEY = p.read_text()\ndef f(b): return API_KEY",
    COMMAND + f"§option('--k', envvar='RUN')\ndef main(k): return lambda b: k\nf = run(main, {RUN})",
    COMMAND + f"§option('-x', 'k', default=lambda: {NOW})\ndef main(k): return lambda b: k\nf = run(main, {NOW})",
    COMMAND + f"def main(k: typing.Annotated[str, Option(envvar='RUN')]): return lambda b: k\nf = run(main, {RUN})",
    MAKE + f"import concurrent.futures as c\nwith c.ThreadPoolExecutor() as e: f = e.submit(m, {NOW}).result()",
    f"class C:\n def __init__(s, k): s.k = k\n §classmethod\n def of(cls): return cls({NOW}){CALLS}\nf = C.of()",
    f"class C:\n def __init__(s): s.k = {NOW}\ndef g(c): return c.k\nK = g(C())" + READS_K,
    f"c = {{'a': 1}}\nc.update(t={NOW})\nK = c['t']" + READS_K,
    "n = 0\ndef f(b):\n global n\n n += 1",
    "n = 0\ndef g():\n global n\n n = 1\ndef f(b): return n, g()",
    "class M:\n def g(s): pass\nm = None\ndef f(b):\n global m\n m = m or M()\n m.g()",
    "def m():\n n = 0\n def g():\n  nonlocal n\n  n = 1\n return lambda b: (n, g())\nf = m()",
    "seen, cache = [], {}\ndef f(b, own=[]):\n seen.append(b), own.append(b)\n cache[b] = 1",
    "def f(b): f.n += 1\nf.n = 0",
    "class C:\n def __init__(s): s.n, s.m = 0, None\n def __call__(s, b): s.n += 1; s.m = s.m or 'x'\nf = C()",
    "class C:\n n = 0\n def __call__(s, b): C.n += 1\nf = C()",
    "class C:\n §functools.cached_property\n def k(s): return 1" + CALLS + "\nf = C()",
    "§dataclasses.dataclass\nclass C:\n n: int = 0\nc = C()\ndef f(b): c.n = c.n + b",
    "a = argparse.Namespace(n=0)\ndef f(b): a.n += 1",
    f"K = {NOW}" + READS_K,
    f"J = {NOW}\nK = int(J) + 1" + READS_K,
    f"def now(): return {NOW}\nK = now()" + READS_K,
    f"c = {{'a': 1}}\nc['t'] = {NOW}\nK = c['t']" + READS_K,
    "K = uuid.uuid4().hex\ndef f(b): return K, __file__, __name__",
    "K = os.path.join(__file__, 'x')\ndef f(b): return K",
    "K = os.environ.get('RUN')\ndef f(b): return K",
    "K = 1\nif os.environ['RUN'] == '2': K = 2" + READS_K,
    "try: K = [1][int(os.environ['RUN']) - 1]\nexcept IndexError: K = 2" + READS_K,
    "for K in range(2):\n try: 1 / (K + 1 - int(os.environ['RUN']) + 1) ; break\n except Exception: pass" + READS_K,
    f"def f(b, t={NOW}): return t",
    f"def m(t): return lambda b: t\nf = m({NOW})",
    f"def m(t): return lambda b: t\ndef main(u): return m(t=u)\nf = main({NOW})",
    f"def m():\n t = {NOW}\n return lambda b: t\nf = m()",
    f"def g(b, t): return t\nf = functools.partial(g, t={NOW})",
    f"class C:\n def __init__(s): s.k = {NOW}" + CALLS + "\nf = C()",
    "class C:\n def __init__(s, k): s.k = k" + CALLS + f"\nf = C({NOW})",
    "class B:\n def __init__(s, k): s.k = k\nclass C(B):" + CALLS + f"\nf = C({NOW})",
    f"class B:\n def __init__(s, k): s.k = k\nclass f(B):\n def __init__(s): super().__init__({NOW}){CALLS}\nf = f()",
    "class C:\n def g(s): pass\nc = C() if os.environ['RUN'] == '1' else None\ndef f(b): return c and c.g()",
    "§dataclasses.dataclass\nclass C:\n k: int = dataclasses.field(default_factory=time.time)" + CALLS + "\nf = C()",
    f"p = argparse.ArgumentParser()\np.add_argument('--k', default={NOW})\na = p.parse_args([])\ndef f(b): return a.k",
    *(COUNTS + change for change in CHANGES),
    "K = ['a']\ndef f(b): K.append(b)",
    "K = {'a'}\nf = lambda b: K.add(b)",
    "K = [0]\ndef f(b): K[0] += 1",
    "K = ([0],)\ndef f(b): K[0].append(b)",
    "K = [{'n': 0}]\ndef f(b):\n for k in K: k['n'] += 1",
    "import heapq\nK = [0]\ndef f(b): heapq.heappush(K, b)",
    "import random\nK = list(range(99))\nrandom.shuffle(K)" + RETURNS_K,
    "import collections\nK = collections.defaultdict(int)\ndef f(b): return K[b]",
    "import collections\nK = collections.Counter()\ndef f(b): K.update([b])",
    "class M:\n def __call__(s): pass\nK = {}\ndef f(b):\n if 'm' not in K: K['m'] = M()",
    "K = {}\ndef g(): return K\ndef f(b): g()[b] = 1",
    "def f(b, own={'n': 0}): own['n'] += 1",
    "def m():\n n = [0]\n def g(b): n[0] += 1\n return g\nf = m()",
    "def g(b, k): k.append(b)\nf = functools.partial(g, k=[0])",
    "class C:\n def __init__(s): s.k = {'n': 0}\n def __call__(s, b): s.k['n'] += 1\nf = C()",
    "class C:\n k = [0]\n def __call__(s, b): s.k.append(b)\nf = C()",
    "§dataclasses.dataclass\nclass C:\n k: list\n def __call__(s, b): s.k.append(b)\nf = C([0])",
    "§dataclasses.dataclass\nclass C:\n k: list\nK = [0]\nc = C(K)\ndef f(b): return K, c.k.append(b)",
    "a = argparse.Namespace(k=[0])\ndef f(b): a.k.append(b)",
    FIELD + "list)\n def __call__(s, b): s.k.append(b)\nf = C()",
    "K = {}\ndef fill(**k): k['into'][1] = 1\ndef f(b): fill(into=K)",
    "def cached(g):\n c = {'n': 0}\n def h(b): c[b] = g(b)\n return h\n§cached\ndef f(b): return b",
    "class M:\n def __call__(s): pass\nK = {'m': None}\ndef f(b): K['m'] = M()",
    "def f(b): os.environ['MODEL'] = os.environ.get('MODEL', '') + 'x'",
    f"K = [{NOW}]" + RETURNS_K,
    f"K = {{'k': 1}}\ndef main(): K['t'] = {NOW}\nmain()" + RETURNS_K,
    f"K = []\nfor i in 'ab':\n if {RUN} == '1': K.append(i)" + RETURNS_K,
    JSON.replace("cpu", f"' + {RUN} + '") + "K = [json.load(open(p))]" + RETURNS_K,
    f"K = {{'k': 1, 'rank': int({RUN})}}" + RETURNS_K,
    f"def m(rank): return lambda b: rank\nfs = m(0), m(1)\nf = fs[int({RUN}) - 1]",
    f"def m(rank): return lambda b: rank\nf = list(map(m, [int({RUN})]))[0]",
    f"def f(b): return {RUN}",
]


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
