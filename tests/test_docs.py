"""The examples in the docs run, and their links lead somewhere."""

import re
import shlex
from importlib.util import find_spec

import numpy as np
import pytest
from click.testing import CliRunner
from matplotlib import pyplot

from rocline.app.cli import main

from support import PROJECT, require

PAGES = sorted([*PROJECT.glob("*.md"), *PROJECT.glob("docs/**/*.md")])
BLOCK = re.compile(r"^```(python|sh)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def run_blocks(page):
    names = {}
    for language, code in BLOCK.findall(page.read_text("utf-8")):
        if language == "python":
            exec(compile(code, page.name, "exec"), names)
            continue
        for line in code.replace("\\\n", "").splitlines():
            if line.startswith("rocline ") and not line.startswith("rocline serve"):
                result = CliRunner().invoke(main, shlex.split(line, comments=True)[1:])
                assert result.exit_code == 0, f"{line}\n{result.output}"
    pyplot.close("all")
    return names


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_and_links(page, tmp_path, monkeypatch):
    if "import torch" in page.read_text("utf-8"):
        require(find_spec("torchmetrics"), "install the test-ml extra")
    monkeypatch.chdir(tmp_path)
    run_blocks(page)
    for link in re.findall(r"\]\(([^)#]+)", page.read_text("utf-8")):
        assert (page.parent / link).exists(), link


def test_the_migration_tables():
    page = PROJECT / "docs" / "migrating.md"
    names = run_blocks(page)
    rows = re.findall(r"^\| `(.+)` \| `(.+)` \|$", page.read_text("utf-8"), re.MULTILINE)
    assert len(rows) > 20
    for theirs, ours in rows:
        found = eval(ours, names)
        if theirs.startswith("metrics."):
            np.testing.assert_allclose(found, eval(theirs, names), rtol=0, atol=1e-12, err_msg=ours)
        else:
            assert "nan" not in repr(found).split(), ours


def test_ci_runs_the_readmes_test_command():
    command = (PROJECT / ".ci" / "run").read_text().splitlines()[-1]
    assert command in (PROJECT / "README.md").read_text("utf-8").splitlines()
