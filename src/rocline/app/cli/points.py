"""`rocline points`"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from rocline.app.cli.options import (
    JSON,
    Flag,
    SectionedCommand,
    announce,
    flags_of,
    print_json,
    under,
)
from rocline.app.declaring import file_format
from rocline.app.options import Outputs
from rocline.errors import InputError, option

if TYPE_CHECKING:
    from rocline.app.published.analysis import PointsAnalysis

_OF_FIGURES = ("plot", "log_fpr", "title", "size")
_FLAGS = [
    *under(
        "A curve; repeat these to compare several",
        Flag("--fpr LIST", "False positive rates.", multiple=True),
        Flag("--specificity LIST", "Specificities, in place of --fpr.", multiple=True),
        Flag("--tpr LIST", "True positive rates (sensitivities).", multiple=True, required=True),
        Flag("--cutoffs LIST", "The cutoff of each point, to name it by.", multiple=True),
        Flag("--n-pos N", "The number of positives, for intervals and tests.", multiple=True),
        Flag("--n-neg N", "The number of negatives.", multiple=True),
        Flag("--name TEXT", "The curve's name.", multiple=True),
    ),
    *under(
        "All curves",
        Flag("--percent", "The rates run from 0 to 100."),
        Flag("--prevalence RATE", "The share of positives, for PPV and NPV."),
        Flag("--level RATE", "The confidence level; 95% by default."),
    ),
    *under(
        "A target point, to be judged against the curve",
        Flag("--target-fpr RATE", "Its false positive rate."),
        Flag("--target-specificity RATE", "Its specificity, in place of --target-fpr."),
        Flag("--target-tpr RATE", "Its true positive rate."),
    ),
    *under(
        "Output",
        Flag("--working", "Print each trapezoid and formula too."),
        JSON,
        Flag("--report FILE", "Save a report: .html or .docx."),
        Flag("--table FILE", "Save the numbers with the working: .csv, .tsv or .xlsx."),
        *(flag for flag in flags_of(Outputs) if flag.name in _OF_FIGURES),
        Flag(
            "--kind KIND",
            "The figure: roc, det or, with --prevalence, pr or gains.",
            type=click.Choice(["roc", "pr", "det", "gains"], case_sensitive=False),
        ),
    ),
]


@click.command(cls=SectionedCommand, params=_FLAGS)
def points(as_json: bool, **typed: Any) -> None:
    """Analyse a published curve from its points, or compare several.

    A LIST is set off by commas, semicolons, spaces or line breaks, with rates like 0.12 or 12%.
    The points are sorted, and missing corners are added.

    \b
    rocline points --fpr 0.05,0.12,0.25 --tpr 0.45,0.72,0.88 --plot roc.png
    rocline points --specificity "95% 75%" --tpr "45% 88%" --n-pos 60 --n-neg 140
    """
    from rocline.app import saving
    from rocline.app.published.files import file_bytes
    from rocline.io.writing.files import write_bytes

    outputs = Outputs.of(**{name: typed.get(name) for name in Outputs.options()})
    outputs.refuse_clashes()
    if as_json and typed["working"]:
        raise InputError(
            f"{option('working')} is not part of JSON. Save it with {option('table')}."
        )
    saving.require_writable(outputs, ())
    analysis, paths = _analysis(typed), saving.paths_of(outputs).values()
    # All are made before any is written, so that a late refusal leaves none behind.
    files = {path: file_bytes(analysis, file_format(path), outputs) for path in paths}
    for path, content in files.items():
        write_bytes(path, content)
    if as_json:
        print_json(analysis.to_dict())
    else:
        click.echo(repr(analysis))
    announce(files)


def _analysis(typed: dict[str, Any]) -> PointsAnalysis:
    from rocline.app.published.analysis import PointsAnalysis, distinct_names
    from rocline.app.published.curve import Settings, to_published
    from rocline.inputs.points import one_rate, to_points, typed_cases
    from rocline.phrasing import counted

    if bool(typed["fpr"]) == bool(typed["specificity"]):
        raise InputError(f"Give either {option('fpr')} or {option('specificity')}.")
    count = len(typed["tpr"])

    def each(name: str) -> tuple[str, ...]:
        if len(typed[name]) not in (0, count):
            raise InputError(
                f"{option(name)} is given {counted(len(typed[name]), 'time')} and {option('tpr')} "
                f"{counted(count, 'time')}. Give it once for each curve."
            )
        return tuple(typed[name]) or ("",) * count

    if typed["level"] and not typed["n_pos"]:
        raise InputError(f"{option('level')} needs {option('n_pos')} and {option('n_neg')}.")
    rates = {n: one_rate(typed[n], option(n)) for n in ("prevalence", "level") if typed[n]}
    settings, curves = Settings(_target(typed), **rates), []
    across = each("fpr" if typed["fpr"] else "specificity")
    reading = {"percent": typed["percent"], "specificity": not typed["fpr"]}
    cutoffs, n_pos, n_neg = map(each, ("cutoffs", "n_pos", "n_neg"))
    for place, name in enumerate(distinct_names(each("name"))):
        try:
            curve = to_published(
                to_points(across[place], typed["tpr"][place], **reading),
                settings,
                name=name,
                cutoffs=cutoffs[place],
                n_pos=typed_cases(n_pos[place], option("n_pos")),
                n_neg=typed_cases(n_neg[place], option("n_neg")),
                colour=place,
            )
        except InputError as error:
            raise (error.within(name) if count > 1 else error) from None
        curves.append(curve)
    return PointsAnalysis(curves, curves[0], typed["working"])


def _target(typed: dict[str, Any]) -> tuple[float, float] | None:
    from rocline.inputs.points import one_rate

    fpr, specificity, tpr = (typed[f"target_{name}"] for name in ("fpr", "specificity", "tpr"))
    if fpr is specificity is tpr is None:
        return None
    if tpr is None or (fpr is None) == (specificity is None):
        raise InputError(
            f"A target needs {option('target_tpr')}, and either {option('target_fpr')} or "
            f"{option('target_specificity')}."
        )
    name, across = ("Target specificity", specificity) if fpr is None else ("Target FPR", fpr)
    return (
        one_rate(across, name, percent=typed["percent"], flip=fpr is None),
        one_rate(tpr, "Target TPR", percent=typed["percent"]),
    )
