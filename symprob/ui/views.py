"""What is said about each kind of result, whichever interface shows it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import cast

from symprob import results as r
from symprob.errors import SymprobError, Undecided
from symprob.exact import Exact
from symprob.premises.evaluator import Evaluator
from symprob.premises.variables import Vocabulary
from symprob.source import Span
from symprob.syntax import tree as t
from symprob.syntax.statements import Evaluate, Survey
from symprob.syntax.walk import contains
from symprob.ui.blocks import (
    MARKS,
    Block,
    Code,
    Display,
    Grid,
    Line,
    Phrase,
    Quotation,
    Row,
    Sign,
    Working,
)
from symprob.ui.numerals import equated, exactly, in_decimals, is_long, size_of, stated

TABLE_ROWS = 128

Shown = r.Answer | r.Result | SymprobError


def blocks(shown: Shown, display: Display) -> list[Block]:
    result = _as_asked(shown) if isinstance(shown, r.Answer) else shown
    span = shown.span if isinstance(shown, r.Answer | SymprobError) else None
    match result:
        case SymprobError():
            return list(_error(result, span, display))
        case r.Value(value, question):
            answer = Line(equated(_subject(question), stated(value, display.whole)))
            return [answer, *_shortened([value], display)]
        case r.Bounds():
            return list(_bounds(result, display))
        case r.Table():
            return list(table(result, display))
        case r.Derivation():
            return list(_derivation(result, display))
        case r.Impossible():
            return list(_impossible(result, display))
        case r.Decision():
            return list(_decision(result, display))
        case r.Check():
            return list(_check(result, display))
        case r.Listing(_, title, lines):
            return [Code(title, "\n".join(lines)) if lines else Line((title,))]
        case r.Notice(text):
            where = f"{place(span)}: " if span and display.lines else ""
            return [Line((where + text,), "Note", "aside")]
    from symprob.inference.plotting import Figure
    from symprob.ui.sketches import sketch

    return list(sketch(cast(Figure, result), display))


def _as_asked(answer: r.Answer) -> r.Result | SymprobError:
    """The result under the question as written, if resolving its names made that longer."""
    result, statement = answer.result, answer.statement
    if isinstance(statement, Evaluate) and isinstance(result, r.Value | r.Table | r.Bounds):
        forms = filter(None, (result.question, statement.expression))
        return replace(
            result, question=min(forms, key=lambda form: len(str(form).replace(" ", "")))
        )
    if isinstance(statement, Survey) and isinstance(result, r.Value):
        return replace(result, question=t.Name(statement.topic))
    return result


def place(span: Span) -> str:
    file, line, _ = span.place
    return f"{file}, line {line}" if file else f"line {line}"


def _error(error: SymprobError, span: Span | None, display: Display) -> Iterator[Block]:
    label = "Undecided" if isinstance(error, Undecided) else "Error"
    if span and (display.lines or span.place.file):
        label += f" ({place(span)})"
    yield Line((error.message,), label, "doubt" if isinstance(error, Undecided) else "bad")
    if span:
        yield Quotation(span)
    yield from _hint(error.hint)


def _hint(hint: str | None) -> Iterator[Block]:
    if hint:
        yield Line((hint,), "Hint", "doubt")


def _subject(question: t.Node | None) -> Phrase:
    return (question,) if question else ()


def _shortened(values: Iterable[Exact], display: Display) -> Iterator[Block]:
    """How to see the exact values that were too long to show."""
    long = [] if display.whole else [value for value in values if is_long(value)]
    if len(long) == 1:
        text = f"The exact value has {size_of(long[0])}; {display.on_request} shows it."
        yield Line((text,), tone="aside")
    elif long:
        yield Line((f"The exact values are long; {display.on_request} shows them.",), tone="aside")


def _values_in(cell: r.Cell) -> tuple[Exact, ...]:
    if isinstance(cell, r.Bounds):
        return cell.candidates or (cell.lower, cell.upper)
    return () if cell is None else (cell,)


def _range(bounds: r.Bounds, whole: bool) -> Phrase:
    """`from 1/5 = 0.2 to 1`, or `1/4 = 0.25 or 1`."""
    if not bounds.candidates:
        return ("from ", *stated(bounds.lower, whole), " to ", *stated(bounds.upper, whole))
    return tuple(part for each in bounds.candidates for part in (" or ", *stated(each, whole)))[1:]


def _bounds(bounds: r.Bounds, display: Display) -> Iterator[Block]:
    subject = _subject(bounds.question) or ("The answer",)
    if bounds.lower == bounds.upper:
        yield Line(equated(subject, stated(bounds.lower, display.whole)))
    else:
        verb = " is " if bounds.candidates else " is not determined: it ranges "
        yield Line((*subject, verb, *_range(bounds, display.whole)))
    yield from _shortened(_values_in(bounds), display)
    yield from _hint(bounds.hint)


def _cells(cell: r.Cell, whole: bool) -> tuple[Phrase, ...]:
    if cell is None:
        return (("undefined",),)
    if not isinstance(cell, r.Bounds):
        return exactly(cell, whole), in_decimals(cell)
    return _cells(cell.lower, whole) if cell.lower == cell.upper else (_range(cell, whole),)


def table(result: r.Table, display: Display) -> Iterator[Block]:
    """The grid of a table, and then the remarks on it."""
    shown = dict(islice(result.cells.items(), None if display.whole else TABLE_ROWS))
    rows = (
        (*((label,) for label in result.labels(row)), *_cells(cell, display.whole))
        for row, cell in shown.items()
    )
    headings: list[Phrase] = [(name,) for name in result.variables]
    yield Grid((*headings, _subject(result.question) or ("P",)), tuple(rows))
    if hidden := len(result) - len(shown):
        yield Line((f"{hidden:,} more rows; {display.on_request} shows them.",), tone="aside")
    yield from _shortened((v for cell in shown.values() for v in _values_in(cell)), display)
    hints = (cell.hint for cell in shown.values() if isinstance(cell, r.Bounds))
    yield from _hint(next(filter(None, hints), None))


def _derivation(derivation: r.Derivation, display: Display) -> Iterator[Block]:
    if derivation.rows:
        yield from table(derivation.rows, display)
    yield derivation
    value = _number(derivation.result) if derivation.steps else None
    if value is not None and in_decimals(value) and not isinstance(derivation.result, t.Number):
        yield Line(equated((derivation.start,), stated(value, display.whole)))


def _number(side: t.Node) -> Exact | None:
    """The value of a side that is only arithmetic."""
    with suppress(SymprobError):
        if not contains(side, (t.Probability, t.Moment, t.Parameter, t.Slot, t.RandomVariable)):
            return Evaluator(Vocabulary()).value(side)
    return None


def _impossible(result: r.Impossible, display: Display) -> Iterator[Block]:
    yield Line(("those tables do not determine ", result.target, "."), "Impossible", "bad")
    where = f" at {result.where}" if result.where else ""
    first, second = (stated(value, display.whole) for value in result.values)
    yield Line(
        (f"Two models agree on them, yet{where} one gives ", *first, ", the other ", *second, ".")
    )
    yield from map(Code, ("First model", "Second model"), result.witness)


def _decision(decision: r.Decision, display: Display) -> Iterator[Block]:
    if decision.ranges:
        wins = (f"{action} if {region}" for action, region in decision.ranges.items())
        yield Line(("; ".join(wins),), "Best", "good")
    else:
        yield Line((" or ".join(decision.best) or "not determined",), "Best", "good")
    rows = (((a,), *_cells(value, display.whole)) for a, value in decision.utilities.items())
    if decision.utilities:
        yield Grid((("Action",), ("Expected utility",)), tuple(rows))
    yield from _shortened((v for u in decision.utilities.values() for v in _values_in(u)), display)


def _check(check: r.Check, display: Display) -> Iterator[Block]:
    yield Working(tuple(_rows(check, display)))
    if len(check.steps) > 1:
        _, tone = MARKS[check.verdict]
        yield Line((_summary(check, display),), check.verdict.capitalize(), tone)
    yield from (Line((note,), tone="aside") for note in check.notes)


def _rows(check: r.Check, display: Display) -> Iterator[Row]:
    """A row for each step. Steps that share a side are stacked, under their first side."""
    steps, alone = check.steps, len(check.steps) == 1
    for number, step in enumerate(steps, 1):
        follows = number > 1 and steps[number - 2].after == step.before
        is_followed = number < len(steps) and steps[number].before == step.after
        claim = _claim(step)
        if is_followed and not follows:
            yield Row(claim[:1])
        first_wrong = number == check.first_invalid
        unread = _unread(claim[1:] if follows else claim)
        yield Row(
            claim[1:] if follows or is_followed else claim,
            _reason(step, display, alone),
            step.verdict,
            number=None if alone else number,
            stands_out=first_wrong,
            details=(*unread, *_details(step, display, first_wrong)),
        )
    if ends := check.ends:
        details = tuple(_details(ends, display, first_wrong=True))
        reason = _reason(ends, display)
        yield Row(_claim(ends), reason, ends.verdict, stands_out=True, details=details)


def _claim(step: r.Step) -> Phrase:
    return (step.before,) if step.after is None else (step.before, Sign(step.relation), step.after)


def _reason(step: r.Step, display: Display, alone: bool = False) -> str:
    if step.verdict == "valid" and not alone:
        return step.reason
    withheld = step.verdict == "invalid" and not display.answers
    reason = step.slip if withheld else step.reason
    if any(isinstance(side, t.Unreadable) for side in _claim(step)):
        reason = ""  # the error is shown below, once
    return f"{step.verdict}: {reason}" if reason else step.verdict


def _summary(check: r.Check, display: Display) -> str:
    if check.ends:
        return "each step holds where it is defined, but the first side and the last disagree."
    number, step = next((n, s) for n, s in enumerate(check.steps, 1) if s.verdict == check.verdict)
    name = f"step {number}"
    if display.lines and step.span:
        name += f" (line {step.span.place.line})"
    return {
        "valid": "every step is proved.",
        "rounded": "every step holds, but for rounding.",
        "tested": "every step holds at each length that was tried.",
        "assumes": "every step holds, if the problem gives what the work takes for granted.",
        "undecided": f"{name} was neither proved nor refuted.",
        "unreadable": f"{name} could not be read.",
        "invalid": f"{name} is the first wrong one.",
    }[check.verdict]


def _unread(sides: Phrase) -> Iterator[Block]:
    """Why each of these sides that could not be read is so."""
    for error in (side.error for side in sides if isinstance(side, t.Unreadable)):
        yield Line((error.message,))
        yield from [Quotation(error.span)] if error.span else []
        yield from _hint(error.hint)


def _details(step: r.Step, display: Display, first_wrong: bool) -> Iterator[Block]:
    if step.needs:
        yield Line((f"Right if: {'; '.join(step.needs)}",))
    if not display.answers or step.verdict == "unreadable":
        return
    if step.verdict == "invalid" and step.left is not None and step.right is not None:
        left, right = (stated(value, display.whole) for value in (step.left, step.right))
        setting = ["in the counterexample"] * bool(step.counterexample)
        setting += [f"at {step.where}"] * bool(step.where)
        start = ", ".join([*setting, "the left side is "])
        start = start[0].upper() + start[1:]
        yield Line((start, *left, " and the right side is ", *right, "."))
    yield from _hint(step.hint)
    if unsaid := [each for each in step.missing if each not in (step.hint or "")]:
        also = "" if len(unsaid) == len(step.missing) else "also "
        yield Line((f"It would {also}hold if {', or if '.join(unsaid)}.",))
    if step.counterexample and (first_wrong or display.whole):
        yield Code("Counterexample", step.counterexample)
