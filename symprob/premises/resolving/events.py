"""Resolves what stands inside P( ): each name becomes an outcome of a variable."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import replace

from symprob.errors import NotationError, UnknownName
from symprob.premises.kinds import ranging
from symprob.premises.resolving.comparisons import resolve_comparison, resolve_membership
from symprob.premises.resolving.scope import Purpose, Scope
from symprob.premises.resolving.usage import means_and
from symprob.premises.store import Premises
from symprob.premises.variables import Variable, as_value, label
from symprob.source import Span
from symprob.syntax import tree as t
from symprob.syntax.build import conjunction, conjuncts, negate, numeral_value
from symprob.syntax.names import fold, is_capital, words_of
from symprob.syntax.walk import find, rewrite

EVENTS = (t.Outcome, t.Not, t.And, t.Or, t.Comparison, t.Member)

_USUAL_VARIABLES = re.compile("[xyz]{1,2}")
_TWO_SETS = re.compile(r"([A-TV-Z]'?)([Uun])([A-TV-Z]'?)")  # `AUB` and `AnB`


class EventResolver(Scope, ABC):
    def __init__(self, premises: Premises, purpose: Purpose, *statement: t.Node) -> None:
        super().__init__(premises, purpose, *statement)
        self.capitals_are_true: bool | None = None  # None: only those written as events are
        self.must_range: frozenset[str] = frozenset()

    @abstractmethod
    def quantity(self, node: t.Node) -> t.Node:
        """Arithmetic in which a variable's name stands for its value."""

    def quantities(self, nodes: t.Nodes) -> t.Nodes:
        """Where no capital is, as in `E[x y]`, a variable's small letter stands for the variable.

        Beside its capital, as in `P(X <= x)`, it is an arbitrary value.
        """
        names = [name.name for name in find(t.Name, *nodes)]
        taken = self.bound.keys() | self.arbitrary.keys() | self.vocabulary.definitions.keys()
        small = [n for n in names if n.islower() and n not in taken and not self.is_parameter(n)]
        owners = {
            n: variable for n in small if len(n) == 1 and (variable := self.known_variable(n))
        }
        if any(is_capital(name) or (len(name) > 1 and self.knows(name)) for name in names):
            for name, variable in owners.items():
                if variable.is_finite and variable.name in names:
                    self.arbitrary[name] = t.Slot(name, variable.name)
            return tuple(map(self.quantity, nodes))
        new = [] if self.purpose is Purpose.QUESTION else filter(_USUAL_VARIABLES.fullmatch, small)
        capitals: dict[t.Node, t.Node] = {t.Name(n): t.Name(n.upper()) for n in (*owners, *new)}

        def capitalised(node: t.Node) -> t.Node | None:
            return capitals.get(node) if isinstance(node, t.Name) else None

        return tuple(self.quantity(rewrite(node, capitalised)) for node in nodes)

    def events(self, nodes: Iterable[t.Node]) -> t.Nodes:
        return conjuncts([self.event(node) for node in nodes])

    def event(self, node: t.Node) -> t.Node:
        match node:
            case t.Name(name):
                return self.bare(name, node.span)
            case t.Not():
                return self.negation(node)
            case t.Comparison():
                return resolve_comparison(self, node)
            case t.And(operands):
                return t.And(self.events(operands), span=node.span)
            case t.Or(operands):
                return t.Or(tuple(map(self.happening, operands)), span=node.span)
            case t.Member(element, collection):
                return resolve_membership(self, element, collection, node.span)
            case t.Text(text):
                return self.bare(text, node.span)
            case _ if (number := numeral_value(node)) is not None:
                return self.owned(label(as_value(number)), as_value(number), node.span)
            case t.Negative(operand):
                return negate(self.happening(operand))
            case t.Product(factors):
                return self.side_by_side(node, factors)
            case t.Add((first, *rest)) if all(isinstance(term, t.Negative) for term in rest):
                hyphenated = str(node).replace(" - ", "-")
                if self.knows(hyphenated) or not self.mentions_each(node):
                    return self.bare(hyphenated, node.span)
                return conjunction(map(self.happening, (first, *rest)))
        hint = "An event is a name, or a comparison such as X + Y = 7."
        raise NotationError(f"{node} is not an event.", node.span, hint)

    def mentions_each(self, node: t.Add) -> bool:
        """Whether `A - B` is a difference of events rather than a name such as `X-ray`."""
        parts = [term.operand if isinstance(term, t.Negative) else term for term in node.terms]
        return all(
            not isinstance(p, t.Name) or len(p.name) == 1 or self.knows(p.name) for p in parts
        )

    def happening(self, node: t.Node) -> t.Node:
        """An event under `not` or `or`, where a Boolean capital can only mean "is true"."""
        outer, self.capitals_are_true = self.capitals_are_true, self.capitals_are_true is not False
        try:
            return self.event(node)
        finally:
            self.capitals_are_true = outer

    def negation(self, node: t.Not) -> t.Node:
        operand = node.operand
        if isinstance(operand, t.Not) and self.caret_is_and(operand):  # `~a^c`
            return self.event(t.And((t.Not(operand.operand), t.Name(operand.caret))))
        if self.caret_is_and(node):
            return self.event(t.And((operand, t.Name(node.caret, span=node.span))))
        if isinstance(operand, t.Name) and node.caret and (letters := self.letters(operand.name)):
            return self.event(t.And((*letters[:-1], t.Not(letters[-1]))))  # `AB^c`
        return negate(self.happening(operand))

    def caret_is_and(self, node: t.Not) -> bool:
        return bool(node.caret) and means_and(node, self.mentions(node.caret))

    def side_by_side(self, node: t.Node, parts: t.Nodes) -> t.Node:
        """Several words for one name or, as in `A B^c`, several events."""
        words = words_of(node)
        if words and (self.knows(words) or not all(self.mentions_apart(p) for p in parts)):
            return self.bare(words, node.span)
        return conjunction(map(self.event, parts))

    def mentions_apart(self, word: t.Node) -> bool:
        name = str(word).rstrip("'")
        return isinstance(word, t.Name) and (len(name) == 1 or self.knows(name))

    def letters(self, name: str) -> t.Nodes:
        """`ABC` as its letters, if it is no name itself and each of them is."""
        letters = re.findall(r"[A-Za-z](?:_?\d+)?'?", name)
        if (
            not 2 <= len(set(letters)) == len(letters)
            or "".join(letters) != name
            or self.knows(name)
        ):
            return ()
        known = all(self.mentions(letter.rstrip("'")) for letter in letters)
        return tuple(map(t.Name, letters)) if known else ()

    # A name alone

    def bare(self, name: str, span: Span | None) -> t.Node:
        if name in self.bound:
            return self.at_slot(self.bound[name], span)
        vocabulary = self.vocabulary
        if is_capital(name) and name in vocabulary.variables:
            return self.capital(vocabulary.variables[name], span)
        if name in vocabulary.aliases:
            return self.aliased(name, span)
        if self.is_parameter(name) and not vocabulary.variable(name):
            raise UnknownName(f"{name} is a parameter, not an event.", span)
        variable = self.known_variable(name)
        names_variable = variable and (is_capital(name) or name == variable.name)
        if vocabulary.owners(name) and not names_variable:
            return self.owned(name, name, span)
        if isinstance(definition := self.definition(name), EVENTS):
            return self.spelt_out(definition)
        if variable is None:
            if (other := self.unusual(name, span)) is not None:
                return other
            variable = self.variable(name, span)
        if is_capital(name):
            return self.capital(variable, span)
        return self.small(variable, name, span)

    def unusual(self, name: str, span: Span | None) -> t.Node | None:
        """The event that an unknown name means if it is marked, or made of other names."""
        if self.alias(name):
            return self.aliased(name, span)
        if len(name) > 1 and name[-1] in "+-":
            event = self.happening(t.Name(name[:-1], span=span))
            return event if name[-1] == "+" else negate(event)
        if name in ("Omega", "Ω", "∅"):
            return t.Or((), span=span) if name == "∅" else t.And((), span=span)
        if name in ("+", "-") and (self.purpose is not Purpose.QUESTION or self.knows("+")):
            test = self.known_variable("+") or self.declare(Variable("+"))
            return t.Outcome(test.name, name == "+", span=span)
        if name in ("+", "-"):
            hint = f"Say which: alias {name} = positive"
            raise UnknownName(f"{name} names no event.", span, hint)
        if (sets := _TWO_SETS.fullmatch(name)) and not self.knows(sets[2]):
            operands = t.Name(sets[1], span=span), t.Name(sets[3], span=span)
            if all(self.mentions(operand.name[0]) for operand in operands):
                return self.event(t.And(operands) if sets[2] == "n" else t.Or(operands))
        if letters := self.letters(name):
            return conjunction(map(self.event, letters))
        if not name.endswith("'"):
            return None
        if is_capital(name):
            return negate(self.happening(t.Name(name[:-1], span=span)))
        variable = self.variable(name.rstrip("'"), span)
        return self.at_slot(t.Slot(name, variable.name), span)

    def aliased(self, name: str, span: Span | None) -> t.Node:
        meaning = self.alias(name)
        if isinstance(meaning, t.Name) and not is_capital(name) and self.known_variable(name):
            return self.small(self.variable(name, span), meaning.name.lower(), span)
        if isinstance(meaning, t.Name) and fold(name) in self.vocabulary.events:
            return self.happening(meaning)
        return self.event(self.spelt_out(meaning or t.Name(name, span=span)))

    def capital(self, variable: Variable, span: Span | None) -> t.Node:
        if variable.name in self.bound:
            return self.at_slot(self.bound[variable.name], span)
        if variable.is_boolean and variable.name not in self.must_range:
            as_event = self.capitals_are_true
            if self.is_event(variable.name) if as_event is None else as_event:
                return self.truth(variable, variable.name, span)
        return self.at_slot(t.Slot(variable.name, variable.name), span)

    def is_event(self, name: str) -> bool:
        """Whether the document writes the capital as an event, or this statement uses `or`."""
        if fold(name) in self.vocabulary.events:
            return True
        unions = find(t.Or, *self.statement)
        return any(name in map(str, find(t.Name, union)) for union in unions)

    def small(self, variable: Variable, name: str, span: Span | None) -> t.Node:
        for bound, slot in self.bound.items():  # `x1` under `sum_{x_1}`
            if slot.variable == variable.name and bound.islower() and fold(bound) == fold(name):
                return self.at_slot(slot, span)
        if variable.name in self.must_range:
            return self.at_slot(t.Slot(variable.name, variable.name), span)
        if variable.is_boolean:
            return self.truth(variable, name, span)
        return self.at_slot(self.arbitrary_value(name, variable), span)

    def truth(self, variable: Variable, spelling: str, span: Span | None) -> t.Node:
        true = self.value(variable, True, span)
        return t.Outcome(variable.name, true, spelling if true is True else "", span=span)

    def owned(self, name: str, written: t.Value, span: Span | None) -> t.Node:
        """The outcome that a value alone names."""
        owners = self.vocabulary.owners(name)
        if not owners:
            raise UnknownName(f"No variable has the value {name}.", span, f"Write it as X={name}.")
        if len(owners) > 1:
            choices = " or ".join(f"{owner.name}={name}" for owner in owners[:6])
            raise UnknownName(f"{name} is a value of several variables.", span, f"Write {choices}.")
        spelling = name if isinstance(written, str) else ""
        return t.Outcome(owners[0].name, self.value(owners[0], written, span), spelling, span=span)

    def at_slot(self, slot: t.Slot, span: Span | None) -> t.Node:
        """The event that the slot's variable takes the slot's value."""
        if slot.variable is None:
            hint = f"Say whose value it is, as in X={slot.name}."
            raise UnknownName(f"{slot.name} is a number here, not an event.", span, hint)
        definition = self.vocabulary.variables[slot.variable].definition
        if definition is not None:
            return t.Comparison((definition, slot), ("=",), span=span)
        return t.Outcome(slot.variable, slot, span=span)

    # Independences

    def group(self, members: t.Nodes) -> t.Nodes:
        """One side of an independence, where a name stands for all its variable's values."""
        outer, self.capitals_are_true = self.capitals_are_true, False
        try:
            events = self.events(members)
        finally:
            self.capitals_are_true = outer
        return tuple(
            replace(ranging(event.variable), span=event.span)
            if isinstance(event, t.Outcome) and isinstance(event.value, t.Slot)
            else event
            for event in events
        )
