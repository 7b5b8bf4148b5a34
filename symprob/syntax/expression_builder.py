"""Builds the tree of an expression or an event: one method for each rule of the grammar."""

from __future__ import annotations

import re
import unicodedata
from contextvars import ContextVar
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction
from typing import Any

from lark import Token

from symprob import limits
from symprob.errors import NotationError
from symprob.source import Passage, Span
from symprob.syntax import spellings
from symprob.syntax import tree as t
from symprob.syntax.build import ONE, conjuncts, number, subtract
from symprob.syntax.keywords import MOMENTS
from symprob.syntax.products import BESIDE, SLASH, TIMES, Head, Piece, shaped

Parts = list[Any]

parsing: ContextVar[Passage] = ContextVar("parsing")

_OUTCOME = re.compile(r"(~?)([\w']+)(?: ?= ?([\w']+))?")
_BARRED = dict(zip("ĀĒḠĪŌŪȲāēḡīōūȳ", "AEGIOUYaegiouy", strict=True))
_BINDERS = {kind.__name__.lower(): kind for kind in t.Binder.__subclasses__()}


def span_of(parts: Parts) -> Span:
    """The span from the first part to the last."""
    first, last = parts[0], parts[-1]
    at = -1
    while last is None:
        at -= 1
        last = parts[at]
    while type(first) is tuple:
        first = first[0]
    while type(last) is tuple:
        last = last[-1] or last[0]
    start = first.start_pos if isinstance(first, Token) else first.span.start
    end = last.end_pos if isinstance(last, Token) else last.span.end
    return Span(parsing.get(), start or 0, end or 0)


def relation_of(token: Token) -> str:
    sign = "".join(token.value.split())
    return spellings.RELATIONS.get(sign) or spellings.PREFERENCES.get(sign, sign)


def spelt(name: str) -> str:
    """A name with plain primes, and its Greek letter written out."""
    if name.isascii() and name != "@":
        return name
    first, rest = name[0], name[1:].replace("’", "'").replace("′", "'")
    if first not in spellings.NAMES and "α" <= first <= "ω" and not rest[:1].isalpha():
        first = unicodedata.name(first).split()[-1].lower()
    return spellings.NAMES.get(first, first) + rest


def _widened(node: t.Node, span: Span) -> t.Node:
    # The node is still private to the parser, and copying it would double the cost of brackets.
    object.__setattr__(node, "span", span)
    return node


def _numeral(text: str, span: Span) -> Fraction:
    digits = text.strip("$% ").replace("−", "-")
    limits.require(len(digits), limits.RESULT_DIGITS, "digits in a number", span)
    exponent = digits.lower().partition("e")[2].lstrip("+-0")
    limits.require(int(exponent[:20] or 0), limits.EXPONENT, "places in an exponent", span)
    value = Fraction(Decimal(digits))
    return value / 100 if text.endswith("%") else value


