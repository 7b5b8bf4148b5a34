"""Other things that an author may have meant by a step, tried when it fails as it was parsed."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction

from symprob.homework.figures import is_numeric, value_of
from symprob.syntax import tree as t
from symprob.syntax.build import add, factors_of, number, numeral_value, product
from symprob.syntax.keywords import ARITHMETIC, DECISION_FUNCTIONS, FUNCTIONS
from symprob.syntax.names import capitalised, fold, is_capital, lower_case
from symprob.syntax.subscripts import index_letters
from symprob.syntax.terms import (
    ALPHA,
    event_key,
    events_of,
    has_alpha,
    has_terms,
    subjects,
    terms_in,
)
from symprob.syntax.walk import children, contains, find, rewrite

Reading = tuple[t.Node, t.Node]
Change = Callable[[t.Node], t.Node | None]
_WHOLE_LINE = ((None, None), (t.Negative(t.Name("oo")), t.Name("oo")))
_NO_FACTORS = ARITHMETIC | FUNCTIONS | DECISION_FUNCTIONS
_HUNDRED = t.Number(Fraction(100))


def other_readings(
    left: t.Node, right: t.Node, is_scaled: bool, is_last: bool
) -> Iterator[Reading]:
    """`is_scaled` if alpha has stood in the chain, where it is often left out later.

    `is_last` if the chain ends with this step.
    """
    changes = [
        _as_product,
        _mean_of_power,
        _long_sum,
        _by_initials(left, right),
        _as_cdf(left, right),
    ]
    if not has_terms(left) and not has_terms(right):
        changes += [_scientific, _mixed_number, _all_below, _two_fractions]
    if is_numeric(left) and is_numeric(right):
        changes += [_in_base(2), _in_base(10)]
    for change in changes:
        sides = rewrite(left, change), rewrite(right, change)
        yield from (sides, (left, sides[1]), (sides[0], right))
    if is_last and is_numeric(left) and is_numeric(right):
        yield from ((left, rewrite(right, change)) for change in (_exclaimed, _unscaled))
    yield from _as_percentages(left, right)
    yield from _in_one_case(left, right)
    if is_scaled and all(contains(x, t.Vector) and not has_terms(x) for x in (left, right)):
        yield _normalised(left), _normalised(right)


def as_discrete(left: t.Node, right: t.Node) -> Reading:
    """Densities as probabilities and integrals over all values as sums: the rules are the same."""

    def discrete(node: t.Node) -> t.Node | None:
        match node:
            case t.Integral(variable, lower, upper, body) if (lower, upper) in _WHOLE_LINE:
                is_value = variable in find(t.Name, *terms_in(body))
                return t.Sum((t.Index(variable),), rewrite(body, discrete)) if is_value else None
            case t.Call("pdf", arguments, given):
                pairs = zip(arguments, arguments[len(arguments) // 2 :], strict=False)
                return t.Probability(tuple(t.Comparison(pair, ("=",)) for pair in pairs), given)
            case t.Call("f", points, given) if all(str(point).islower() for point in points):
                return t.Probability(points, given) if has_chances else None
        return None

    has_chances = any(contains(side, (t.Moment, t.Probability)) for side in (left, right))
    has_chances |= any(call.given for call in find(t.Call, left, right))
    sides = rewrite(left, discrete), rewrite(right, discrete)
    return (left, right) if any(contains(side, t.Integral) for side in sides) else sides


def with_events_named(left: t.Node, right: t.Node) -> Reading:
    """A comparison as an event of that name, if nothing else speaks of its variable."""
    events = {event for term in find(t.Probability, left, right) for event in events_of(term)}
    uses = Counter(name for event in events for name in set(map(str, find(t.Name, event))))

    def named(node: t.Node) -> t.Node | None:
        if isinstance(node, t.Comparison) and node in events:
            is_alone = all(uses[name.name] == 1 for name in find(t.Name, node))
            return t.Text(str(node)) if is_alone else None
        return node if isinstance(node, t.Moment | t.Binder | t.Integral) else None

    return rewrite(left, named), rewrite(right, named)


def _normalised(vector: t.Node) -> t.Node:
    return vector if has_alpha(vector) else t.Product((ALPHA, vector))


def _as_product(node: t.Node) -> t.Node | None:
    """`n(p)` is n times p."""
    if isinstance(node, t.Call) and node.function not in _NO_FACTORS and len(node.arguments) == 1:
        return (
            None
            if node.given
            else t.Product((t.Name(node.function), rewrite(node.arguments[0], _as_product)))
        )
    return None


def _mean_of_power(node: t.Node) -> t.Node | None:
    """`E(X - mu)^2`, as many books write a variance."""
    match node:
        case t.Power(t.Moment("E", (t.Add() as inside,)) as mean, exponent):
            return replace(mean, arguments=(t.Power(inside, exponent),))
    return None


def _long_sum(node: t.Node) -> t.Node | None:
    """A sum that was meant to cover the terms after it, which have its index."""
    for at, term in enumerate(node.terms if isinstance(node, t.Add) else ()):
        *scale, total = factors_of(term)
        later = children(node)[at + 1 :]
        if (
            isinstance(total, t.Sum)
            and total.indices
            and later
            and str(total.indices[0].name) in index_letters(*later)
        ):
            longer = replace(total, body=t.Add((total.body, *later)))
            return add([*children(node)[:at], product([*scale, longer])])
    return None


def _by_initials(*sides: t.Node) -> Change:
    """`s` beside `Sprinkler` is short for it."""
    events = [event for term in find(t.Probability, *sides) for event in events_of(term)]
    words = {name for event in events for name in map(str, subjects(event)) if len(name) > 3}
    short: dict[str, list[str]] = defaultdict(list)
    for word in sorted(words):
        for initials in {word[0], word[0] + "".join(filter(str.isupper, word[1:]))}:
            short[initials.lower()].append(word)

    def spelt_out(node: t.Node) -> t.Node | None:
        if isinstance(node, t.Name) and len(full := short.get(node.name.lower(), [])) == 1:
            return t.Name(capitalised(full[0]) if is_capital(node.name) else lower_case(full[0]))
        return None

    return lambda node: (
        rewrite(node, spelt_out) if short and isinstance(node, t.Probability) else None
    )


def _as_cdf(*sides: t.Node) -> Change:
    """`F(3)` is `P(X <= 3)` if the step has no other variable."""
    names = {name for term in find(t.Probability, *sides) for name in subjects(term)}

    def change(node: t.Node) -> t.Node | None:
        match node, [*names]:
            case t.Call("F", (point,), ()), [variable]:
                return t.Probability((t.Comparison((variable, point), ("<=",)),))
        return None

    return change


def _typed(node: t.Node) -> str:
    return node.span.passage.text[node.span.start : node.span.end] if node.span else ""


def _exclaimed(node: t.Node) -> t.Node | None:
    """`3/7!` at the end of a sentence."""
    if isinstance(node, t.Call) and node.function == "factorial" and node.span:
        is_last = not node.span.passage.text[node.span.end :].strip()
        return node.arguments[0] if is_last else None
    return None


def _unscaled(node: t.Node) -> t.Node | None:
    """In `1 + 2 = 3 million`, the word is the unit of both sides."""
    if isinstance(node, t.Number) and node.span and re.search("illion|thousand", node.span.typed):
        digits = node.text.partition("e")[0]
        return replace(node, value=Fraction(digits), text=digits)
    return None


def _scientific(node: t.Node) -> t.Node | None:
    """`5.9 e^{-23}`, as a calculator shows it."""
    if isinstance(node, t.Power) and node.base == t.Name("e") and numeral_value(node.exponent):
        return t.Power(t.Number(Fraction(10)), node.exponent)
    return None


def _mixed_number(node: t.Node) -> t.Node | None:
    match node:
        case t.Product((t.Number(whole), t.Quotient() as part)) if whole.denominator == 1:
            is_proper = 0 < (numeral_value(part) or 0) < 1 and "*" not in _typed(node)
            return t.Add(node.factors) if is_proper else None
    return None


def _two_fractions(node: t.Node) -> t.Node | None:
    """`1/6 / 1/2`."""
    match node:
        case t.Quotient(t.Quotient(t.Quotient() as above, t.Number() as top), t.Number() as bottom):
            return t.Quotient(above, t.Quotient(top, bottom))
    return None


def _all_below(node: t.Node) -> t.Node | None:
    """`a / b * c` typed for a fraction whose whole denominator follows the slash."""
    first, *later = node.terms if isinstance(node, t.Add) else (node,)
    factors = factors_of(first)
    slash = factors[0]
    if (
        not isinstance(slash, t.Quotient)
        or "}/{" in _typed(slash)
        or numeral_value(slash) is not None
    ):
        return None
    if len(factors) == 1 or any(isinstance(part, t.Quotient) for part in (*factors[1:], *later)):
        return None
    return t.Quotient(slash.numerator, add([product([slash.denominator, *factors[1:]]), *later]))


def _in_base(base: int) -> Change:
    def change(node: t.Node) -> t.Node | None:
        if isinstance(node, t.Call) and node.function == "log" and len(node.arguments) == 1:
            return (
                t.Call("log", (*node.arguments, number(base))) if "ln" not in _typed(node) else None
            )
        return None

    return change


def _as_percentages(left: t.Node, right: t.Node) -> Iterator[tuple[t.Node, t.Node]]:
    """`100 - 35 = 65%` and `1/4 * 100 = 25%`: one side is in hundredths without saying so."""
    yield from ((scaled, right) for scaled in _in_hundredths(left, right))
    yield from ((left, scaled) for scaled in _in_hundredths(right, left))
    if _has_percent(left) and not _has_percent(right) and _HUNDRED in factors_of(right):
        yield left, product(factor for factor in factors_of(right) if factor != _HUNDRED)


def _in_hundredths(side: t.Node, other: t.Node) -> Iterator[t.Node]:
    is_large = (value_of(side) or 0) > 1
    is_unmarked = _has_percent(other) and not _has_percent(side)
    if isinstance(side, t.Number) and not _has_percent(side):
        if is_large and (is_unmarked or isinstance(other, t.Probability)):
            yield replace(side, value=side.value / 100, text=f"{side.text}%")
    elif is_numeric(side) and (_HUNDRED in factors_of(side) or (is_large and is_unmarked)):
        yield t.Quotient(side, _HUNDRED, span=side.span)


def _has_percent(side: t.Node) -> bool:
    return any(each.text.endswith("%") for each in find(t.Number, side))


def _in_one_case(left: t.Node, right: t.Node) -> Iterator[tuple[t.Node, t.Node]]:
    """`P(Flu)` among `P(flu)` and `P(~flu)` is a stray capital."""
    events = [event for term in find(t.Probability, left, right) for event in events_of(term)]
    names = [name.name for name in find(t.Name, *events)]
    small = {fold(name): name for name in names if not is_capital(name)}
    if any(is_capital(name) and fold(name) in small for name in names):

        def lowered(node: t.Node) -> t.Node | None:
            if isinstance(node, t.Comparison):
                return node
            is_name = isinstance(node, t.Name) and event_key(node) == (fold(node.name), True)
            return t.Name(small.get(fold(str(node)), str(node))) if is_name else None

        yield rewrite(left, lowered), rewrite(right, lowered)
