"""Format 1 of the JSON may gain keys, but never loses one.

json_keys.json lists, for each command, the keys that the release of format 1 printed, with inner
keys in brackets. It is a record: never write it again from today's output.
"""

import json
import re
from pathlib import Path

import pytest

RECORDED = json.loads(Path(__file__).with_name("json_keys.json").read_text())
TABLES = {
    "grades.csv": "grade,bad,good\n1,2,40\n2,8,25\n3,20,9\n",
    "points.csv": "fpr,tpr\n0.1,0.5\n0.4,0.9\n",
    "labels.csv": "a,b,sa,sb\n1,0,.9,.2\n0,1,.3,.8\n1,1,.6,.4\n0,0,.7,.5\n1,0,.5,.1\n0,1,.1,.7\n",
    "wide.csv": "\n".join(
        [",".join(["y", *(f"m{column}" for column in range(60))])]
        + [
            ",".join(map(str, [row % 2, *((row * 7 + column**2) % 31 / 7 for column in range(60))]))
            for row in range(24)
        ]
    ),
}


def keys(value, path=""):
    if isinstance(value, list):
        return {key for item in value for key in keys(item, path)}
    if not isinstance(value, dict):
        return set()
    inner = (keys(item, f"{path}.{name}") | {f"{path}.{name}"} for name, item in value.items())
    return set().union(*inner)


def recorded_keys(text):
    paths, last = [""], ""
    for word in re.findall(r"[()]|[^() ]+", text):
        if word == "(":
            paths.append(last)
        elif word == ")":
            paths.pop()
        else:
            yield (last := f"{paths[-1]}.{word}")


@pytest.mark.parametrize("command", RECORDED)
def test_no_key_is_lost(shell, command):
    for name, text in TABLES.items():
        Path(name).write_text(text)
    Path("later.csv").write_text("".join(Path("loans.csv").read_text().splitlines(True)[:900]))
    assert set(recorded_keys(RECORDED[command])) - keys(shell.json(command)) == set()
