"""Every public name is documented in full, and every result that users can get is exported."""

import dataclasses
import doctest
import importlib
import inspect
import pkgutil
import pydoc
import re
import sys
from collections import Counter
from functools import cached_property
from pathlib import Path

import pytest

import rocline
from rocline import metrics
from rocline.results import Result

PUBLIC = {f"metrics.{name}": getattr(metrics, name) for name in metrics.__all__}
PUBLIC |= {name: getattr(rocline, name) for name in rocline.__all__}
CLASSES = {name: each for name, each in PUBLIC.items() if inspect.isclass(each)}
FUNCTIONS = {name: each for name, each in PUBLIC.items() if inspect.isfunction(each)}


def members(kind):
    """The public methods and properties of a class, as functions."""
    for name, member in inspect.getmembers_static(kind):
        if isinstance(member, property | cached_property):
            member = member.fget if isinstance(member, property) else member.func
        member = getattr(member, "__func__", member)
        is_ours = inspect.isfunction(member) and member.__module__.startswith("rocline")
        if is_ours and not name.startswith("_"):
            yield name, member


def arguments(function):
    """Its parameters. `**options` of a known type may be described as its keys."""
    parameters = inspect.signature(function).parameters
    last = list(parameters.values())[-1]
    yield sorted(parameters)
    if typed := re.fullmatch(r"Unpack\[(\w+)\]", last.annotation):
        keys = getattr(sys.modules[function.__module__], typed[1]).__optional_keys__
        yield sorted(parameters.keys() - {last.name} | keys)


def family(kind):
    return {kind}.union(*map(family, kind.__subclasses__()))


@pytest.mark.parametrize("function", FUNCTIONS.values(), ids=FUNCTIONS)
def test_a_function_is_documented_in_full(function):
    text = inspect.getdoc(function)
    sections = dict(re.findall(r"^(\w+):\n((?:(?:    .*)?\n)+)", text + "\n", re.MULTILINE))
    assert text.splitlines()[0].endswith(".")
    assert {"Args", "Returns", "Examples", "References"} <= sections.keys()
    entries = re.findall(r"^    ([\w*][\w*, ]*): \S", sections["Args"], re.MULTILINE)
    described = re.findall(r"\w+", " ".join(entries))
    assert sorted(described) in list(arguments(function))
    # pytest runs every such example, with --doctest-modules.
    assert any(each.want for each in doctest.DocTestParser().get_examples(sections["Examples"]))


@pytest.mark.parametrize("kind", CLASSES.values(), ids=CLASSES)
def test_a_class_says_what_it_and_its_members_are(kind):
    assert not kind.__doc__.startswith(f"{kind.__name__}(")  # what dataclasses make up
    assert not [name for name, _ in members(kind) if not inspect.getdoc(getattr(kind, name))]


def test_every_result_that_users_can_get_is_exported():
    types = {name: each.__annotations__["return"] for name, each in FUNCTIONS.items()}
    for owner, kind in CLASSES.items():
        types |= {f"{owner}.{name}": each.__annotations__["return"] for name, each in members(kind)}
        fields = dataclasses.fields(kind) if dataclasses.is_dataclass(kind) else ()
        types |= {f"{owner}.{each.name}": each.type for each in fields if each.name[0] != "_"}
    for module in pkgutil.walk_packages(rocline.__path__, "rocline."):
        if not module.name.endswith(("__main__", "torch", "spark")):
            importlib.import_module(module.name)  # so that `family` finds every result
    hidden = {each.__name__ for each in family(Result)} - CLASSES.keys()
    found = {name: hidden & set(re.findall(r"\w+", str(text))) for name, text in types.items()}
    assert not {name: kinds for name, kinds in found.items() if kinds}


def test_every_result_with_a_table_becomes_a_data_frame():
    tabular = [
        kind
        for kind in CLASSES.values()
        if hasattr(kind, "table") or "table" in getattr(kind, "__dataclass_fields__", ())
    ]
    assert rocline.Comparison in tabular
    assert not [kind for kind in tabular if not hasattr(kind, "to_pandas")]


def test_help_spells_out_the_options():
    signature = pydoc.plaintext.document(rocline.roc_auc).partition("The area")[0]
    assert "pos_label" in signature
    assert "**" not in signature


def test_no_class_name_means_two_things():
    sources = (path.read_text("utf-8") for path in Path(rocline.__file__).parent.rglob("*.py"))
    uses = Counter(name for text in sources for name in re.findall(r"(?m)^class ([A-Z]\w*)", text))
    assert not [name for name, count in uses.items() if count > 1]
