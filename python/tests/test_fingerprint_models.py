"""A library's objects and a configuration's fields are part of a function, and where it runs is not."""

import importlib.util
import itertools
import sys

import pytest
from fingerprint_programs import NOW, PARSE, RUN

import sarissa

LIBRARY = """
half1, half2, float16, float32 = (object() for _ in range(4))
class Model:
    def __init__(self, *given, token=None, **options): self.given, self.token = given, token
    @classmethod
    def load(cls, *given, **options): return cls(*given, **options)
    def to(self, *given, **options): return self
    cuda = cpu = eval = to
    def __call__(self, batch): return self.token
    def encode(self, batch): return [self.given[0]] * len(batch)
def pipeline(*given, **options): return Model(*given, **options)
"""
IMPORTS = """import argparse, functools, json, logging, os, sys, threading, time, typing, tqdm, models
from models import Model, pipeline
from sarissa._fingerprint import fingerprint
"""
FIELDS = "class C(typing.NamedTuple):\n out: str\n k: str = 'v@'\ndef load(c): return Model(c.k)\n"
READS_M = "\ndef f(b): return m(b)"
MAIN = "def main():\n a = parse()\n {}\n return fingerprint(lambda b: m(b))\nfound = main()"


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Runs a script beside an installed library `models`, and gives its globals."""
    numbers = itertools.count()

    def load(path, source):
        path.parent.mkdir(exist_ok=True)
        path.write_text(source)
        spec = importlib.util.spec_from_file_location(path.stem, path)
        module = importlib.util.module_from_spec(spec)
        monkeypatch.setitem(sys.modules, path.stem, module)
        spec.loader.exec_module(module)
        return vars(module)

    def run(template, value):
        monkeypatch.setenv("RUN", str(number := next(numbers)))
        monkeypatch.setenv("MODEL", str(value))
        monkeypatch.setattr(sys, "argv", ["script", "-k", str(value)])
        return load(tmp_path / f"script{number}.py", IMPORTS + template.replace("@", str(value)))

    load(tmp_path / "site-packages" / "models.py", LIBRARY)
    return run


def prints(run, template):
    """The fingerprints of two runs, and of one with another value."""
    template += "" if "found =" in template else "\nfound = fingerprint(f)"
    return [run(template, value)["found"] for value in (1, 1, 2)]


MADE = [
    "m = Model('v@')",
    "m = [Model, pipeline][0]('v@')",
    "N = 'v@'\nm = Model.load(N)",
    "N = 'v@'\nm = Model(N)\nN = 'other'",
    PARSE + "a = parse()\nm = Model.load(a.k, dtype='bf16').to('cuda').eval()",
    PARSE + "a = parse()\nm = Model(f'org/{a.k}')",
    PARSE + "a = parse()\nif a.k == '1': m = Model('a')\nelse: m = Model('b')",
    PARSE + "a = parse()\nm = Model('a' if a.k == '1' else 'b')",
    PARSE + "def load(a): return Model(a.k)\nm = load(parse())",
    "m = models.pipeline(os.environ['MODEL'])",
    f"m = pipeline('sentiment', model='v@', seed={NOW}, name={RUN})",
    "m = pipeline('sentiment', model=Model('v@'))",
    "m = Model('a', dtype=models.half@)",
    "m = Model(path='v@')",
    "user_model = Model('v@')\nm = user_model.eval()",
    "def load():\n gpu_model = Model('v@')\n return gpu_model\nm = load()",
    f"K = {{'k': @, 't': {NOW}}}\nm = Model(**K)",
    "K = json.loads('{\"k\": @}')\nm = Model(K['k'])",
    f"m = Model('v@')\nif {RUN} == '1': m = m.cuda()",
    "def load(n='v@'):\n m = Model(n)\n return m.eval()\nm = load()",
    "def load(n): return Model(n), 0\nm, _ = load('v@')",
    "m = Model('v@').encode",
    "class M(Model): pass\nm = M('v@')",
    "d = Model('a')\n" + "d = d.eval()\n" * 9 + "m = Model(d, name='v@')",
    "output_dir = 'v@'\nm = Model(output_dir)",
    "def load():\n c = {'k': 'v@'}\n return Model(c['k'])\nm = load()",
    FIELDS + "m = load(C('a', 'v@'))",
    FIELDS + "m = load(C('a'))",
]
GIVEN = [
    "def f(b, m=Model('v@')): return m(b)",
    "def g(m, b): return m(b)\nf = functools.partial(g, Model('v@'))",
    "def make(n):\n m = Model(n)\n return lambda b: m(b)\nf = make('v@')",
    "class C:\n def __init__(s, n): s.m = Model(n)\n def __call__(s, b): return s.m(b)\nf = C('v@')",
    "M = {'a': Model('v@')}\ndef f(b): return M['a'](b)",
    "M = [Model(n) for n in ('a', 'v@')]\ndef f(b): return M[1](b)",
    "m = Model('v@')\nf = m.encode",
    "m = Model('v@')\nf = functools.partial(m.encode)",
    "f = Model('v@').encode",
    "f = pipeline('v@')",
    PARSE + MAIN.format("m = Model(a.k).to(0)"),
    PARSE + "def main():\n m = Model(parse().k)\n return fingerprint(m.encode)\nfound = main()",
]
PLACED = [
    "m = Model('a', device='cuda:@', device_map={'': @}, token='t@', api_key='k@', cache_dir='/c@')",
    "m = Model('a', 'http://host@/v1', base_url='host@')",
    "m = Model('a').to('cuda:@').cuda(@).to(@)",
    "D = 'cuda:@'\nm = Model('a', D).to(D)",
    "K = {'k': 1, 'token': 't@'}\nm = Model(**K)",
    "m = Model('a', os.environ['RUN'], os.getenv('RUN'), __name__, __file__)",
    "def load(n): return Model(n)\nm, other = load('a'), load('v@')",
    "m = logging.getLogger('l@').info",
    "m = tqdm.tqdm(total=@, disable=True)",
    "m = threading.Semaphore(@)",
    "m = Model('a', 'localhost:800@', '10.0.0.@:80', output_dir='/o@', local_dir='/l@')",
    "def load():\n c = {'k': 'a', 'out': '/o@'}\n return Model(c['k'])\nm = load()",
    FIELDS.replace("@", "") + "m = load(C('/o@', k='a'))",
    "with open(__file__ + '@', 'w') as m: pass",
    f"m = Model('a') if {RUN} == '1' else None",
]


@pytest.mark.parametrize("template", [*(made + READS_M for made in MADE), *GIVEN])
def test_a_librarys_object_is_known_by_the_calls_that_made_it(run, template):
    first, again, other = prints(run, template)
    assert first == again != other


@pytest.mark.parametrize(
    "template",
    [
        *(made + READS_M for made in PLACED),
        PARSE + MAIN.format("m = Model('a', device=a.k).to(f'cuda:{a.k}')"),
        "f = Model('a', token='t@')",
        "M = {'m': None}\ndef f(b): M['m'] = Model('a')\nif @ == 2: f(0)",
        "m = None\ndef f(b):\n global m\n m = Model('a')\nif @ == 2: f(0)",
    ],
)
def test_where_a_librarys_object_runs_does_not_count(run, template):
    assert len(set(prints(run, template))) == 1


PYDANTIC = "from pydantic import BaseModel, Field\nclass C(BaseModel):\n "
READS_C = "\ndef f(b): return c.k"
KEEPS_C = "\nclass F:\n def __init__(s, c): s.c = c\n def __call__(s, b): return "
OMEGACONF = "from omegaconf import OmegaConf\nc = OmegaConf.create("


@pytest.mark.parametrize(
    ("template", "counts"),
    [
        (PYDANTIC + "k: int\nc = C(k=@)" + READS_C, True),
        (PYDANTIC + "k: float = Field(@, gt=0)\nc = C()" + READS_C, True),
        (PYDANTIC + "k: list\nc = C.model_validate_json('{\"k\": [@]}')" + READS_C, True),
        (PYDANTIC + "k: int\nclass D(BaseModel):\n c: C\nd = D(c={'k': @})\ndef f(b): return d.c.k", True),
        (PYDANTIC + "k: int\nc = C(k=@)\ndef f(b): return c.model_dump()", True),
        (PYDANTIC + "k: int\nc = C.model_validate({'k': @})\nm = Model(c.k)" + READS_M, True),
        (PYDANTIC + "k: int\n j: int\nc = C(k=0, j=@)" + READS_C, False),
        (OMEGACONF + "{'k': 0, 'j': @})\ndef g(c): return c.k\ndef f(b): return g(c)", False),
        (OMEGACONF + "{'k': 0, 'j': @})\ndef g(c): return dict(c)\ndef f(b): return g(c)", True),
        (OMEGACONF + "{'k': 0, 'j': @})" + KEEPS_C + "s.c.k\nf = F(c)", False),
        (OMEGACONF + "{'k': 0, 'j': @})" + KEEPS_C + "s.c.j\nf = F(c)", True),
        (PYDANTIC + "device: str\nc = C(device='cuda:@')\ndef f(b): return c.device", False),
        (PYDANTIC + "k: float = Field(default_factory=time.time)\nc = C()" + READS_C, False),
        (PYDANTIC + "k: typing.Annotated[float, Field(default_factory=time.time)]\nc = C()" + READS_C, False),
        (PYDANTIC + f"k: int\nc = C.model_validate({{'k': {NOW}}})" + READS_C, False),
        (OMEGACONF + f"{{'k': {{'j': [@], 't': {NOW}}}}})" + READS_C, True),
        (OMEGACONF + "'k: @')\ndef f(b): return c['k']", True),
        (OMEGACONF + "{'k': '${a.j}', 'a': {'j': '${.i}', 'i': @}})" + READS_C, True),
        (OMEGACONF + "{'k': '${oc.env:MODEL}'})" + READS_C, True),
        (OMEGACONF + "{'a': {'k': 'v@'}})\nm = Model(c.a.k)" + READS_M, True),
        (OMEGACONF + "{'a': {'k': 'v@'}})\nm = Model(**c.a)" + READS_M, True),
        (OMEGACONF + "{'a': {'k': 0, 'j': @}, 'i': @})\ndef f(b): return c.a.k", False),
        (OMEGACONF + "{'k': '${device}${oc.env:RUN}${now:%f}${k}', 'device': 'cuda:@'})" + READS_C, False),
        (OMEGACONF + "{'device': 'cuda:@'})\ndef f(b): return c.device", False),
        (OMEGACONF + f")\nc.k = {NOW}" + READS_C, False),
        (OMEGACONF + f")\nc['k'] = {NOW}" + READS_C, False),
        (OMEGACONF + f")\nOmegaConf.update(c, 'k', {NOW})" + READS_C, False),
        (OMEGACONF + f")\nc = OmegaConf.from_dotlist([f'k={{{NOW}}}'])" + READS_C, False),
    ],
)
def test_the_fields_of_a_configuration_count_if_they_are_read_and_are_settings(run, template, counts):
    first, again, other = prints(run, template)
    assert first == again
    assert (first != other) == counts


SCRIPT = """
m = Model.load('v@', device='cuda:' + os.environ['RUN'])
def embed(batch):
    if os.environ['RUN'] == '0' and max(batch['id'].to_pylist()) >= 50: raise ValueError('no memory')
    return m.encode(batch)
def main(table): return table.backfill('embedding', embed, inputs=['id'], batch_size=10)
def inline(table): return table.backfill('inline', Model('v@').encode, inputs=['id'])
"""


def test_a_backfill_that_failed_halfway_resumes_only_with_the_same_model(run, make_table):
    table = make_table(100)
    with pytest.raises(sarissa.FunctionFailedError, match="no memory"):
        run(SCRIPT, 1)["main"](table)

    with pytest.raises(sarissa.SarissaError, match="another function"):
        run(SCRIPT, 2)["main"](table)
    assert 0 < run(SCRIPT, 1)["main"](table).computed_rows < 100
    assert table.count("embedding = 'v1'") == 100


def test_a_model_that_is_made_in_the_call_of_a_backfill_counts(run, make_table):
    table = make_table(10)
    run(SCRIPT, 1)["inline"](table)

    with pytest.raises(sarissa.InvalidInputError, match="another function"):
        run(SCRIPT, 2)["inline"](table)
    assert run(SCRIPT, 1)["inline"](table).computed_rows == 0
