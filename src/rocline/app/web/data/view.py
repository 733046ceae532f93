"""Answer the data view. The screen, the command and every download come from one study."""

from __future__ import annotations

import dataclasses
from typing import Any

from rocline.app.analyze import second_source
from rocline.app.command import command_line
from rocline.app.large import is_too_large, memory_needed
from rocline.app.options import Outputs, Request
from rocline.app.study import Study
from rocline.app.web.blocks import Block, section_table
from rocline.app.web.data import files
from rocline.app.web.data.choices import chosen, requested, still_to_choose, unneeded, with_rules
from rocline.app.web.data.explorer import Explorer
from rocline.app.web.data.preview import preview
from rocline.app.web.forms import FieldError, Form, Remedy, in_page_words
from rocline.app.web.uploads import LARGEST_UPLOAD, TooLarge, require_room
from rocline.errors import InputError
from rocline.io.reader import Source, open_source

_MOST_ROWS = 1_000  # of one table on the page
_RESET = Remedy("Reset the thresholds and prevalence", {"cutoffs": []})


class DataView:
    """One page's table, in a worker of its own. Most public methods answer a kind of request."""

    def __init__(self, name: str, content: bytes, most_bytes: int) -> None:
        self._name, self._content, self._most_bytes = name, content, most_bytes
        self._second: tuple[str, bytes] | None = None
        self._opened: tuple[dict[str, Any], Source] | None = None
        # The study of the choices alone, and then that with the explorer's rules too.
        self._plain: tuple[Request, Study] | None = None
        self._ruled: tuple[Request, Study] | None = None
        self._explorers: dict[str, Explorer] = {}

    def add_second(self, name: str, content: bytes) -> None:
        """Take the table on which cutoffs are checked."""
        self._second, self._plain = (name, content), None

    def preview(self, form: Form) -> Block:
        return preview(self._source(chosen(Request, form.part("choices"))), self._content)

    def analysis(self, form: Form) -> Block:
        asked = requested(form.part("choices"))
        if prompt := still_to_choose(asked, form):
            return {"prompt": prompt, "unneeded": unneeded(asked)}
        study = self._study(form)
        study.require_named(chosen(Outputs, form.part("choices")))
        return {
            "unneeded": unneeded(asked),
            "answers": study.answers(),
            "headlines": [headline._asdict() for headline in study.headlines()],
            "account": " ".join(f"{term}: {fact}." for term, fact in study.facts()),
            "notes": list(map(in_page_words, study.notes)),
            "sections": [section_table(section, _MOST_ROWS) for section in study.results()],
            "figures": files.figure_offers(study),
            "downloads": files.offers(study),
            "curves": list(_explorable(study)),
            "command": command_line(study.request, self._name),
        }

    def threshold(self, form: Form) -> Block:
        study = self._plain_study(form)
        name = form.choice("curve", _explorable(study))
        explorer, charts, prevalence = self._explorer(name), form.texts("charts"), form.prevalence()
        return {
            "point": explorer.point(form.part("rules").part(name), prevalence),
            "curve": "curve" in charts and explorer.curve(),
            "precision": "precision" in charts and explorer.precision(prevalence),
            "command": command_line(self._request(form), self._name),
        }

    def download(self, form: Form) -> bytes:
        study, name = self._study(form), form.text("file")
        require_room(files.memory_needed(study, name), self._most_bytes)
        return files.file_bytes(study, name, chosen(Outputs, form.part("choices")))

    def _study(self, form: Form) -> Study:
        plain = self._plain_study(form)
        try:
            return self._ruled_study(plain, self._request(form))
        except InputError as error:  # the choices alone were in order, so the explorer is at fault
            raise FieldError.at("cutoffs", error.marked, _RESET) from None

    def _ruled_study(self, plain: Study, request: Request) -> Study:
        if request == plain.request:
            return plain
        if self._ruled is None or self._ruled[0] != request:
            self._ruled = None
            self._ruled = request, Study(plain.source, request, second=plain.second, earlier=plain)
        return self._ruled[1]

    def _request(self, form: Form) -> Request:
        study, set_by = self._plain_study(form), form.part("rules")
        rules = {
            score: rule
            for name, score in _explorable(study).items()
            if set_by.part(name).text("rule")
            if (rule := self._explorer(name).rule(set_by.part(name)))
        }
        prevalence = form.prevalence() if _explorable(study) else study.request.prevalence
        return dataclasses.replace(with_rules(study.request, rules), prevalence=prevalence)

    def _plain_study(self, form: Form) -> Study:
        asked = requested(form.part("choices"))
        if self._plain is None or self._plain[0] != asked:
            self._plain, self._ruled, self._explorers = None, None, {}
            source, request, second = self._source(asked), asked, None
            name, other = self._second or (None, None)
            if other is not None or asked.apply_sheet is not None:
                limits = {"name": name, "most_bytes": LARGEST_UPLOAD}
                second = second_source(source, self._content, other, asked, **limits)
                request = dataclasses.replace(asked, apply_to=name)
            for table in filter(None, (source, second)):
                # Twice over, since the results stay while figures and tables are made of them.
                require_room(2 * memory_needed(table, asked), self._most_bytes)
                if is_too_large(table, asked):
                    raise TooLarge("This computer has too little memory free for this table.")
            self._plain = asked, Study(source, request, second=second)
        return self._plain[1]

    def _explorer(self, name: str) -> Explorer:
        assert self._plain is not None
        if name not in self._explorers:
            self._explorers[name] = Explorer(self._plain[1], name)
        return self._explorers[name]

    def _source(self, request: Request) -> Source:
        reading = request.reading()
        if self._opened is None or self._opened[0] != reading:
            self._opened = None
            limits: Any = {"name": self._name, "most_bytes": LARGEST_UPLOAD}
            self._opened = reading, open_source(self._content, **reading, **limits)
        return self._opened[1]


def _explorable(study: Study) -> dict[str, str]:
    """The column of each curve. There are none where only the best of very many are described."""
    scores = study.request.scores
    return dict(zip(study.curves, scores, strict=True)) if len(study.curves) == len(scores) else {}
