"""Lays a tree out with the fewest brackets. A notation says how each piece is written."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from enum import IntEnum

from symprob.exact import spell
from symprob.syntax import statements as s
from symprob.syntax import tree as t
from symprob.syntax.build import is_arithmetic, number
from symprob.syntax.names import fold, is_plain, lower_case
from symprob.syntax.walk import bound_slots


class Level(IntEnum):
    """How tightly a piece holds together, loosest first."""

    OR = 0
    AND = 1
    NOT = 2
    COMPARISON = 3
    ADD = 4
    SIGNED = 5
    BINDER = 6  # a sum, or a product that ends in one: it would swallow what followed
    QUOTIENT = 7
    PRODUCT = 8
    POWER = 9
    ATOM = 10


Piece = tuple[str, Level]
_SIGNS: dict[type, str] = {t.Union: "⋃", t.Intersection: "⋂", t.Limit: "lim"}


class Printer(ABC):
    """The layout that text, LaTeX and MathML share."""

    stacks_fractions = True

    def __init__(self) -> None:
        self.bound: list[str] = []

    @abstractmethod
    def symbol(self, symbol: str) -> str:
        """An operator or separator, given in its plain spelling, with the space around it."""

    @abstractmethod
    def name(self, name: str) -> str: ...

    @abstractmethod
    def quoted(self, text: str) -> str: ...

    @abstractmethod
    def numeral(self, digits: str) -> str: ...

    @abstractmethod
    def fenced(self, opener: str, inside: str, closer: str) -> str: ...

    @abstractmethod
    def fraction(self, numerator: str, denominator: str) -> str: ...

    @abstractmethod
    def scripted(self, base: str, below: str | None, above: str | None) -> str: ...

    def function(self, name: str, inside: str) -> str:
        return self.row([self.name(name), self.fenced("(", inside, ")")])

    def row(self, pieces: Iterable[str]) -> str:
        return "".join(pieces)

    def show(self, node: t.Node, level: Level = Level.OR) -> str:
        """The node, in brackets if it holds together less tightly than `level`."""
        text, own = self.piece(node)
        return text if own >= level else self.fenced("(", text, ")")

    def listed(self, nodes: Iterable[t.Node], between: str = ",", level: Level = Level.OR) -> str:
        return self.between([self.show(node, level) for node in nodes], between)

    def between(self, texts: Sequence[str], symbol: str) -> str:
        joint = self.symbol(symbol)
        return self.row(part for at, text in enumerate(texts) for part in (joint, text)[at == 0 :])

    def conditioned(self, inside: str, given: t.Nodes) -> str:
        return self.between([inside, self.listed(given)], "|") if given else inside

    def related(self, sides: t.Nodes, relations: Sequence[str]) -> str:
        pieces = [self.show(sides[0], Level.ADD)]
        for relation, side in zip(relations, sides[1:], strict=True):
            pieces += [self.symbol(relation), self.show(side, Level.ADD)]
        return self.row(pieces)

    def piece(self, node: t.Node) -> Piece:
        match node:
            case t.Number(value, "") if value.denominator > 1:
                return self.piece(number(value))
            case t.Add((first, *rest)):
                return self.row([self.show(first, Level.SIGNED), *map(self.term, rest)]), Level.ADD
            case t.Negative(operand):
                return self.prefixed("minus", operand, Level.BINDER), Level.SIGNED
            case t.Product(factors):
                return self.product(factors)
            case t.Quotient(numerator, denominator):
                return self.quotient(numerator, denominator)
            case t.Power(base, exponent):
                return self.power(base, exponent), Level.POWER
            case t.Ambiguous(joints, factors):
                pieces = zip(joints[1:], factors[1:], strict=True)
                later = [self.prefixed(joint or " ", part, Level.POWER) for joint, part in pieces]
                return self.row([self.show(factors[0], Level.POWER), *later]), Level.BINDER
            case t.Binder():
                return self.binder(node), Level.BINDER
            case t.Integral():
                return self.integral(node), Level.BINDER
            case t.Or(()) | t.And(()):
                return self.name("Omega" if isinstance(node, t.And) else "∅"), Level.ATOM
            case t.Or(operands):
                return self.listed(operands, "or", Level.AND), Level.OR
            case t.And(operands):
                return self.listed(operands, "and", Level.NOT), Level.AND
            case t.Not(operand):
                return self.negation(operand), Level.NOT
            case t.Comparison(operands, relations):
                return self.related(operands, relations), Level.COMPARISON
            case t.Member(element, collection):
                return self.listed((element, collection), "in", Level.ADD), Level.COMPARISON
            case t.Outcome():
                return self.outcome(node)
            case s.Chain(sides, relations):
                return self.related(sides, relations), Level.COMPARISON
            case s.Independence():
                return self.independence(node), Level.OR
        return self.atom(node), Level.ATOM

    def atom(self, node: t.Node) -> str:
        match node:
            case t.Number(value, text):
                return self.numeral(text or spell(value))
            case t.Name(name) | t.Parameter(name) | t.Constant(name) | t.Unknown(name):
                return self.name(name)
            case t.RandomVariable(name) | t.Slot(name):
                return self.word(name)
            case t.Literal(value):
                return self.fenced("(", self.numeral(spell(value)), ")")
            case t.Text(text):
                return self.quoted(text)
            case t.Alpha():
                return self.name("alpha")
            case t.Dots():
                return self.symbol("...")
            case t.Subscript(base, index, last):
                return self.scripted(
                    self.name(base), self.listed(filter(None, (index, last)), ":"), None
                )
            case t.Probability(query, given):
                asked = self.listed(query or (t.And(()),))
                return self.function("P", self.conditioned(asked, given))
            case t.Moment(kind, arguments, given):
                inside = self.conditioned(self.listed(arguments), given)
                return self.row([self.name(kind), self.fenced("[", inside, "]")])
            case t.Call(function, arguments, given):
                return self.function(function, self.conditioned(self.listed(arguments), given))
            case t.Evaluated(body, lower, upper):
                inside = self.fenced("[", self.show(body), "]")
                return self.scripted(inside, self.show(lower), self.show(upper))
            case t.Vector(entries, labels):
                pairs = zip(labels, entries, strict=False)
                labelled = self.between([self.listed(pair, ":") for pair in pairs], ",")
                return self.fenced("<", labelled if labels else self.listed(entries), ">")
            case t.Lottery(chances, prizes):
                branches = [self.listed(pair) for pair in zip(chances, prizes, strict=True)]
                return self.fenced("[", self.between(branches, ";"), "]")
            case t.Values(items):
                return self.fenced("{", self.listed(items), "}")
            case t.Range(first, last):
                return self.between([self.show(first), self.show(last) if last else ""], "..")
            case t.Interval(lower, upper, lower_closed, upper_closed):
                return self.fenced(
                    "(["[lower_closed], self.listed((lower, upper)), ")]"[upper_closed]
                )
        return self.quoted(node.span.typed if node.span else "?")

    def word(self, name: str) -> str:
        """A name or a value, in quotes unless it would be read back as it is."""
        return self.name(name) if is_plain(name) else self.quoted(name)

    def prefixed(self, symbol: str, operand: t.Node, level: Level) -> str:
        return self.row([self.symbol(symbol), self.show(operand, level)])

    def term(self, term: t.Node) -> str:
        if isinstance(term, t.Negative):
            return self.prefixed("-", term.operand, Level.BINDER)
        return self.prefixed("+", term, Level.BINDER)

    def product(self, factors: t.Nodes) -> Piece:
        pieces: list[str] = []
        level = Level.PRODUCT
        for at, factor in enumerate(factors):
            text, own = self.piece(factor)
            if own == Level.BINDER and at == len(factors) - 1 and not isinstance(factor, t.Product):
                level = own
            elif own < Level.POWER:
                text = self.fenced("(", text, ")")
            if at:
                pieces.append(self.symbol("*" if _needs_times(factors[at - 1], factor) else " "))
            pieces.append(text)
        return self.row(pieces), level

    def quotient(self, numerator: t.Node, denominator: t.Node) -> Piece:
        if self.stacks_fractions:
            return self.fraction(self.show(numerator), self.show(denominator)), Level.POWER
        above = self.show(numerator, Level.PRODUCT)
        if isinstance(numerator, t.Product) and _is_numeral_pair(
            numerator.factors[-1], denominator
        ):
            above = self.fenced("(", above, ")")  # or `x * 1/2` would read as x times a half
        below, own = self.piece(denominator)
        if own == Level.BINDER and isinstance(denominator, t.Binder):
            return self.fraction(above, below), Level.BINDER
        below = below if own >= Level.POWER else self.fenced("(", below, ")")
        return self.fraction(above, below), Level.QUOTIENT

    def power(self, base: t.Node, exponent: t.Node) -> str:
        return self.scripted(self.show(base, Level.ATOM), None, self.show(exponent))

    def binder(self, node: t.Binder) -> str:
        indices, upper = [], None
        for index in node.indices:
            if isinstance(node, t.Limit) and index.domain:
                indices.append(self.listed((index.name, index.domain), "->"))
            elif isinstance(index.domain, t.Comparison):
                indices.append(self.show(index.domain))
            elif isinstance(index.domain, t.Range) and len(node.indices) == 1:
                indices.append(self.listed((index.name, index.domain.first), "is"))
                upper = self.show(index.domain.last or t.Constant("oo"))
            elif domain := index.domain or _unstated_domain(index.name):
                indices.append(self.listed((index.name, domain), "in"))
            else:
                indices.append(self.show(index.name))
        sign = self.symbol(_SIGNS.get(type(node), type(node).__name__.lower()))
        head = self.scripted(sign, self.between(indices, "index,") if indices else None, upper)
        names = [fold(slot.name) for slot in bound_slots(node)]
        self.bound += names
        body = self.show(node.body, Level.BINDER)
        del self.bound[len(self.bound) - len(names) :]
        return self.between([head, body], " ")

    def integral(self, node: t.Integral) -> str:
        head = self.symbol("int")
        if node.lower:
            upper = self.show(node.upper) if node.upper else None
            head = self.scripted(head, self.show(node.lower), upper)
        differential = self.row([self.symbol("d"), self.show(node.variable)])
        return self.between([head, self.show(node.body, Level.BINDER), differential], " ")

    def negation(self, operand: t.Node) -> str:
        text, own = self.piece(operand)
        bare = own == Level.NOT or own >= Level.POWER
        return self.row([self.symbol("~"), text if bare else self.fenced("(", text, ")")])

    def outcome(self, node: t.Outcome) -> Piece:
        variable, value = node.variable, node.value
        if isinstance(value, t.Slot) and _is_named_after(value, variable):
            return self.word(value.name), Level.ATOM
        bare = node.spelling or (lower_case(variable) if isinstance(value, bool) else "")
        if is_plain(bare) and fold(bare) not in self.bound and not isinstance(value, t.Slot):
            if value is False:
                return self.row([self.symbol("~"), self.name(bare)]), Level.NOT
            return self.name(bare), Level.ATOM
        return self.between([self.word(variable), self.value(value)], "is"), Level.COMPARISON

    def value(self, value: t.Value | t.Slot) -> str:
        if isinstance(value, bool):
            return self.name(str(value).lower())
        if isinstance(value, str):
            return self.word(value)
        return self.show(value if isinstance(value, t.Slot) else number(value))

    def independence(self, node: s.Independence) -> str:
        if len(node.groups) == 2:
            groups = self.between([self.listed(group) for group in node.groups], "_|_")
        else:
            members = (group[0] if len(group) == 1 else t.And(group) for group in node.groups)
            groups = self.between([self.name("independent"), self.listed(members)], " ")
        return self.conditioned(groups, node.given)


def _is_named_after(slot: t.Slot, variable: str) -> bool:
    return fold(slot.name.rstrip("'")) == fold(variable)


def _unstated_domain(index: t.Node) -> t.Node | None:
    if isinstance(index, t.Slot) and index.variable and not _is_named_after(index, index.variable):
        return t.RandomVariable(index.variable)
    return None


def _is_numeral_pair(left: t.Node, right: t.Node) -> bool:
    return isinstance(left, t.Number) and isinstance(right, t.Number)


def _needs_times(left: t.Node, right: t.Node) -> bool:
    """Whether the factors would be misread side by side: as one number, one name, or a call."""
    while isinstance(right, t.Power):
        right = right.base
    if isinstance(right, t.Quotient):
        right = right.numerator if isinstance(right.numerator, t.Number) else right
    if isinstance(right, t.Number | t.Dots) or isinstance(left, t.Dots):
        return True
    if is_arithmetic(right) and is_arithmetic(left):
        return True
    names = t.Name | t.Parameter | t.Slot | t.RandomVariable | t.Constant
    if isinstance(right, names) and right.name in ("x", "X"):
        return isinstance(left, t.Number) is False
    if not isinstance(left, names):
        return False
    return re.fullmatch(r"alpha|[a-z]", left.name) is None or not isinstance(
        right, t.Probability | t.Moment | t.Vector | t.Binder
    )
