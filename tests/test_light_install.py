"""What runs without the libraries that a small install lacks."""

import subprocess
import sys

BLOCKING = """
import sys

class Only:
    def find_spec(self, name, path=None, target=None):
        if {is_blocked}:
            raise ModuleNotFoundError(name, name=name)

sys.meta_path.insert(0, Only())
"""


def run(is_blocked, program):
    script = BLOCKING.format(is_blocked=is_blocked) + program
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert not done.returncode, done.stderr


def test_curves_and_auc_need_only_numpy():
    run(
        "name.partition('.')[0] not in {*sys.stdlib_module_names, 'numpy', 'rocline'}",
        """
import rocline
y, s = [0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8]
assert rocline.roc_auc(y, s) == rocline.roc(y, s).auc == 0.75
assert rocline.roc_curve(y, s)["tpr"][-1] == 1
assert rocline.roc(y, s).cutoff().sensitivity > 0
assert len(rocline.read({"y": y, "s": s})) == len(rocline.read(b"y,s\\n0,1\\n1,2\\n0,3\\n1,4"))
""",
    )


def test_long_tables_are_written_and_scanned_without_polars_or_pandas(tmp_path):
    run(
        "name.partition('.')[0] in ('polars', 'pandas')",
        f"""
import numpy as np, rocline
from rocline.io.writing.tables import table_bytes
rows = np.arange(150_000)
with open({str(tmp_path / "a.csv")!r}, "wb") as file:
    file.write(table_bytes(rocline.Table({{"y": rows // 75_000, "s": rows / 7}}), ".csv"))
assert rocline.scan(file.name, label="y", score="s").auc == 1
""",
    )
