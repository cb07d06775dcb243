"""The manual's examples and the notebooks run, each in a new process and an empty folder."""

import os
import re
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

ROOT = Path(__file__).resolve().parents[1]
EXAMPLE = re.compile(r"^```python\n(.*?)^```$", re.MULTILINE | re.DOTALL)
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
NOTEBOOKS = sorted(ROOT.glob("notebooks/*.ipynb"))
# Only a run that hangs takes this many seconds.
TIMEOUT = 900


def script_of(page):
    """The page's examples on their own line numbers, so that a traceback points to them."""
    text, script = page.read_text(encoding="utf-8"), ""
    for example in EXAMPLE.finditer(text):
        script += "\n" * (text.count("\n", 0, example.start(1)) - script.count("\n")) + example[1]
    return script


@pytest.fixture
def environment(tmp_path_factory):
    """Settings under which all the runs share one compilation cache."""
    base = tmp_path_factory.getbasetemp()
    base = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base
    defaults = {
        "JAX_COMPILATION_CACHE_DIR": str(base / "compiled"),
        "JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS": "0",
    }
    paths = os.pathsep.join(filter(None, [str(ROOT), os.environ.get("PYTHONPATH")]))
    return defaults | dict(os.environ) | {"PYTHONPATH": paths}


@pytest.mark.parametrize("page", list(filter(script_of, PAGES)), ids=lambda page: page.name)
def test_examples_run(page, tmp_path, environment):
    run = subprocess.run(
        [sys.executable, "-X", "utf8", "-"],
        input=script_of(page),
        cwd=tmp_path,
        env=environment | {"MPLBACKEND": "agg"},
        capture_output=True,
        encoding="utf-8",
        timeout=TIMEOUT,
    )
    assert run.returncode == 0, run.stderr.replace("<stdin>", page.name)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    targets = re.findall(r"\]\((?!\w+:)([^)#\s]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_notebook_runs_and_was_saved_with_its_pictures(path, tmp_path, environment):
    def pictures(notebook):
        outputs = (output for cell in notebook.cells for output in cell.get("outputs", []))
        return sum("image/png" in output.get("data", {}) for output in outputs)

    notebook = nbformat.read(path, as_version=4)
    saved = pictures(notebook)
    environment.pop("MPLBACKEND", None)
    client = NotebookClient(notebook, timeout=TIMEOUT, startup_timeout=TIMEOUT)
    client.execute(cwd=str(tmp_path), env=environment)
    assert pictures(notebook) == saved
