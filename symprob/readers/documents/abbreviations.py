"""An author's own names for quantities, such as `Z = 0.3 + 0.2`, replaced by their meanings."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from itertools import islice

from symprob import limits
from symprob.readers.documents.document import Formula, Role, Section
from symprob.readers.documents.words import SYMBOLS
from symprob.syntax import tree as t
from symprob.syntax.names import GREEK, is_capital
from symprob.syntax.statements import Chain, Let, Statement
from symprob.syntax.terms import has_alpha, has_terms
from symprob.syntax.walk import contains, find, rewrite, walk

_CONSTANTS = {"c", "m"}
_RUN = 3  # the most letters that are read as a product, as in `npq`


@t.node
class Abbreviation(Statement):
    name: str
    meaning: t.Node


def write_out(exercise: Section, known: Collection[str]) -> None:
    """Leave no abbreviation in the exercise. A `known` name has a meaning in the problem.

    A name has its latest meaning. One that is given only once has it throughout, since "where
    n = 5" follows the formula.
    """
    if not known:
        _give_letters(exercise)
    formulas = list(exercise.formulas(own=True))
    if not any(isinstance(each.statement, Abbreviation) for each in formulas):
        return
    taken = {*known, *_variables([each.statement for each in formulas])}
    given = [a for each in formulas if (a := _abbreviation(each)) and a.name not in taken]
    counts = Counter(each.name for each in given)
    meanings: dict[str, t.Node] = {}
    for each in given:
        if counts[each.name] == 1:
            _learn(each, meanings)

    def visit(section: Section) -> None:
        items, section.content = section.content, []
        for item in items:
            if isinstance(item, Section) and item.is_part:
                visit(item)
            elif isinstance(item, Formula) and isinstance(chain := item.statement, Chain):
                usable = _usable(meanings, chain.sides)
                sides = (replace(_expanded(side, usable), span=side.span) for side in chain.sides)
                item = replace(item, statement=replace(chain, sides=tuple(sides)))
            elif isinstance(item, Formula) and isinstance(item.statement, Abbreviation):
                if _abbreviation(item) and item.statement.name in counts:
                    _learn(item.statement, meanings)
                    continue
                if not (_abbreviation(item) and _is_variable(item.statement, known)):
                    continue
                definition = Let(
                    item.statement.name, item.statement.meaning, span=item.statement.span
                )
                item = Formula(definition, Role.GIVEN, in_words=True)
            section.content.append(item)

    visit(exercise)


def _give_letters(section: Section) -> None:
    """With no problem, `mu = E[X]` gives the term a letter, which others may share."""
    for at, item in enumerate(section.content):
        if isinstance(item, Section) and item.is_part:
            _give_letters(item)
        if not isinstance(item, Formula):
            continue
        named = item.statement
        if isinstance(named, Abbreviation) and isinstance(named.meaning, t.Moment | t.Probability):
            letter = t.Name(named.name, span=named.span)
            fact = Chain((named.meaning, letter), ("=",), ("",), span=named.span)
            section.content[at] = replace(item, statement=fact)


def _is_variable(abbreviation: Abbreviation, known: Collection[str]) -> bool:
    """Whether it defines a random variable by others, as `T = U + V` does."""
    names = {name.name for name in find(t.Name, abbreviation.meaning)}
    is_new = abbreviation.name not in {*known, *names}
    is_random = is_capital(abbreviation.name) or "hat" in abbreviation.name
    is_scalar = not has_terms(abbreviation.meaning) and not contains(abbreviation.meaning, t.Vector)
    return is_new and is_random and is_scalar and any(map(is_capital, names))


def _abbreviation(formula: Formula) -> Abbreviation | None:
    """The one that a formula makes. "When p = 1" speaks of one case, and makes none."""
    statement = formula.statement
    holds = formula.role in (Role.CLAIM, Role.GIVEN) and not formula.hedged
    return statement if holds and isinstance(statement, Abbreviation) else None


def _usable(meanings: Mapping[str, t.Node], sides: t.Nodes) -> Mapping[str, t.Node]:
    """Beside a term or a vector, alpha is what normalises it, and not the last value given."""
    scaled = filter(has_alpha, sides)
    if "alpha" in meanings and any(contains(side, (t.Probability, t.Vector)) for side in scaled):
        return {name: meaning for name, meaning in meanings.items() if name != "alpha"}
    return meanings


def _learn(abbreviation: Abbreviation, meanings: dict[str, t.Node]) -> None:
    meaning = _expanded(abbreviation.meaning, _usable(meanings, (abbreviation.meaning,)))
    size = sum(1 for _ in islice(walk(meaning), limits.MACRO_EXPANSIONS + 1))
    limits.require(size, limits.MACRO_EXPANSIONS, "terms in an abbreviation", abbreviation.span)
    meanings[abbreviation.name] = meaning


def _variables(statements: list[Statement]) -> Iterator[str]:
    """The names that are events, indices or part of a premise, and so stand for no one number."""
    for statement in statements:
        is_premise = not isinstance(statement, Chain | Abbreviation)
        for node in [statement] if is_premise else walk(statement):
            match node:
                case t.Index(name=part) | t.Integral(variable=part):
                    yield from (name.name for name in find(t.Name, part))
                case t.Probability() | t.Subscript():
                    yield from (name.name for name in find(t.Name, node))
                case t.Moment():  # but `mu` in `E[(X - mu)^2]` is a number
                    yield from (n.name for n in find(t.Name, node) if not _is_constant(n.name))
                case Statement() if is_premise:
                    yield from (name.name for name in find(t.Name, node))


def _is_constant(name: str) -> bool:
    return name in _CONSTANTS or name.partition("_")[0] in GREEK


def _expanded(node: t.Node, meanings: Mapping[str, t.Node]) -> t.Node:
    def factors(name: str) -> list[t.Node] | None:
        if name in meanings:
            return [meanings[name]]
        is_run = len(name) <= _RUN and name.isalpha() and name.islower() and name not in SYMBOLS
        if is_run and any(letter in meanings for letter in name):
            return [meanings.get(letter, t.Name(letter)) for letter in name]
        return None

    def change(part: t.Node) -> t.Node | None:
        match part:
            case t.Probability():
                return part
            case t.Moment():
                constants = {t.Name(n): m for n, m in meanings.items() if _is_constant(n)}
                return rewrite(part, lambda n: constants.get(n) if isinstance(n, t.Name) else None)
            case t.Call(function) if function.isupper():  # its arguments are actions and outcomes
                return part
            case t.Name(name) if found := factors(name):
                return found[0] if len(found) == 1 else t.Product(tuple(found), span=part.span)
            case t.Power(t.Name(name), exponent) if (found := factors(name)) and len(found) > 1:
                power = t.Power(found[-1], rewrite(exponent, change))
                return t.Product((*found[:-1], power), span=part.span)
        return None

    return rewrite(node, change)
