"""Reasons why a step that fails for some distribution may yet be right for the author's."""

from __future__ import annotations

import re
from collections.abc import Iterable, Set
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise
from operator import or_, xor

from symprob.algebra.formal import is_identity
from symprob.homework.figures import shortens, value_of
from symprob.homework.notation import OUTCOME
from symprob.syntax import statements as s
from symprob.syntax import tree as t
from symprob.syntax.build import ONE, numeral_value
from symprob.syntax.names import fold, is_capital
from symprob.syntax.subscripts import index_letters, subscript_of
from symprob.syntax.terms import (
    events_of,
    is_standard,
    key_of,
    letters_in,
    subjects,
    terms_in,
    variables_of,
)
from symprob.syntax.walk import children, contains, find, rewrite, walk

_UNIT = re.compile(
    r"[ ~$]*(?:\\[,; ])?(?:\\(?:text|mathrm|mbox)\{ *)?"
    r"(?:sec(?:ond)?|min(?:ute)?|h(?:ou)?r|day|week|month|year|cent|dollar|pence|[ckm]?[mg])s?\b"
)
_PER_UNIT = (7, 12, 24, 52, 60, 100, 365, 1000, 3600)
# Books differ on what the last parameter of these is, or on where they start.
_TWO_WAYS = ("n", "normal", "gaussian", "exp", "exponential", "gamma")
_TWO_STARTS = ("geo", "neg", "nb")
_LONG = 12  # terms
_CONSTANTS = {"a", "b", "c", "d"}


def about_formulas(left: t.Node, right: t.Node) -> str | None:
    """What the problem may say that would make two formulas in terms equal."""
    terms = list(terms_in(left, right))
    is_of_one = len(variables_of(left, right)) == 1  # so that no independence could save an SD
    others = (term for term in terms if not isinstance(term, t.Probability | t.Moment))
    if own := next((term for term in others if not (is_of_one and is_standard(term))), None):
        return f"nothing says what {own} is"
    events = [event for term in terms for event in events_of(term)]
    # In a rule for means a letter is any constant. Beside probabilities it stands for one of them.
    has_means = any(isinstance(term, t.Moment) for term in terms)
    constants = _CONSTANTS & set(map(str, find(t.Name, left))) if has_means else set()
    combine = xor if has_means else or_
    odd = combine(letters_in(left), letters_in(right)) - {"alpha", *constants}
    if odd & {letter for each in find(t.Range, left, right) for letter in letters_in(each)}:
        return "it takes some premise that could not be found"
    if odd := odd - {str(event) for event in events if is_capital(str(event))}:
        return f"nothing says what {min(odd)} is"
    counters = {str(index.name) for index in find(t.Index, left)} - set(index_letters(left))
    if not contains(right, t.Binder) and counters & set(index_letters(right)):
        return "it holds if its variables have one distribution"
    fractions = [sum(each.denominator > 1 for each in _figures(side)) for side in (left, right)]
    is_put_in = fractions[0] < fractions[1] and len([*terms_in(left)]) > len([*terms_in(right)])
    if is_put_in or has_other_figures(left, right):
        return "nothing says where its figures come from"
    mine, yours = variables_of(left), variables_of(right)
    if mine - yours and yours - mine:
        return f"nothing relates {min(mine - yours)} to {min(yours - mine)}"
    if phrase := next((e for e in events if isinstance(e, t.Text) and _is_phrase(e)), None):
        return f"nothing says what {phrase} is" if mine != yours else None
    if alike := _alike(left, right, mine - yours, yours):
        return f"it holds if {' and '.join(alike)} have one distribution"
    if any(_is_long(each) for each in find(t.Range, left, right)):
        return "its sum is too long to try a premise on"
    if has_means and any(
        event == t.Comparison((*subjects(event), ONE), ("=",)) for event in events
    ):
        return "its variables may be indicators"
    if any(map(_is_arithmetic, events)):
        return "nothing says what values its variables take"
    if has_means and "mu" in {name.name.partition("_")[0] for name in find(t.Name, *terms)}:
        return "nothing says what mu is"
    if _is_equation(left, right) or _is_equation(right, left):
        return "it may be an equation that the problem gives"
    return None


