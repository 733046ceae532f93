"""The command line. Commands import what they compute with only when run, so help is instant."""

from __future__ import annotations

import atexit
import gc
import io
import os
import sys
from typing import Any

import click

from rocline.app.cli.analyze import analyze
from rocline.app.cli.example import example
from rocline.app.cli.points import points
from rocline.app.cli.power import power
from rocline.app.cli.serve import serve
from rocline.app.command import spell_option
from rocline.errors import InputError
from rocline.version import __version__

_INTERRUPTED = 130
_NO_MEMORY = "There is not enough memory. Use fewer columns, or read in pieces with --memory 1GB."


class _Refusal(click.ClickException):
    exit_code = 2


class _Commands(click.Group):
    def __call__(self, *args: Any, **options: Any) -> Any:
        # Searching every imported object for garbage on the way out is a sixth of a short run.
        atexit.register(gc.freeze)
        # On Windows, click would turn even a quoted label such as "*" into the names of files.
        return super().__call__(*args, windows_expand_args=False, **options)

    def invoke(self, ctx: click.Context) -> Any:
        # A label that the terminal cannot show must not cost the user the result.
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")
        # Figures go to files, and a notebook's shell names a backend that is not installed here.
        os.environ.pop("MPLBACKEND", None)
        try:
            return super().invoke(ctx)
        except InputError as error:
            raise _Refusal(error.spelled(spell_option)) from None
        except KeyboardInterrupt:
            click.echo("\nStopped.", err=True)
            ctx.exit(_INTERRUPTED)
        except MemoryError:
            raise click.ClickException(_NO_MEMORY) from None
        except BrokenPipeError:
            raise  # click ends quietly
        except OSError as error:
            raise click.ClickException(str(error)) from None


@click.group(
    cls=_Commands,
    commands=[analyze, points, power, serve, example],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(__version__, prog_name="rocline")
def main() -> None:
    """Exact ROC curves and AUC, with honest uncertainty.

    \b
    rocline analyze study.xlsx --label outcome --score marker --plot roc.png
    rocline points --fpr "0.05 0.12 0.25" --tpr "0.45 0.72 0.88"
    rocline serve
    """
