"""Answer the data view."""

from __future__ import annotations

from rocline.app.command import command_line
from rocline.app.large import is_too_large, memory_needed
from rocline.app.study import Study
from rocline.app.web import downloads
from rocline.app.web import uploads as limits
from rocline.app.web.blocks import Block
from rocline.app.web.choices import still_to_choose, to_request
from rocline.app.web.forms import Form
from rocline.app.web.open_study import OpenStudy
from rocline.app.web.overview import overview
from rocline.app.web.preview import preview
from rocline.app.web.uploads import TooLarge, Upload, Uploads
from rocline.examples import EXAMPLES
from rocline.io.reader import Source, open_source

_BYTES_PER_SHEET_CELL = 100  # an open workbook is held unpacked


class DataView:
    """Each method answers one kind of request about an upload."""

    def __init__(self, uploads: Uploads) -> None:
        self._uploads = uploads

    def example(self, form: Form) -> Block:
        path = EXAMPLES[form.choice("key", EXAMPLES)].path
        upload = self._uploads.admit(path.name, path.stat().st_size)
        upload.content = path.read_bytes()
        return {"upload": upload.token}

    def preview(self, form: Form) -> Block:
        upload = self._uploads.find(form.text("upload"))
        with upload.lock:
            return preview(self._source(upload, form.text("sheet") or None, None), upload.content)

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
        upload = self._uploads.find(form.text("upload"))
        with self._uploads.borrowing(upload, downloads.memory_needed(study.analysis, name)):
            return downloads.file_bytes(study.analysis_at(form), name)

    def _study(self, form: Form) -> OpenStudy:
        upload, asked = self._uploads.find(form.text("upload")), to_request(form.part("choices"))
        with upload.lock:
            if upload.study is None or upload.study.asked != asked:
                upload.study = None
                source = self._source(upload, asked.sheet, asked.decimal)
                # Twice over, since the results stay while figures and tables are made of them.
                self._uploads.charge(upload, "study", 2 * memory_needed(source, asked))
                if is_too_large(source, asked):
                    raise TooLarge("This computer has too little memory free for this table.")
                upload.study = OpenStudy(asked, Study(source, asked))
            return upload.study

    def _source(self, upload: Upload, sheet: str | None, decimal: str | None) -> Source:
        source = upload.source
        if source is None or sheet not in (None, source.sheet) or decimal != upload.decimal:
            upload.source = None
            source = open_source(
                upload.content,
                name=upload.name,
                sheet=sheet,
                decimal=decimal,
                most_bytes=limits.LARGEST_UPLOAD,
            )
            cells = source.estimated_rows * len(source.columns) * bool(source.sheet)
            self._uploads.charge(upload, "source", cells * _BYTES_PER_SHEET_CELL)
            upload.source, upload.decimal = source, decimal
        return source
