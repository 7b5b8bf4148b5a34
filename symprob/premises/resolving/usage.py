"""What a whole document's way of writing says about its undeclared names."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from itertools import takewhile

from symprob.premises.store import Premises
from symprob.premises.variables import BOOLEAN, Domain
from symprob.syntax import statements as s
from symprob.syntax import tree as t
from symprob.syntax.build import numeral_value
from symprob.syntax.names import TRUTH, fold, is_capital, words_of
from symprob.syntax.walk import contains, walk


def is_fact(chain: s.Chain) -> bool:
    """Whether the chain gives one probability or utility outright: `P(s | m) = 0.7`."""
    if chain.checked or chain.relations != ("=",):
        return False
    left, right = chain.sides
    states = isinstance(left, t.Probability) or (isinstance(left, t.Call) and left.function == "U")
    return states and not contains(right, (t.Probability, t.Moment, t.Unreadable))


def as_premise(statement: s.Statement) -> s.Statement | None:
    """The statement as a premise, or None if it is a question."""
    if isinstance(statement, s.Chain) and is_fact(statement):
        return s.Given(statement, span=statement.span)
    match statement:
        case s.Chain((t.Name(name), t.Lottery() as lottery), ("=",), _, False):
            return s.Let(name, lottery, span=statement.span) if _names_one(lottery) else None
    meant = isinstance(statement, s.Malformed) and statement.premise
    return statement if meant or isinstance(statement, s.PremiseStatement) else None


def restated_facts(chain: s.Statement) -> list[s.Statement]:
    """The facts in `P(a) = 1/8 = 0.125` or `P(a) = P(b) = 1/2`, which show no working."""
    if not isinstance(chain, s.Chain) or chain.checked or len(chain.sides) < 3:
        return []
    terms = list(takewhile(lambda side: isinstance(side, t.Probability), chain.sides))
    numerals = chain.sides[len(terms) :]
    is_plain = numerals and all(numeral_value(side) is not None for side in numerals)
    if not is_plain or set(chain.relations[: len(terms)]) != {"="}:
        return []
    return [s.stating(term, "=", numerals[0], chain.span) for term in terms]


def _names_one(lottery: t.Lottery) -> bool:
    """Whether `L = [...]` names a lottery, rather than a vector or a stochastic matrix."""
    rows = (map(numeral_value, row) for row in zip(lottery.chances, lottery.prizes, strict=True))
    return len(lottery.chances) > 1 and any(sum(filter(None, row)) != 1 for row in rows)


def noting_usage(premises: Premises, statements: Iterable[s.Statement]) -> Premises:
    """The premises, knowing which names the statements use as Booleans and as events."""
    vocabulary = premises.vocabulary
    booleans, events = _usage(statements, premises)
    if not booleans:
        return premises
    known = {name for name in booleans if (v := vocabulary.variable(name)) and v.is_finite}
    if booleans - known <= vocabulary.booleans and events <= vocabulary.events:
        return premises
    noted = premises.copy()
    noted.vocabulary.booleans |= booleans
    noted.vocabulary.events |= events
    for name in booleans:
        variable = vocabulary.variable(name)
        if variable and variable.domain is Domain.OPEN and not variable.values:
            noted.declare(replace(variable, values=BOOLEAN, domain=Domain.FINITE))
    return noted


def _usage(statements: Iterable[s.Statement], premises: Premises) -> tuple[set[str], set[str]]:
    as_events: list[t.Node] = []  # bare names here are Boolean, and capitals mean "is true"
    as_booleans: list[t.Node] = []
    carets: list[t.Not] = []
    letter_is_known = False
    for statement in statements:
        chain = statement.chain if isinstance(statement, s.Given) else statement
        scalar = isinstance(chain, s.Chain) and (chain is not statement or is_fact(chain))
        scalar = scalar and not contains(chain, (t.Vector, t.Binder))
        if isinstance(statement, s.Exclusive):
            as_events += statement.events
        for node in walk(statement):
            match node:
                case t.Name(name):
                    letter_is_known |= name in ("c", "C")
                case t.Probability(query, given) | t.Moment(_, query, given):
                    listed = query + given if isinstance(node, t.Probability) else given
                    as_events += listed if scalar else filter(_is_complement, listed)
                case t.Not(operand, caret):
                    (carets if caret else as_events).append(node)
                    as_booleans += [operand] if not caret else []
                case t.Or(operands):
                    as_booleans += operands
                    as_events += filter(_is_complement, operands)
                case t.And(operands):
                    as_events += filter(_is_complement, operands)
                case t.Comparison((subject, t.Name(value)), ("=" | "!=",)) if _is_truth(value):
                    as_booleans.append(subject)
    if not (as_events or as_booleans or carets):
        return set(), set()
    letter_is_known |= premises.vocabulary.variable("c") is not None
    as_events += [node.operand for node in carets if not means_and(node, letter_is_known)]
    event_names = [name for node in as_events for name in _bare_names(node)]
    booleans = {*event_names, *(name for node in as_booleans for name in _bare_names(node))}
    return set(map(fold, booleans)), {fold(name) for name in event_names if is_capital(name)}


def means_and(node: t.Not, letter_is_known: bool) -> bool:
    """Whether `a^c` is "a and c". After a capital, as in `A^c`, a small c is a complement."""
    capitals = any(
        isinstance(part, t.Name) and is_capital(part.name) for part in walk(node.operand)
    )
    return node.caret in ("c", "C") and letter_is_known and (node.caret == "C") == capitals


def _is_truth(word: str) -> bool:
    return word.lower() in TRUTH and word not in ("t", "f")


def _is_complement(event: t.Node) -> bool:
    primed = isinstance(event, t.Name) and is_capital(event.name) and event.name.endswith("'")
    return primed or (isinstance(event, t.Negative) and not isinstance(event.operand, t.Number))


def _bare_names(event: t.Node) -> list[str]:
    match event:
        case t.Not(operand) | t.Negative(operand):
            return _bare_names(operand)
        case t.And(operands) | t.Or(operands):
            return [name for operand in operands for name in _bare_names(operand)]
    name = event.text if isinstance(event, t.Text) else words_of(event)
    return [name.rstrip("'+-")] if name else []
