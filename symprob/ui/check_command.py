"""`symprob check`: homework, from one file to a whole class."""

from __future__ import annotations

import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, TextIO, cast

import click

from symprob import limits
from symprob.errors import FileError, LimitExceeded, SymprobError
from symprob.grading.marking import Problem, failed, mark
from symprob.grading.pool import cores, in_parallel
from symprob.grading.roster import Submission, is_readable, submissions
from symprob.grading.targets import questions, target
from symprob.options import Options
from symprob.results import Answer, Notice
from symprob.syntax.statements import Malformed
from symprob.ui import flags
from symprob.ui.blocks import Display
from symprob.ui.console import Console
from symprob.ui.render import width
from symprob.ui.reports.gradescope import GradescopeReport
from symprob.ui.reports.page import HtmlReport
from symprob.ui.reports.sheets import Forms, Sheet, sheet
from symprob.ui.reports.spreadsheet import CsvReport
from symprob.ui.reports.summary import Report, Summary
from symprob.ui.reports.terminal import JsonReport, TerminalReport

SUBMISSION_SECONDS = 60.0
_GRACE_SECONDS = 5.0  # for a search to notice that its budget is spent, before it is killed
_NAME_COLUMNS = 40


@dataclass
class _Marker:
    """Turns a submission into its sheet. A process that is not forked loads the problem anew."""

    models: tuple[str, ...]
    options: Options
    forms: Forms
    seconds: float

    @cached_property
    def problem(self) -> Problem:
        console = Console("json" if self.forms.json else "text", Display(lines=True))
        session = flags.session_with(self.models, self.options, console)
        targets = []
        for question in questions(self.models):
            if isinstance(question, Malformed):
                console.show(Answer(question, question.error))
                raise click.exceptions.Exit(2)
            if aim := target(question, session.premises):
                targets.append(aim)
            else:
                console.show(Answer(question, Notice("This question must be marked by hand.")))
        return Problem(session, bool(self.models), tuple(targets), not self.forms.display.answers)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "problem"}

    def __call__(self, submission: Submission) -> Sheet:
        try:
            with limits.budget(self.seconds):
                marked = mark(submission, self.problem)
            return sheet(submission.name, marked, self.forms)
        except SymprobError as error:
            return self._failed(submission, error)
        except Exception as fault:  # a fault of ours must not cost the rest of the class
            message = f"This could not be checked, through a fault in symprob: {fault!r}."
            return self._failed(submission, FileError(message))

    def lost(self, submission: Submission, overran: bool) -> Sheet:
        if not overran:
            return self._failed(submission, LimitExceeded("Checking this ended in a crash."))
        message = f"This was not checked within {self.seconds:g} seconds."
        return self._failed(submission, LimitExceeded(message, hint="Raise --time-limit."))

    def _failed(self, submission: Submission, error: SymprobError) -> Sheet:
        return sheet(submission.name, failed(submission.name, error, self.problem), self.forms)


