"""Simulate how often intervals cover, tests err and plans come true. Prints Markdown tables.

python benchmarks/coverage.py [FAMILY ...] [--effort X]
"""

import argparse
import importlib
import pkgutil

import simulations

FAMILIES = [m.name for m in pkgutil.iter_modules(simulations.__path__) if m.name[0] != "_"]

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("families", nargs="*", help=f"any of {', '.join(FAMILIES)}; all by default")
    parser.add_argument("--effort", type=float, default=1, help="multiplies the number of runs")
    arguments = parser.parse_args()
    for family in arguments.families or FAMILIES:
        importlib.import_module(f"simulations.{family}").run(arguments.effort)
