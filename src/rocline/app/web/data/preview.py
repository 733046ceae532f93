"""Show the start of a table, and suggest a part for each column."""

from __future__ import annotations

from collections.abc import Sequence

from rocline.app.columns import suggest
from rocline.app.web.blocks import Block
from rocline.app.web.data.choices import as_controls
from rocline.app.web.points.pasted import lists_in
from rocline.errors import InputError
from rocline.examples import EXAMPLES
from rocline.inputs.labels import infer_positive
from rocline.inputs.notation import written
from rocline.io.grid import SAMPLE_ROWS
from rocline.io.layout.choice import choose_layout
from rocline.io.layout.summaries import ColumnSummary, describe_columns
from rocline.io.reader import Source
from rocline.phrasing import counted

MOST_COLUMNS = 2_000
_ROWS_SHOWN = 4
_LONGEST_CELL = 60


def preview(source: Source, content: bytes) -> Block:
    """Columns, first rows and suggested choices; or the two lists, for a table of points."""
    if len(source.columns) > MOST_COLUMNS:
        raise InputError(
            f"The table has {len(source.columns):,} columns, and the calculator shows up to "
            f"{MOST_COLUMNS:,}. Keep the ones that you need, or use “rocline analyze”."
        )
    columns = describe_columns(source)
    request, shape = suggest(source)
    sheets = {"sheets": source.sheets, "sheet": source.sheet}
    if shape == "points":
        return {"points": lists_in(source, choose_layout(source)), **sheets}
    suggested = request.typed()
    if request.scores == (request.positive_scores,):
        del suggested["scores"]  # it would stay behind when another column is chosen
    for example in EXAMPLES.values():
        if len(content) == example.path.stat().st_size and content == example.path.read_bytes():
            suggested = dict(example.options)
    rows, sample = source.estimated_rows, source.preview(SAMPLE_ROWS)
    size = (
        counted(rows, "row") if source.previews_all else f"about {int(float(f'{rows:.2g}')):,} rows"
    )
    return {
        **sheets,
        "size": f"{size}, {counted(len(columns), 'column')}",
        "columns": [
            _column(*each) for each in zip(columns, zip(*sample, strict=True), strict=True)
        ],
        "rows": [[cell[:_LONGEST_CELL] for cell in row] for row in sample[:_ROWS_SHOWN]],
        "suggested": as_controls(suggested),
    }


def _column(column: ColumnSummary, cells: Sequence[str]) -> Block:
    positive = infer_positive(column.levels)
    return {
        "name": column.name,
        "numeric": column.kind == "number",
        "has_words": column.kind == "text" or not all(map(written, column.levels)),
        "classes": column.levels,
        "as_in_rows": [each for each in dict.fromkeys(cells) if each in column.levels],
        "positive": None if positive is None else column.levels[positive],
        "can_score": column.kind == "number" or len(column.levels) > 1,
        "can_group": column.kind != "empty" and not column.is_identifier,
    }
