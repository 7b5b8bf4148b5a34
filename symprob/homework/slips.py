"""The wrong figures of an exercise so far. A slip raises one alarm, however far it is carried."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction

from symprob.checking.rounding import numerals
from symprob.homework.figures import value_of
from symprob.homework.steps import Link, OpenStep
from symprob.syntax import tree as t


class Slips:
    def __init__(self) -> None:
        self._lines: dict[Fraction, int] = {}  # of the slip that gave each figure

    def line_of(self, *sides: t.Node) -> int | None:
        """The line of the slip that one of the sides' figures comes from."""
        figures = [
            *map(value_of, sides),
            *(each.value for side in sides for each in numerals(side)),
        ]
        return next((self._lines[each] for each in figures if each in self._lines), None)

    def unless_carried(self, step: OpenStep) -> OpenStep:
        line = self.line_of(*step.read) if step.verdict == "invalid" else None
        return step if line is None else carried(step, line)

    def note(self, steps: Sequence[OpenStep]) -> bool:
        """Keep the figures of a chain from its first slip on, and say whether it has one."""
        for at, step in enumerate(steps):
            if step.verdict == "invalid" or step.slip_line:
                self.spoil(steps[at:], step.slip_line or line_of(step))
                return True
        return False

    def spoil(self, steps: Sequence[OpenStep], line: int) -> None:
        for figure in (figure for step in steps for figure in _values(step.read[1])):
            self._lines.setdefault(figure, line)


def _values(side: t.Node) -> Iterator[Fraction]:
    """Certainty is too common a figure to be traced to one line."""
    values = map(value_of, side.entries if isinstance(side, t.Vector) else [side])
    return (value for value in values if value is not None and value not in (0, 1))


def line_of(step: OpenStep) -> int:
    return step.span.place.line if step.span else 0


def carried(step: OpenStep, line: int) -> OpenStep:
    link = Link(step.read[0], step.relation, step.read[1])
    excused = OpenStep(link, "undecided", f"it carries forward the slip on line {line}")
    excused.slip_line, excused.span = line, step.span
    return excused