class ExpressionBuilder:
    # Events

    def events(self, parts: Parts) -> t.Nodes:
        return tuple(parts[::2])

    def condition(self, parts: Parts) -> t.Nodes:
        return conjuncts(parts[1])

    def event(self, parts: Parts) -> t.Node:
        return t.Or(tuple(parts[::2]), span=span_of(parts))

    def conjunction(self, parts: Parts) -> t.Node:
        return t.And(conjuncts(parts[::2]), span=span_of(parts))

    def negated(self, parts: Parts) -> t.Node:
        return t.Not(parts[1], span=span_of(parts))

    def comparison(self, parts: Parts) -> t.Node:
        relations = tuple(map(relation_of, parts[1::2]))
        return t.Comparison(tuple(parts[::2]), relations, span=span_of(parts))

    def member(self, parts: Parts) -> t.Node:
        member = t.Member(parts[0], parts[2], span=span_of(parts))
        return member if parts[1].type == "IN" else t.Not(member, span=member.span)

    def range(self, parts: Parts) -> t.Node:
        return t.Range(parts[0], parts[2], span=span_of(parts))

    def enclosed(self, parts: Parts) -> t.Node:
        opener, items, closer = parts
        span = span_of(parts)
        if isinstance(items, t.Range):
            return _widened(items, span)
        if opener != "{" and len(items) == 2:
            return t.Interval(items[0], items[1], opener == "[", closer == "]", span=span)
        if _counts_up(items):
            return t.Range(items[0], None if items[-1] == t.Dots() else items[-1], span=span)
        return t.Values(items, span=span)

    # Arithmetic

    def sum(self, parts: Parts) -> t.Node:
        terms = [parts[0]]
        terms += (self.signed(parts[at : at + 2]) for at in range(1, len(parts), 2))
        return t.Add(tuple(terms), span=span_of(parts))

    def signed(self, parts: Parts) -> t.Node:
        sign, operand = parts
        span = span_of(parts)
        return _widened(operand, span) if sign == "+" else t.Negative(operand, span=span)

    def product(self, parts: Parts) -> t.Node:
        if len(parts) == 1 and isinstance(parts[0], t.Node):
            return parts[0]
        pieces, joint, sign = [], BESIDE, None
        for part in parts:
            if not isinstance(part, Token):
                if sign is not None and isinstance(part, Head):
                    raise NotationError("Put brackets round this signed sum.", part.span)
                pieces.append(Piece(joint, part if sign is None else self.signed([sign, part])))
                joint, sign = BESIDE, None
            elif part.type == "SIGN":
                sign = part
            else:
                joint = SLASH if part.type == "SLASH" else TIMES
        return shaped(pieces)

    def binder(self, parts: Parts) -> Head:
        items = parts[2] if isinstance(parts[1], Token) else (parts[1],)
        if len(items) > 1 and all(isinstance(item, t.Number) for item in items[1:]):
            items = (_listed_index(items),)
        indices = tuple(_index(item, parts[-1]) for item in items)
        return Head(_binder(parts[0]), indices, span_of(parts))

    def bare_binder(self, parts: Parts) -> Head:
        return Head(_binder(parts[0]), (), span_of(parts))

    def tending(self, parts: Parts) -> Head:
        return Head(t.Limit, (t.Index(parts[2], parts[4]),), span_of(parts))

    def prefixed_binder(self, parts: Parts) -> Head:
        name, span = parts[0].value, span_of(parts)
        head: Head = parts[1]
        return replace(head, under=lambda inner: _function(name, (inner,), (), span))

    def raised(self, parts: Parts) -> t.Node:
        return t.Power(parts[0], parts[2], span=span_of(parts))

    def prefixed(self, parts: Parts) -> t.Node:
        return _function(parts[0].value, (parts[1],), (), span_of(parts))

    def suffixed(self, parts: Parts) -> t.Node:
        operand, suffix = parts
        span = span_of(parts)
        if suffix.type == "FACTORIAL":
            return t.Call("factorial", (operand,), span=span)
        if suffix.type == "SUPERSCRIPT":
            return t.Power(operand, number(unicodedata.digit(suffix.value)), span=span)
        return t.Not(operand, suffix.value if suffix.value in "cCᶜ" else "", span=span)

    # Atoms

    def number(self, parts: Parts) -> t.Node:
        span = span_of(parts)
        return t.Number(_numeral(parts[0].value, span), parts[0].value.lstrip("$"), span=span)

    def plain(self, parts: Parts) -> t.Node:
        token = parts[0]
        span = Span(parsing.get(), token.start_pos, token.end_pos)
        if token.value in _BARRED:
            return t.Not(t.Name(_BARRED[token.value], span=span), span=span)
        return t.Name(spelt(token.value), span=span)

    def quoted(self, parts: Parts) -> t.Text:
        return t.Text(parts[0].value[1:-1].replace('""', '"'), span=span_of(parts))

    def dots(self, parts: Parts) -> t.Node:
        return t.Dots(span=span_of(parts))

    def subscript(self, parts: Parts) -> t.Node:
        base, items, last = spelt(parts[0].value), parts[3], parts[-2]
        span = span_of(parts)
        if last is None and all(isinstance(item, t.Name | t.Number) for item in items):
            stem = base.rstrip("'")
            return t.Name("_".join([stem, *map(str, items)]) + base[len(stem) :], span=span)
        return t.Subscript(base, t.Values(items) if items[1:] else items[0], last, span=span)

    def earlier(self, parts: Parts) -> t.Node:
        """`x_{<t}` is `x_{1:t-1}`."""
        relation, last, span = relation_of(parts[3]), parts[4], span_of(parts)
        if relation not in ("<", "<="):
            raise NotationError("Write this range as X_{first:last}.", span)
        last = last if relation == "<=" else subtract(last, ONE)
        return t.Subscript(spelt(parts[0].value), ONE, last, span=span)

    def bracketed(self, parts: Parts) -> t.Node:
        return _widened(parts[1], span_of(parts))

    def group(self, parts: Parts) -> t.Node:
        rows, span = parts[1::2], span_of(parts)
        if len(rows) == 1 and len(rows[0]) == 1:
            return _widened(rows[0][0], span)
        if parts[0] == "[" and all(len(row) == 2 for row in rows):
            chances, prizes = zip(*rows, strict=True)
            return t.Lottery(chances, prizes, span=span)
        if len(rows) > 1:
            hint = "A lottery is written [chance, prize; chance, prize]."
            raise NotationError("These brackets hold no lottery.", span, hint)
        return t.And(conjuncts(rows[0]), span=span)

    def probability(self, parts: Parts) -> t.Node:
        letter, _, query, given, _ = parts
        return t.Probability(conjuncts(query), given or (), letter.value, span=span_of(parts))

    def plain_term(self, parts: Parts) -> t.Node:
        return plain_term(span_of(parts))

    def call(self, parts: Parts) -> t.Node:
        name, _, arguments, given, _ = parts
        return _function(name.value, arguments or (), given or (), span_of(parts))

    def entry(self, parts: Parts) -> tuple[t.Node | None, t.Node]:
        if parts[-1] is not None:
            return parts[0], parts[-1]
        match parts[0]:
            case t.Comparison((label, value), ("=",)):
                return label, value
        return None, parts[0]

    def vector(self, parts: Parts) -> t.Node:
        labels, entries = zip(*parts[1::2], strict=True)
        if any(labels) and not all(labels):
            raise NotationError("Label every entry of a vector, or none.", span_of(parts))
        return t.Vector(entries, labels if all(labels) else (), span=span_of(parts))

    def absolute(self, parts: Parts) -> t.Node:
        return t.Call("abs", (parts[1],), span=span_of(parts))

    def limits(self, parts: Parts) -> t.Nodes:
        return parts[1], parts[3]

    def region_limit(self, parts: Parts) -> tuple[t.Node, None]:
        return parts[1], None

    def integral(self, parts: Parts) -> t.Node:
        _, bounds, body, differential = parts
        lower, upper = bounds or (None, None)
        variable = t.Name(spelt(differential.value[1:]), span=span_of([differential]))
        return t.Integral(variable, lower, upper, body or number(1), span=span_of(parts))

    def evaluated(self, parts: Parts) -> t.Node:
        body, (lower, upper) = parts
        return t.Evaluated(body, lower, upper, span=span_of(parts))


