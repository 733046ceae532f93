"""Answer the data view."""

from __future__ import annotations

from rocline.app.command import command_line
from rocline.app.large import is_too_large, memory_needed
from rocline.app.study import Study
from rocline.app.web import downloads
from rocline.app.web.blocks import Block
from rocline.app.web.choices import still_to_choose, to_request
from rocline.app.web.forms import Form
from rocline.app.web.open_study import OpenStudy
from rocline.app.web.overview import overview
from rocline.app.web.preview import preview
from rocline.app.web.uploads import LARGEST_UPLOAD, TooLarge, require_room
from rocline.io.reader import Source, open_source


class DataView:
    """One page's table, in a worker of its own. Each public method answers one kind of request."""

    def __init__(self, name: str, content: bytes, most_bytes: int) -> None:
        self._name, self._content, self._most_bytes = name, content, most_bytes
        self._opened: Source | None = None
        self._decimal: str | None = None  # the mark that it was opened with
        self._latest: OpenStudy | None = None

    def preview(self, form: Form) -> Block:
        return preview(self._source(form.text("sheet") or None, None), self._content)

    def analysis(self, form: Form) -> Block:
        if prompt := still_to_choose(form.part("choices")):
            return {"prompt": prompt}
        study = self._study(form)
        analysis = study.analysis
        return overview(analysis) | {
            "curves": study.curve_names,
            "downloads": downloads.offers(analysis),
            "command": command_line(analysis.request, analysis.source.name),
        }

    def threshold(self, form: Form) -> Block:
        study, controls, colour = self._study(form), form.part("cutoff"), form.whole("curve")
        explorer, charts = study.explorer(form), form.texts("charts")
        return {
            "point": explorer.point(controls),
            "curve": "curve" in charts and explorer.curve(colour),
            "precision": "precision" in charts
            and explorer.precision(colour, controls.prevalence()),
            "command": command_line(study.request_at(form), study.analysis.source.name),
        }

    def download(self, form: Form) -> bytes:
        study = self._study(form)
        name = form.choice("file", downloads.file_names(study.analysis))
        require_room(downloads.memory_needed(study.analysis, name), self._most_bytes)
        return downloads.file_bytes(study.analysis_at(form), name)

    def _study(self, form: Form) -> OpenStudy:
        asked = to_request(form.part("choices"))
        if self._latest is None or self._latest.asked != asked:
            self._latest = None
            source = self._source(asked.sheet, asked.decimal)
            # Twice over, since the results stay while figures and tables are made of them.
            require_room(2 * memory_needed(source, asked), self._most_bytes)
            if is_too_large(source, asked):
                raise TooLarge("This computer has too little memory free for this table.")
            self._latest = OpenStudy(asked, Study(source, asked))
        return self._latest

    def _source(self, sheet: str | None, decimal: str | None) -> Source:
        source = self._opened
        if source is None or sheet not in (None, source.sheet) or decimal != self._decimal:
            self._opened = None
            source = open_source(
                self._content,
                name=self._name,
                sheet=sheet,
                decimal=decimal,
                most_bytes=LARGEST_UPLOAD,
            )
            self._opened, self._decimal = source, decimal
        return source
