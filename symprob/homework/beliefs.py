"""Something that an exercise states, takes for granted or has worked out."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property

from symprob.homework.figures import is_numeric, reach, value_of
from symprob.source import Span
from symprob.syntax import statements as s
from symprob.syntax import tree as t
from symprob.syntax.build import number
from symprob.syntax.names import fold
from symprob.syntax.terms import (
    is_generic,
    letters_in,
    subjects,
    terms_in,
    variables_of,
)
from symprob.syntax.walk import contains, find


@dataclass(eq=False)
class Belief:
    """A premise, a need, or the result of a chain. A value is kept as a `term` and its `value`.

    `needs` are those that it rests on: none if it is stated, and itself if it is one.
    `rivals` are the other ways to read the step that it was read from.
    """

    statement: s.Statement
    span: Span | None = None
    needs: tuple[Belief, ...] = ()
    is_result: bool = False
    is_proved: bool = True
    rivals: list[dict[Belief, t.Node]] = field(default_factory=list)
    serial: int = 0
    is_firm: bool = True
    is_held: bool = True

    @classmethod
    def that(cls, term: t.Node, value: t.Node, span: Span | None) -> Belief:
        return cls(s.stating(term, "=", value), span)

    def as_need(self) -> Belief:
        self.needs = (self,)
        return self

    @property
    def sides(self) -> t.Nodes:
        match self.statement:
            case s.Given(s.Chain(sides, ("=",))):
                return sides
        return ()

    @property
    def number(self) -> Fraction | None:
        return value_of(self.sides[1]) if self.sides else None

    @property
    def line(self) -> int | None:
        return self.span.place.line if self.span else None

    @cached_property
    def variables(self) -> frozenset[str]:
        statement = self.statement
        if isinstance(statement, s.Given):
            return variables_of(statement)
        if isinstance(statement, s.Let) and statement.span is None:  # only ever written out
            return frozenset()
        if isinstance(statement, s.Grid):
            cells = " ".join(cell.text for row in statement.rows for cell in row)
            return frozenset(map(fold, re.findall(r"[^\W\d]\w*", cells))) - {"p"}
        names = find(t.Name, statement) if isinstance(statement, s.Var) else subjects(statement)
        return frozenset(fold(getattr(name, "text", str(name))) for name in names)

    def __str__(self) -> str:
        return _line(self.statement)


def _line(statement: s.Statement) -> str:
    """The statement as a line of a `.prob` file."""
    match statement:
        case s.Given(s.Chain((t.Probability(), value), ("=",)) as chain) if not variables_of(value):
            return str(chain)
        case s.Given(chain):
            return f"given {chain}"
        case s.Assume(independence):
            return f"assume {independence}"
        case s.Exclusive(events, exhaustive):
            return (
                f"assume {'partition' if exhaustive else 'exclusive'} {', '.join(map(str, events))}"
            )
        case s.Var((name,), t.Range(_, t.Node() as last) as values) if not is_numeric(last):
            each = t.Probability((t.Comparison((name, t.Name("k")), ("=",)),))
            return f"given {t.Sum((t.Index(t.Name('k'), values),), each)} = 1"
        case s.Var(names, domain):
            return f"var {', '.join(map(str, names))}" + (f" in {domain}" if domain else "")
        case s.Param(names, domain):
            return f"param {', '.join(map(str, names))} in {domain}"
        case s.Grid():
            return "the table"
        case s.Network(nodes, arrows):
            alone = [str(node) for node in nodes if not any(node in arrow for arrow in arrows)]
            return "network " + ", ".join([*(f"{a} -> {b}" for a, b in arrows), *alone])
    return " ".join(statement.span.typed.split()) if statement.span else ""


def is_law(belief: Belief) -> bool:
    return isinstance(belief.statement, s.Distributed | s.Density)


def has_numbers(belief: Belief) -> bool:
    return isinstance(belief.statement, s.Given | s.Grid | s.Distributed | s.Density)


def premises_among(beliefs: Iterable[Belief]) -> list[Belief]:
    """Those that the checker can use: not a letter for a term, nor a guess at a network."""
    return [belief for belief in beliefs if _is_premise(belief)]


def _is_premise(belief: Belief) -> bool:
    if not isinstance(belief.statement, s.Given):
        # An independence of more variables may say more than the step that it was read from.
        is_guess = belief.needs and isinstance(belief.statement, s.Assume | s.Network)
        return not is_guess or len(belief.variables) == 2
    terms = list(terms_in(belief.statement))
    if not all(isinstance(term, t.Probability) and not is_generic(term) for term in terms):
        return False
    if letters_in(belief.statement) or contains(belief.statement, t.Vector):
        return False
    is_value = belief.number is not None and len(terms) == 1
    return is_value or not (belief.needs or belief.is_result)


def widened(belief: Belief, may_be_rounded: Callable[[t.Number], bool]) -> Belief:
    ends = reach(belief.sides[1], may_be_rounded) if belief.sides else None
    if ends is None or ends[0] == ends[1]:
        return belief
    sides = (number(ends[0]), belief.sides[0], number(ends[1]))
    return Belief(s.Given(s.Chain(sides, ("<=", "<="), ("", ""))))


def structure(beliefs: Iterable[Belief]) -> list[Belief]:
    return [each for each in beliefs if not each.needs and not isinstance(each.statement, s.Given)]