def _report_option(name: str, what: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    help_text = f"Write {what} to FILE, or with no FILE to standard output."
    return click.option(name, is_flag=False, flag_value="-", metavar="[FILE]", help=help_text)


@click.command(short_help="Check homework: one file, or a whole class.")
@click.argument("paths", nargs=-1, required=True, metavar="FILE...")
@flags.models
@click.option("--hints", is_flag=True, help="Show where each error is, but not the answer.")
@click.option("--details", is_flag=True, help="Show every step of every submission in a class.")
@click.option("--strict", is_flag=True, help="Allow no premise that the work does not state.")
@flags.as_json
@_report_option("--csv", "a row for each submission")
@_report_option("--html", "one self-contained page")
@_report_option("--gradescope", "one student's results.json")
@flags.whole
@flags.judging
@click.option(
    "--time-limit",
    type=click.FloatRange(0, 86_400, min_open=True),
    default=SUBMISSION_SECONDS,
    metavar="SECONDS",
    show_default=True,
    help="The time allowed for each submission.",
)
@click.option("--jobs", type=click.IntRange(1), metavar="N", help="Use N cores, not all of them.")
def check(
    paths: tuple[str, ...],
    models: tuple[str, ...],
    options: Options,
    hints: bool,
    details: bool,
    strict: bool,
    as_json: bool,
    whole: bool,
    time_limit: float,
    jobs: int | None,
    **outputs: str | None,
) -> None:
    """Check the calculations in .tex, .md, .ipynb, .txt and .prob files, or folders of them.

    In a folder, each file or subfolder is one student's submission. With -m, only the problem
    supplies premises, and its questions are what each student is marked on.

    \b
    Examples:
      symprob check homework.tex
      symprob check homework.md -m problem.prob --hints
      symprob check submissions/ -m problem.prob --csv marks.csv --html report.html
    """
    files = {kind: path for kind, path in outputs.items() if path}
    printed = [*files.values()].count("-") + as_json
    _refuse_clashes(files, printed)
    roster = submissions(paths, ignored=(*models, *files.values()))
    if "gradescope" in files and len(roster) > 1:
        roster = [Submission(paths[0], tuple(file for each in roster for file in each.files))]
    several = len(roster) > 1
    detailed = not printed and (details or not several)
    display = Display(answers=not hints, whole=whole, lines=True)
    forms = Forms(display, detailed or "gradescope" in files, as_json, "html" in files)
    marker = _Marker(models, replace(options, strict=strict), forms, time_limit)
    summary = Summary(marker.problem.targets)
    with ExitStack() as stack:
        reports = list(_file_reports(files, summary, several, stack))
        if as_json:
            reports.append(JsonReport(summary.targets))
        elif not printed:
            columns = min(_NAME_COLUMNS, max(width(each.name) for each in roster))
            reports.append(TerminalReport(summary.targets, detailed, columns, several))
        patience = time_limit + _GRACE_SECONDS
        sheets = in_parallel(marker, roster, patience, marker.lost, jobs or cores())
        for each in _with_progress(stack.enter_context(closing(sheets)), len(roster)):
            summary.add(each)
            for report in reports:
                report.add(each)
        for report in reports:
            report.finish(summary)
    sys.exit(summary.status)


def _refuse_clashes(files: dict[str, str], printed: int) -> None:
    if printed > 1:
        raise click.UsageError("Only one report can go to standard output: name a FILE.")
    for kind, path in files.items():
        if is_readable(path) or Path(path).is_dir():
            raise click.UsageError(f"--{kind} would write over {path}. Name the report's file.")


def _file_reports(
    files: dict[str, str], summary: Summary, several: bool, stack: ExitStack
) -> Iterator[Report]:
    for kind, path in files.items():
        try:
            # Excel reads a CSV file as UTF-8 only if it starts with a byte-order mark.
            encoding = "utf-8-sig" if kind == "csv" and path != "-" else "utf-8"
            file = cast(TextIO, stack.enter_context(click.open_file(path, "w", encoding)))
        except OSError as error:
            raise click.UsageError(f"{path} cannot be written: {error.strerror}.") from None
        if kind == "html":
            spool = tempfile.TemporaryFile("w+", encoding="utf-8")  # noqa: SIM115
            yield HtmlReport(file, stack.enter_context(spool), summary.targets, several)
        else:
            yield (CsvReport if kind == "csv" else GradescopeReport)(file, summary.targets)


def _with_progress(sheets: Iterator[Sheet], count: int) -> Iterator[Sheet]:
    if count == 1 or not sys.stderr.isatty():
        yield from sheets
        return
    erase = "\r\033[K"
    with click.progressbar(length=count, label="Checking", show_pos=True, file=sys.stderr) as bar:
        for each in sheets:
            click.echo(erase, nl=False, err=True)  # so that a report's line can take its place
            yield each
            bar.update(1)
        click.echo(erase, nl=False, err=True)
