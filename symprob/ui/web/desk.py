"""What the page shows for a problem and a piece of work."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from symprob import limits
from symprob.errors import NotationError, OutOfTime, SymprobError
from symprob.homework.submission import check_document
from symprob.premises.declaring.files import Access
from symprob.premises.resolving.usage import as_premise, noting_usage
from symprob.premises.store import Premises
from symprob.results import PROVED, Answer, Check, Notice, exit_status
from symprob.session import Session
from symprob.syntax import statements as s
from symprob.ui.blocks import Display, Tone
from symprob.ui.html import to_html
from symprob.ui.overview import roll_call
from symprob.ui.typed import read_typed, read_work

SECONDS = 5.0  # for each pane
DISPLAY = Display(lines=True, on_request="“Every digit”")

_NO_FILES = Access(allowed=False)


class Shown(NamedTuple):
    answer: Answer
    html: str


class Status(NamedTuple):
    status: str
    tone: Tone = "aside"


class _Problem(NamedTuple):
    key: tuple[str, Display]
    premises: Premises
    shown: list[Shown]


@dataclass
class Desk:
    """`model` comes from the command line. The last problem is kept, since most edits spare it."""

    model: Premises = field(default_factory=Premises)
    _last: _Problem | None = None

    def look(self, problem: str, work: str, display: Display = DISPLAY) -> dict[str, Any]:
        """The cards under each pane, and the line of status."""
        _, premises, given = self._problem(problem, display)
        if any(map(_spoils_problem, given)):
            done, status = [], Status("! Mend the problem first: it has an error.", "doubt")
        else:
            done = _shown(_checked(work, premises), display)
            status = _status([each.answer for each in done]) if work.strip() else Status("")
        return {
            "model": roll_call(premises) if premises.statements else "",
            "problem": list(map(_card, given)),
            "work": list(map(_card, done)),
            **status._asdict(),
        }

    def _problem(self, text: str, display: Display) -> _Problem:
        if self._last is None or self._last.key != (text, display):
            session = Session(self.model, access=_NO_FILES)
            shown = _shown(_run(text, session), display)
            self._last = _Problem((text, display), session.premises, shown)
        return self._last


# These two are generators, so that even reading the text falls within the budget of `_shown`.


def _run(problem: str, session: Session) -> Iterator[Answer]:
    yield from session.run(read_typed(problem))


def _checked(work: str, premises: Premises) -> Iterator[Answer]:
    document, questions = read_work(work, premises.names)
    answers = list(check_document(document, Session(premises, access=_NO_FILES)))
    unread = (
        NotationError(f"This was not checked: {what}.", span) for span, what in document.skipped
    )
    answers += (Answer(s.Malformed(error, False, span=error.span), error) for error in unread)
    session = Session(premises, access=_NO_FILES)
    if questions and not premises.statements:  # the work's own facts answer them
        facts = list(filter(None, map(as_premise, document.statements)))
        session.premises = noting_usage(premises, facts)
        for fact in facts:
            session.assume([fact])
    pending = sorted(answers, key=_first_line, reverse=True)
    for question in questions:
        while pending and _first_line(pending[-1]) < (
            question.span.place.line if question.span else 0
        ):
            yield pending.pop()
        yield from session.run([question])
    yield from reversed(pending)


def _first_line(answer: Answer) -> float:
    return answer.span.place.line if answer.span else math.inf


def _shown(answers: Iterator[Answer], display: Display) -> list[Shown]:
    """Each answer with its HTML. Hints are worked out when shown, so that is in the budget too."""
    shown: list[Shown] = []
    try:
        with limits.budget(SECONDS), limits.interruptible():
            for answer in answers:
                shown += [Shown(each, to_html(each, display)) for each in _unsaved(answer)]
                limits.checkpoint()
    except SymprobError as error:
        if isinstance(error, OutOfTime):
            hint = "`symprob run` and `symprob check` allow more."
            error = OutOfTime(f"The page stops after {SECONDS:g} seconds.", hint=hint)
        shown.append(Shown(Answer(s.Malformed(error, True), error), to_html(error, display)))
    return shown


def _unsaved(answer: Answer) -> list[Answer]:
    if isinstance(answer.statement, s.Plot) and answer.statement.path:
        return [answer, replace(answer, result=Notice("The page writes no files."))]
    return [answer]


def _spoils_problem(shown: Shown) -> bool:
    failed = isinstance(shown.answer.result, SymprobError)
    return failed and as_premise(shown.answer.statement) is not None


def _line(answer: Answer) -> int | None:
    """The line to look at: that of the first of the worst steps, unless all are right."""
    span = answer.span
    if isinstance(check := answer.result, Check) and check.verdict not in PROVED:
        span = next((step.span for step in check.steps if step.verdict == check.verdict), span)
    return span.place.line if span else None


def _card(shown: Shown) -> dict[str, Any]:
    return {"line": _line(shown.answer), "html": shown.html, "flag": exit_status([shown.answer])}


def _status(answers: list[Answer]) -> Status:
    if worst := exit_status(answers):
        verdicts = {a.result.verdict for a in answers if isinstance(a.result, Check)}
        if worst == 3 and "assumes" in verdicts and "undecided" not in verdicts:
            return Status("~ Right, if the problem gives what the work takes for granted.", "doubt")
        line = _line(next(answer for answer in answers if exit_status([answer]) == worst))
        where = f"line {line}" if line else "this work"
        return {
            1: Status(f"✗ The first wrong step is on {where}.", "bad"),
            2: Status(f"! There is an error in {where}.", "doubt"),
            3: Status(f"? Undecided: {where}.", "doubt"),
        }[worst]
    if steps := sum(len(a.result.steps) for a in answers if isinstance(a.result, Check)):
        return Status("✓ The step holds." if steps == 1 else f"✓ All {steps} steps hold.", "good")
    return Status("" if answers else "There is no step or question here yet.")
