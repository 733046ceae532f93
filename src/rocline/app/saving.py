"""The files that are made of a study. Every front end makes them here, so that they agree."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from rocline.app.declaring import file_format
from rocline.app.options import Outputs
from rocline.io.writing.files import PathName, check_outputs, write_bytes, writing

if TYPE_CHECKING:
    from rocline.app.large import Status
    from rocline.app.study import Study


def paths_of(outputs: Outputs) -> dict[str, str]:
    """The path of each file that is asked for, by its option."""
    given = outputs.given().items()
    return {name: path for name, path in given if outputs.options()[name].kind == "file"}


def require_writable(outputs: Outputs, inputs: Iterable[PathName | int]) -> None:
    """Refuse, before any work, a file that cannot be written or that would replace an input."""
    check_outputs(paths_of(outputs).values(), inputs)


def save(study: Study, outputs: Outputs, status: Status) -> None:
    """Write the files only once all are made, so that a late refusal leaves none behind."""
    paths, files = paths_of(outputs), {}
    table = paths.pop("table", None)
    for what, path in paths.items():
        status(f"Making the {what}", None)
        files[path] = file_bytes(study, what, file_format(path), outputs)
    if table is not None:  # written as it is made, since it can be as long as the data
        from rocline.io.writing.tables import write_table

        status("Making the table", None)
        with writing(table) as file:
            write_table(study.table_parts(outputs.table_of), file_format(table), file)
    for path, content in files.items():
        write_bytes(path, content)


def file_bytes(study: Study, what: str, ending: str, outputs: Outputs) -> bytes:
    """A "plot", "table" or "report". What makes each loads only when it is asked for."""
    if what == "plot":
        return study.figure(outputs).file_bytes(study.require_named(outputs), ending)
    if what == "table":
        from rocline.io.writing.tables import table_bytes

        return table_bytes(study.table_of(outputs.table_of), ending)
    from rocline.app.render.report import report_bytes, report_of

    return report_bytes(report_of(study, outputs), ending)
