import json
import shlex
import shutil

import pytest
from click.testing import CliRunner

from rocline.app.cli import main
from rocline.examples import EXAMPLES


class Shell:
    """Runs `rocline` on arguments written as in a shell."""

    def run(self, line, code=0, **options):
        result = CliRunner().invoke(main, shlex.split(line), catch_exceptions=False, **options)
        assert result.exit_code == code, result.output
        return result

    def text(self, line):
        return self.run(line).stdout

    def json(self, line, **options):
        return json.loads(self.run(f"{line} --json", **options).stdout, parse_constant=pytest.fail)

    def curve(self, line, **options):
        return self.json(line, **options)["curves"][0]

    def refusal(self, line, **options):
        result = self.run(line, 2, **options)
        assert not result.stdout
        return result.stderr


@pytest.fixture
def shell(tmp_path, monkeypatch):
    """In a folder that holds the example files."""
    monkeypatch.chdir(tmp_path)
    for example in EXAMPLES.values():
        shutil.copy(example.path, tmp_path)
    return Shell()
