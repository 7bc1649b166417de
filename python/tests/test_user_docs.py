"""Runs the examples of the README and docs/ from the Markdown, and follows their links. See docs/releasing.md."""

import contextlib
import hashlib
import io
import os
import re
import runpy
import subprocess
import sys
from pathlib import Path

import lance
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from conftest import LAUNCHER
from pages import PAGES, ROOT, anchors, blocks, links, prose

import sarissa as package

BLOCKS = [block for page in PAGES for block in blocks(page)]
TEXTS = ["short", "long " * 30, "mid" * 5]
DOCS = pa.table({"id": [1, 2, 3], "lang": ["de", "de", "en"], "text": TEXTS, "x": [0.5, 1, 2], "y": [3.0, 4, 5]})


def runner(block):
    """What runs a block, or None."""
    if block.reason or block.language == "text":
        return "exempt"
    if block.page.name == "spark.md" and block.language in ("java", "python", "sql"):
        return "sarissa-spark's DocsTest and PySparkIT"
    if block.language == "java" and not re.search(r"^public class ", block.code, re.MULTILINE):
        return "fragments"
    return "page" if block.language in ("sh", "java", "python") else None


def run(command, **variables):
    done = subprocess.run(command, capture_output=True, text=True, timeout=600, env={**os.environ, **variables})
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def run_java(source):
    """The JVM's options end at a source file, so the launcher runs that, with the command's libraries."""
    Path("Example.java").write_text(source)
    return run([LAUNCHER], SARISSA_JAVA_OPTS="-XX:TieredStopAtLevel=1 Example.java")


def run_shell(script):
    # A bare "wait" would hide that a background command has failed.
    script = re.sub(r" &$", ' & started="${started:-} $!"', script, flags=re.MULTILINE)
    script = re.sub(r"^wait$", 'for each in $started; do wait "$each"; done', script, flags=re.MULTILINE)
    return run(["sh", "-euc", script])


def run_python(block, names):
    with contextlib.redirect_stdout(io.StringIO()) as output:
        exec(compile(block.code, str(block), "exec"), names)
    return output.getvalue()


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """The working directory, where both `sarissa` and `./sarissa` work."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("SARISSA_JAVA_OPTS", "-XX:TieredStopAtLevel=1")
    Path("sarissa").symlink_to(LAUNCHER)
    return tmp_path


def prepare(page, request):
    """Makes the files and tables that a page speaks of."""
    pq.write_table(DOCS[:2], "part-0.parquet")
    pq.write_table(DOCS[2:], "part-1.parquet")
    if any("sarissa.Ray(" in block.code or "import ray" in block.code for block in blocks(page)):
        request.getfixturevalue("cluster")
    match page.name:
        case "lance.md":
            lance.write_dataset(DOCS, "corpus.lance")
        case "loading.md":
            urls = [f"example.org/{name}" for name in "abc"]
            pages = {"url": urls, "lang": ["de", "en", "en"], "text": ["Guten Tag", "Hello", "See you soon"]}
            Path("crawl").mkdir()
            pq.write_table(pa.table(pages), "crawl/part-0.parquet")
        case "reading.md":
            ids = range(200_000)
            sessions = [hashlib.md5(str(i).encode()).hexdigest()[:8] for i in ids]
            pq.write_table(pa.table({"id": ids, "session": sessions}), "events.parquet")
            run_shell("sarissa create events events.parquet --rows-per-fragment 20000")
            run_shell("sarissa index events session --type bloom")


@pytest.mark.parametrize(
    "page", sorted({block.page for block in BLOCKS if runner(block) == "page"}), ids=lambda page: page.name
)
def test_a_page_runs_from_top_to_bottom(page, folder, request):
    prepare(page, request)
    names = {"__name__": "__main__"}
    for block in blocks(page):
        if runner(block) == "page":
            print("Running", block)
            if block.language == "python":
                output = run_python(block, names)
            else:
                output = (run_shell if block.language == "sh" else run_java)(block.code)
            assert block.output in (None, output), output


def test_the_pipeline_computes_only_what_changed_and_its_model_learns(folder, monkeypatch, capsys):
    # Once the tokenizer has used its threads, it would print a warning in every child that a later test forks.
    monkeypatch.setenv("TOKENIZERS_PARALLELISM", "false")
    monkeypatch.setattr(sys, "argv", ["pipeline.py", "corpus"])
    script = str(ROOT / "python/examples/pipeline.py")
    runpy.run_path(script, run_name="__main__")
    for arguments, refusal in [(["corpus"], "already has a table"), ([], "Usage")]:
        monkeypatch.setattr(sys, "argv", ["pipeline.py", *arguments])
        with pytest.raises(SystemExit, match=refusal):
            runpy.run_path(script, run_name="__main__")

    output = capsys.readouterr().out
    assert re.findall(r"Rows of (\w+) computed again: (\d+)", output) == [
        ("clean", "2"),
        ("tokens", "1"),
        ("token_count", "1"),
    ]
    first, last = map(float, re.search(r"In 20 steps, the loss went from (\S+) to (\S+)\.\n", output).groups())
    assert last < first - 0.3
    with package.connect("corpus") as connection:
        table = connection.table("pipeline")
        assert table.count("is_fresh(token_count) AND token_count = len(tokens)", version="train-1") == table.count()


def test_java_fragments_run(folder):
    fragments = [block for block in BLOCKS if runner(block) == "fragments"]
    assert all(block.output is None for block in fragments), "Only a whole program's output is compared."
    lance.write_dataset(DOCS, "corpus.lance", max_rows_per_file=1)

    def call(block):
        filled = str(block.page.name == "reading.md" or "lastWeek" in block.code).lower()
        return f'run("{block}", {filled}, new Example() {{ void example() throws Exception {{\n{block.code}}} }});\n'

    calls = "".join(map(call, fragments))
    source = Path(__file__).with_name("Example.java").read_text().replace("// FRAGMENTS", calls)
    assert run_java(source).split() == [str(block) for block in fragments]


def test_every_block_is_run_or_says_why_not():
    assert [str(block) for block in BLOCKS if runner(block) is None] == [], "Give each a language or a reason."
    assert [page.name for page in PAGES if re.search(r"```|~~~|<!-- not run", prose(page))] == []


@pytest.mark.parametrize("block", [b for b in BLOCKS if b.reason and b.language == "sh"], ids=str)
def test_a_script_that_is_not_run_parses_and_names_real_scripts(block):
    run(["sh", "-nc", block.code])
    assert [name for name in re.findall(r"\bscripts/[\w-]+", block.code) if not (ROOT / name).exists()] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    def leads_somewhere(link):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        return target.exists() and (not anchor or anchor in anchors(target))

    assert [link for link in links(page) if not link.startswith("https://") and not leads_somewhere(link)] == []


def test_the_readme_lists_every_page():
    assert {str(page.relative_to(ROOT)) for page in PAGES[1:]} <= set(links(PAGES[0]))
