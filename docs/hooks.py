"""MkDocs hooks: fill the reference pages from the code, and take in the pages outside docs/."""

import inspect
import re
from pathlib import Path

import click
import griffe
from mkdocs.structure.files import File

import rocline
from rocline import metrics
from rocline.app.cli import main
from rocline.app.cli.options import Flag
from rocline.app.options import declared_as

PROJECT = Path(__file__).parents[1]
# Each page outside docs/, and its place on the site.
OUTSIDE = {
    "README.md": "index.md",
    "CHANGELOG.md": "CHANGELOG.md",
    "CONTRIBUTING.md": "CONTRIBUTING.md",
    "src/rocline/examples/CREDITS.md": "CREDITS.md",
}
# A study's other members serve its features.
OF_STUDY = "[curves, ranked, passed, notes, methods, table, table_of, to_pandas, plot, report]"


class FieldComments(griffe.Extension):
    """Describe a field by the comment at the end of its line."""

    def on_attribute_instance(self, *, attr, **_):
        comment = "".join(attr.lines[-1:]).partition("  # ")[2]
        if comment and not attr.docstring and not comment.startswith(("type:", "noqa")):
            attr.docstring = griffe.Docstring(comment, parent=attr)


def on_files(files, config):
    for path, place in OUTSIDE.items():
        text = re.sub(r'(\]\(|src=")docs/', r"\1", (PROJECT / path).read_text("utf-8"))
        files.append(File.generated(config, place, content=text))


def on_page_markdown(markdown, page, **_):
    up = "../" * page.file.src_uri.count("/")
    for path, place in OUTSIDE.items():
        markdown = re.sub(rf"\]\((\.\./)*{re.escape(path)}", f"]({up}{place}", markdown)
    # A reference page ends in a note for readers of the repository, which the reference replaces.
    if make := REFERENCES.get(page.file.src_uri):
        return markdown.partition("\n> ")[0] + "\n" + "\n\n".join(make())
    return markdown


def public(is_wanted):
    names = sorted(rocline.__all__, key=str.lower)
    for name in (name for name in names if is_wanted(getattr(rocline, name))):
        yield f"::: rocline.{name}" + f"\n    options: {{members: {OF_STUDY}}}" * (name == "Study")


def drop_ins():
    yield from (f"::: rocline.metrics.{name}" for name in metrics.__all__)
    yield "::: rocline.torch\n    options: {show_if_no_docstring: false, inherited_members: false}"


def commands():
    for name, command in main.commands.items():
        context = click.Context(command, info_name=f"rocline {name}")
        yield f"## rocline {name}"
        yield f"`rocline {name} {' '.join(command.collect_usage_pieces(context))}`"
        for paragraph in inspect.cleandoc(command.help).split("\n\n"):
            yield f"```sh{paragraph[1:]}\n```" if paragraph.startswith("\b") else prose(paragraph)
        tables = {}
        for flag in command.params:
            if record := flag.get_help_record(context):
                heading = getattr(flag, "heading", Flag.heading)
                rules = conditions(flag.name) if name == "analyze" else ""
                row = f'| <code style="white-space: nowrap">{record[0]}</code> '
                tables.setdefault(heading, []).append(f"{row}| {prose(record[1] + rules)} |")
        for heading, rows in tables.items():
            yield f"### {prose(heading)}" * (len(tables) > 1)
            yield "\n".join(["| Option | Meaning |", "|---|---|", *rows])


def conditions(name):
    """What an option needs, which the help leaves to the refusal."""
    needs = getattr(declared_as(name), "needs", ())
    return f" It needs {' or '.join(declared_as(each).flag for each in needs)}." * bool(needs)


def prose(text):
    return re.sub(r"--[a-z][\w-]*", r"`\g<0>`", re.sub(r"[*|<\[]", r"\\\g<0>", text))


REFERENCES = {
    "reference/commands.md": commands,
    "reference/functions.md": lambda: public(inspect.isfunction),
    "reference/classes.md": lambda: public(inspect.isclass),
    "reference/drop-ins.md": drop_ins,
}