def plain_term(span: Span) -> t.Node:
    """The tree of a PLAIN_TERM token."""
    passage, start, end = span
    sides: list[list[t.Node]] = [[], []]
    bar = passage.text.find("|", start, end)
    for found in _OUTCOME.finditer(passage.text, start + 2, end):
        event: t.Node = t.Name(found[2], span=Span(passage, *found.span(2)))
        if found[3]:
            at = Span(passage, *found.span(3))
            value = (
                t.Number(_numeral(found[3], at), found[3], span=at)
                if found[3].isdigit()
                else t.Name(found[3], span=at)
            )
            event = t.Comparison((event, value), ("=",), span=Span(passage, found.start(2), at.end))
        if found[1]:
            event = t.Not(event, span=Span(passage, *found.span()))
        sides[0 <= bar < found.start()].append(event)
    return t.Probability(tuple(sides[0]), tuple(sides[1]), span=span)


def _counts_up(items: t.Nodes) -> bool:
    """Whether the items are `1, ..., 6` or `0, 1, 2, ...`."""
    if t.Dots() not in items[-2:]:
        return False
    listed = items[: items.index(t.Dots())]
    values = [item.value for item in listed if isinstance(item, t.Number)]
    return bool(values) and values == [values[0] + step for step in range(len(listed))]