def _is_long(span: t.Range) -> bool:
    return span.last is not None and (numeral_value(span.last) or 0) > _LONG


def _is_phrase(event: t.Text) -> bool:
    """Whether it may be made of other events."""
    return event.text.count(" ") > 1 or not event.text.replace(" ", "").isalnum()


def _alike(left: t.Node, right: t.Node, gone: Set[str], kept: Set[str]) -> list[str]:
    """The variables, if the step only takes each that is gone to be like one that is kept."""
    terms = list(terms_in(left))
    if not gone or len(kept) != 1 or any(len(variables_of(term)) > 1 for term in terms):
        return []
    model = next((name for name in subjects(right) if fold(str(name)) in kept), None)

    def renamed(node: t.Node) -> t.Node | None:
        return model if isinstance(node, t.Name | t.Subscript) and fold(str(node)) in gone else None

    return sorted({*gone, *kept}) if is_identity(rewrite(left, renamed), right) else []


def _is_arithmetic(event: t.Node) -> bool:
    """Whether the event says more than that one variable is, or passes, a given value."""
    comparisons = find(t.Comparison, event)
    is_derived = any(
        not isinstance(c.operands[len(c.operands) // 3], t.Name | t.Subscript) for c in comparisons
    )
    return is_derived or OUTCOME in walk(event) or any(len(subjects(c)) > 1 for c in comparisons)


def has_other_figures(left: t.Node, right: t.Node) -> bool:
    """Whether one side has a fraction that the other lacks, which then stands for some term."""
    return any(figure.denominator > 1 for figure in {*_figures(left)} ^ {*_figures(right)})


def _figures(side: t.Node) -> list[Fraction]:
    """Its numerals outside terms and exponents."""
    if isinstance(side, t.Probability | t.Index | t.Comparison):
        return []
    if (value := numeral_value(side)) is not None:
        return [abs(value)]
    parts = [side.base] if isinstance(side, t.Power) else children(side)
    return [figure for part in parts for figure in _figures(part)]


def _is_equation(one: t.Node, other: t.Node) -> bool:
    """Whether it reads as a fact about one problem, and not as a rule for all."""
    if not isinstance(one, t.Probability | t.Moment):
        return False
    if isinstance(other, type(one)):
        is_logic = variables_of(one) == variables_of(other) and bool(find(t.Or, one, other))
        return not is_rearranged(one, other) and not is_logic
    keys = {*map(key_of, terms_in(other))}
    is_restarted = isinstance(one, t.Moment) and keys == {key_of(replace(one, given=()))}
    return keys == {key_of(one)} or is_restarted  # as in `E[N | tails] = 1 + E[N]`


def is_rearranged(one: t.Node, other: t.Node) -> bool:
    """Whether two terms have the same variables in other places, as P(a | b) and P(b | a) do."""
    if not isinstance(one, t.Probability) or not isinstance(other, t.Probability):
        return False
    asked = [variables_of(t.Probability(term.query)) for term in (one, other)]
    own, others = variables_of(one), variables_of(other)
    is_crossed = bool(asked[0] & (others - asked[1]) and asked[1] & (own - asked[0]))
    return is_crossed or (own == others and asked[0] != asked[1])


def sums_over_conditions(formula: t.Node, value: t.Node) -> bool:
    """Whether it is `P(a | b) + P(a | ~b) = 1`, which no problem would give."""
    match formula:
        case t.Sum((t.Index(t.Name(letter), None),), t.Probability(query, given)) if value == ONE:
            asked, known = (variables_of(t.Probability(events)) for events in (query, given))
            return fold(letter) in known - asked
    if value != ONE or not isinstance(formula, t.Add):
        return False
    terms = [term for term in formula.terms if isinstance(term, t.Probability) and term.given]
    return (
        len(terms) == len(formula.terms)
        and len({key_of(t.Probability(x.given)) for x in terms}) > 1
    )


def stray_letter(left: t.Node, right: t.Node) -> str | None:
    """How a sum or an integral misses a letter that the left side lacks, if it does."""
    free = _value_letters(left)
    for binder in find(t.Binder, right):
        indices = {str(index.name) for index in binder.indices}
        stray = set(index_letters(binder)) & set(index_letters(right)) - free - letters_in(right)
        if stray and not isinstance(binder, t.Limit) and not contains(binder, t.Dots):
            letter = min(stray)
            bases = {
                (sub.base, str(sub.index)) for sub in map(subscript_of, walk(left, right)) if sub
            }
            is_unused = indices.isdisjoint(
                {*index_letters(binder.body), *map(str, find(t.Name, binder.body))}
            )
            if is_unused or any(
                (base, index) in bases for base, own in bases if own == letter for index in indices
            ):
                return f"the sum is over {min(indices)}, so {letter} is left over"
    variables = {name.name.lower() for name in find(t.Name, left) if is_capital(name.name)}
    for integral in find(t.Integral, right):
        stray = (_value_letters(integral) & variables) - free - _bound(right)
        if stray and str(integral.variable) in free and isinstance(left, t.Moment):
            return f"the integral is over {integral.variable}, so {min(stray)} is left over"
    return None


def _bound(side: t.Node) -> set[str]:
    integrated = (integral.variable for integral in find(t.Integral, side))
    return {str(name) for name in (*integrated, *(index.name for index in find(t.Index, side)))}


def _value_letters(side: t.Node) -> set[str]:
    return {*index_letters(side), *(name.name for name in find(t.Name, side))} - _bound(side)


def about_numbers(left: t.Node, right: t.Node) -> str | None:
    if contains(left, t.Vector) != contains(right, t.Vector):
        return "one side is a vector, and the other is not"
    if _changes_unit(left, right):
        return "the right side may be in another unit"
    if _is_running_total(left, right):
        return "the right side goes on from the left, as on a calculator"
    pairs = (pair for node in find(t.Product, left, right) for pair in pairwise(node.factors))
    for one, other in pairs:
        if isinstance(one, t.Number) and isinstance(other, t.Number) and one.span and other.span:
            typed = one.span.passage.text[one.span.start : other.span.end]
            if typed.split() == [one.text, other.text]:
                return f"nothing stands between {one} and {other}"
    return None


def _changes_unit(left: t.Node, right: t.Node) -> bool:
    """`1.5 hours = 90 minutes`."""
    values = value_of(left), value_of(right)
    if not values[0] or not values[1] or right.span is None:
        return False
    passage, ratio = right.span.passage, max(values[0] / values[1], values[1] / values[0])
    has_unit = _UNIT.match(passage.source.text, passage.origins[right.span.end - 1] + 1)
    return bool(has_unit) and any(abs(ratio / factor - 1) < Fraction(1, 50) for factor in _PER_UNIT)


def _is_running_total(left: t.Node, right: t.Node) -> bool:
    """`2 * 3 = 6 + 1 = 7`."""
    start, value = right, value_of(left)
    while isinstance(start, t.Add | t.Product | t.Quotient):
        start = children(start)[0]
    if value is None or numeral_value(left) is not None or numeral_value(right) is not None:
        return False
    return isinstance(start, t.Number) and (start.value == value or shortens(start, value))


def about_laws(premises: Iterable[s.Statement]) -> str | None:
    """Whether the author's book may mean another law by one of these, as by `N(100, 15)`."""
    for law in (each for each in premises if isinstance(each, s.Distributed)):
        family, last = law.family.lower(), law.arguments[-1:]
        is_plain = bool(last) and last[0] != ONE and not isinstance(last[0], t.Power | t.Comparison)
        if family.startswith(_TWO_STARTS) or (family in _TWO_WAYS and is_plain):
            return f"it may hold under another convention for {law.family}"
    return None


def about_letters(left: t.Node, right: t.Node) -> str | None:
    """What the problem may say that would make two formulas in letters equal."""
    if {"O", "o"} & (letters_in(left) | letters_in(right)):
        return "it has an order of growth in it"
    if odd := letters_in(left) ^ letters_in(right):
        return f"nothing says what {min(odd)} is"
    if isinstance(left, t.Name) or isinstance(right, t.Name):
        return "it may be an equation to solve"
    letters = letters_in(left) - {"c", "T"}  # of a complement or a transpose
    if letters and all(map(is_capital, letters)):
        return "its letters may be sets or matrices"
    if any(integral.lower is None for integral in find(t.Integral, left, right)):
        return "an integral has no limits"
    return None
