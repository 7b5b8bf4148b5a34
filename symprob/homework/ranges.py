"""The values that a term can have at all, whatever the problem says."""

from __future__ import annotations

from fractions import Fraction

from symprob.homework.figures import value_of
from symprob.homework.steps import Link, OpenStep, account
from symprob.syntax import tree as t
from symprob.syntax.terms import is_generic
from symprob.syntax.walk import contains

_ROUNDING = Fraction(1, 50)  # by which a sum of rounded figures may pass 0 or 1


def is_possible(part: t.Node, written: t.Node) -> bool:
    """Counts, such as the 30 and 44 of `30/44`, are no values of probabilities."""
    figure = value_of(written)
    match part:
        case _ if figure is None:
            return True
        case t.Probability() if not is_generic(part):
            return 0 <= figure <= 1
        case t.Moment("Var"):
            return figure >= 0
        case t.Negative(operand):
            return is_possible(operand, t.Negative(written))
    return True


def impossible(link: Link, term: t.Node) -> OpenStep | None:
    """The step as a slip, if it ends in a value that the term cannot have."""
    reason = _impossibility(term, link.after)
    return (
        OpenStep(link, "invalid", reason, example=account(slip="impossible value"))
        if reason
        else None
    )


def _impossibility(term: t.Node, written: t.Node) -> str | None:
    """Why the term cannot have the value, even as a density, a percentage or a rounding."""
    figure = value_of(written)
    if figure is None or is_possible(term, written):
        return None
    if isinstance(term, t.Moment):
        return "a variance is never negative"
    may_be_percent = 2 <= figure <= 100 and not contains(written, t.Quotient)
    may_be_density = figure > 1 and isinstance(term, t.Probability) and term.letter == "p"
    is_near = -_ROUNDING <= figure <= 1 + _ROUNDING and not isinstance(written, t.Number)
    return None if may_be_percent or may_be_density or is_near else "a probability is from 0 to 1"