def _binder(sign: Token) -> type[t.Binder]:
    return _BINDERS[spellings.BINDERS[sign.value.rstrip("_")]]


def _listed_index(items: t.Nodes) -> t.Node:
    """`x=0,1,2` is `x in {0, 1, 2}`."""
    match items[0]:
        case t.Comparison((name, first), ("=",)):
            return t.Member(name, t.Values((first, *items[1:])), span=items[0].span)
    return items[1]


def _index(item: t.Node, upper: t.Node | None) -> t.Index:
    match item:
        case t.Name() | t.Subscript() | t.Dots() | t.Text() if upper is None:
            return t.Index(item, span=item.span)
        case t.Name() if upper is not None:
            return _index(t.Comparison((item, ONE), ("=",), span=item.span), upper)
        case t.Member(t.Name() | t.Subscript() as name, collection):
            return t.Index(name, collection, span=item.span)
        case t.Comparison((t.Name() as name, lower), ("=",)) if upper is not None:
            last = None if upper == t.Name("oo") else upper
            return t.Index(name, t.Range(lower, last), span=item.span)
        case t.Comparison((t.Name() as name, lower), (">=",)):
            return t.Index(name, t.Range(lower, None), span=item.span)
        case t.Comparison((lower, t.Name() as name, last), ("<=", "<=")):
            return t.Index(name, t.Range(lower, last), span=item.span)
        case t.Comparison((t.Name() as variable, t.Name() as name), ("=",)):
            return t.Index(name, variable, span=item.span)
        case t.Comparison((t.Name() as name, _), ("<" | ">" | "<=" | "!=",)):
            return t.Index(name, item, span=item.span)
    hint = "Write sum_b, sum_{b,e}, sum_{x in X} or sum_{i=1}^3."
    raise NotationError("This does not say what the sum ranges over.", item.span, hint)


def _function(name: str, arguments: t.Nodes, given: t.Nodes, span: Span) -> t.Node:
    if name in MOMENTS:
        return t.Moment(MOMENTS[name], arguments, given, span=span)
    if base := re.fullmatch(r"log_?(\d+)", name):
        return t.Call("log", (*arguments, number(int(base[1][:20]))), span=span)
    if name == "C" and len(arguments) == 2:
        return t.Call("binom", arguments, span=span)
    if name[1:2] == "_":
        return _subscripted(name[0], name[2:].strip("{}"), arguments, given, span)
    return t.Call(spellings.FUNCTIONS.get(name, name), arguments, given, span=span)


def _subscripted(
    letter: str, subscript: str, points: t.Nodes, given: t.Nodes, span: Span
) -> t.Node:
    """`f_X(x)`, `F_X(x)`, `p_X(k)` and `f_{X|Y}(x | y)`, as pdf, cdf and P."""
    heads, conditions = (
        tuple(t.Name(name, span=span) for name in re.findall(r"\w+", side))
        for side in subscript.partition("|")[::2]
    )
    if len(heads) == 1 < len(points) == len(str(heads[0])):  # `f_{XY}(x, y)`
        heads = tuple(t.Name(letter, span=span) for letter in str(heads[0]))
    if len(heads) != len(points) or (conditions and len(conditions) != len(given)):
        raise NotationError("Give one value for each variable in the subscript.", span)

    def equations(names: t.Nodes, values: t.Nodes) -> t.Nodes:
        pairs = zip(names, values, strict=True)
        return tuple(t.Comparison(pair, ("=",), span=span) for pair in pairs)

    given = equations(conditions, given) if conditions else given
    if letter in "pP":
        return t.Probability(equations(heads, points), given, span=span)
    return t.Call("pdf" if letter == "f" else "cdf", heads + points, given, span=span)
