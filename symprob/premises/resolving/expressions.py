"""Resolves an expression: what each name outside P( ) means, and each function."""

from __future__ import annotations

import re
from dataclasses import replace
from itertools import pairwise

from symprob import exact
from symprob.errors import NotationError, UnknownName
from symprob.premises.choices import Choice
from symprob.premises.kinds import Independent, ranging, whole_variable
from symprob.premises.resolving.binders import resolve_binder
from symprob.premises.resolving.events import EVENTS, EventResolver
from symprob.premises.resolving.scope import Purpose
from symprob.premises.store import Premises
from symprob.premises.variables import Domain
from symprob.syntax import statements as s
from symprob.syntax import tree as t
from symprob.syntax.build import product
from symprob.syntax.keywords import DECISION_FUNCTIONS, FUNCTIONS
from symprob.syntax.names import GREEK, is_capital, words_of
from symprob.syntax.products import readings
from symprob.syntax.walk import contains, find, map_children, rewrite

ALPHA = t.Parameter("alpha")  # until the whole side is known, and with it the total
CONSTANTS = {"e": "e", "pi": "pi", "oo": "oo", "inf": "oo", "infinity": "oo"}
_ARITY = {"binom": (2,), "log": (1, 2), "Cov": (2,), "Corr": (2,), "E": (1,), "Var": (1,)}
_ANY_ARITY = ("max", "min")


class Resolver(EventResolver):
    def __init__(self, premises: Premises, purpose: Purpose, *statement: t.Node) -> None:
        super().__init__(premises, purpose, *statement)
        self.random = False  # whether a variable's name stands for its value here
        self.in_moment = False

    def quantity(self, node: t.Node) -> t.Node:
        return self._with(node, random=True)

    def scalar(self, node: t.Node) -> t.Node:
        return self._with(node, random=False)

    def _with(self, node: t.Node, random: bool) -> t.Node:
        outer, self.random = self.random, random
        try:
            return self.expression(node)
        finally:
            self.random = outer

    def expression(self, node: t.Node) -> t.Node:
        match node:
            case t.Probability(query, given, letter):
                if letter == "p" and self.is_parameter("p") and self.is_arithmetic(node):
                    return t.Product((t.Parameter("p"), self.expression(query[0])), span=node.span)
                return t.Probability(self.events(query), self.events(given), span=node.span)
            case t.Number():
                return node
            case t.Name(name):
                return self.symbol(name, node)
            case t.Product(factors):
                return self.product(node, factors)
            case t.Power(t.Name(name), exponent) if letters := self.run_of_factors(name):
                return self.expression(t.Product((*letters[:-1], t.Power(letters[-1], exponent))))
            case t.Lottery((first,), (second,)) if str(first) != "1":  # `[0.6, 0.4]`
                return self.vector((first, second), (), node)
            case t.Add() | t.Negative() | t.Quotient() | t.Power() | t.Lottery():
                return map_children(node, self.expression)
            case t.Binder():
                return resolve_binder(self, node)
            case t.Moment():
                return self.moment(node)
            case t.Call():
                return self.call(node)
            case t.Vector(entries, labels):
                return self.vector(entries, labels, node)
            case t.And(entries) if not self.random:
                return self.vector(entries, (), node)
            case t.Integral() | t.Evaluated():
                return self.integral(node)
            case t.Text(text) if self.random:
                return t.RandomVariable(self.variable(text, node.span).name, span=node.span)
            case t.Ambiguous():
                below, beside = readings(node)
                hint = f"Write {below} or {beside}."
                raise NotationError("This division has two readings.", node.span, hint)
            case t.Unreadable(error):
                raise error
        advice = "Events stand inside P( )." if isinstance(node, EVENTS) else None
        raise NotationError(f"{node} has no value here.", node.span, advice)

    def is_arithmetic(self, term: t.Probability) -> bool:
        if term.given or len(term.query) > 1 or isinstance(term.query[0], EVENTS):
            return False
        return all(self.is_parameter(n.name) or not self.knows(n.name) for n in find(t.Name, term))

    def symbol(self, name: str, node: t.Node) -> t.Node:
        """A name outside P( ), or inside the arithmetic of an event."""
        if self.random and is_capital(name) and name in self.vocabulary.variables:
            return self.random_variable(name, node)
        if slot := self.bound.get(name) or self.arbitrary.get(name):
            return slot
        if self.is_parameter(name):
            return t.Parameter(name, span=node.span)
        definition = self.vocabulary.definitions.get(name)
        if definition is not None and not isinstance(definition, EVENTS):
            return self.spelt_out(definition)
        if name in ("MEU", "EVPI") and self.is_utility(name):
            return self.call(t.Call(name.replace("EVPI", "VPI"), (), span=node.span))
        if name.lower().rstrip("'") == "alpha":
            return ALPHA
        if self.random and self.known_variable(name) and (is_capital(name) or len(name) > 1):
            return self.random_variable(name, node)
        if name in CONSTANTS:
            return t.Constant(CONSTANTS[name], span=node.span)
        if letters := self.run_of_factors(name):
            return product(map(self.expression, letters))
        if self.random and is_capital(name):
            if re.fullmatch("[A-Z]{2}", name) and self.purpose is not Purpose.QUESTION:
                return product(self.random_variable(letter, node) for letter in name)
            return self.random_variable(name, node)
        if not self.random and is_capital(name) and (variable := self.known_variable(name)):
            if any(node in moment.given for moment in find(t.Moment, *self.statement)):
                return t.Slot(variable.name, variable.name)  # `E[X Y | Y] = Y E[X | Y]`
            hint = f"Ask for P({name}) or E[{name}]."
            if not variable.is_boolean or self.purpose is Purpose.QUESTION:
                raise UnknownName(f"{name} is a variable, not a number.", node.span, hint)
        return t.Parameter(name, span=node.span)

    def run_of_factors(self, name: str) -> t.Nodes:
        """`np` or `kx` as its letters, if it is no name itself and they are, or one is an index."""
        taken = self.is_parameter(name) or name in self.arbitrary or name in CONSTANTS
        if taken or not 2 <= len(name) <= 3 or name in GREEK or self.knows(name):
            return ()
        before_e = name[-1] == "e" and self.bound and (len(name) == 2 or name[0] in self.bound)
        if name.isalpha() and name.islower() and (name[-1] in self.bound or before_e):
            return tuple(map(t.Name, name))
        return self.letters(name)

    def random_variable(self, name: str, node: t.Node) -> t.Node:
        variable = self.variable(name, node.span)
        if variable.definition:
            return self.spelt_out(variable.definition)
        return t.RandomVariable(variable.name, span=node.span)

    def product(self, node: t.Node, factors: t.Nodes) -> t.Node:
        words = words_of(node) if self.random else None
        if words and self.knows(words):
            return self.random_variable(words, node)
        resolved = [self.expression(factor) for factor in factors]
        for at, (symbol, following) in enumerate(pairwise(resolved)):
            if self.is_loose(symbol) and (isinstance(following, t.Vector) or self.scales(symbol)):
                resolved[at] = ALPHA
        match resolved[0]:  # robotics writes alpha as eta, and statistical physics as 1/Z
            case (t.Parameter("eta") as symbol) | t.Quotient(
                t.Number(), t.Parameter("Z") as symbol
            ):
                if self.is_loose(symbol) and contains(node, (t.Probability, t.Vector)):
                    resolved[0] = ALPHA
        return t.Product(tuple(resolved), span=node.span)

    def scales(self, symbol: t.Node) -> bool:
        """Whether the symbol stands before a vector somewhere, and so is alpha throughout."""
        return any(
            isinstance(following, t.Vector) and str(factor) == str(symbol)
            for node in find(t.Product, *self.statement)
            for factor, following in pairwise(node.factors)
        )

    def is_loose(self, symbol: t.Node) -> bool:
        """Whether this is a symbol to which no premise gives a meaning."""
        if not isinstance(symbol, t.Parameter) or self.is_parameter(symbol.name):
            return False
        known = any(symbol.name in item.unknowns for item in self.premises.items)
        return self.purpose is not Purpose.PREMISE and not known

    def vector(self, entries: t.Nodes, labels: t.Nodes, node: t.Node) -> t.Node:
        outer = self.capitals_are_true, self.must_range
        self.capitals_are_true, self.must_range = True, frozenset()
        try:
            return t.Vector(tuple(map(self.expression, entries)), labels, span=node.span)
        finally:
            self.capitals_are_true, self.must_range = outer

    # Moments and functions

    def moment(self, node: t.Moment) -> t.Node:
        _require_arity(node.kind, node)
        if (node.kind, node.arguments) == ("E", (t.Name("U"),)) and self.is_utility("U"):
            return self.call(t.Call("EU", (), node.given, span=node.span))
        given = self.events(node.given)
        if self.in_moment:  # in `E[E[X | Y]]`, Y is random and not a table's heading
            given = tuple(self.as_random(event) for event in given)
        outer, self.in_moment = self.in_moment, True
        try:
            return t.Moment(node.kind, self.quantities(node.arguments), given, span=node.span)
        finally:
            self.in_moment = outer

    def is_utility(self, name: str) -> bool:
        """Whether the name is free to mean utility, in a model that speaks of it."""
        variable = self.known_variable(name)
        taken = variable and (variable.values or variable.domain is not Domain.OPEN)
        return bool(self.premises.of(Choice)) and not taken

    def as_random(self, event: t.Node) -> t.Node:
        name = whole_variable(event)
        if name and event == ranging(name) and name not in self.bound:
            return t.RandomVariable(name)
        match event:
            case t.Comparison((definition, t.Slot(name, owner))) if (
                name == owner and name not in self.bound
            ):
                return t.Member(definition, t.RandomVariable(name))  # a variable made by `let`
        return event

    def call(self, node: t.Call) -> t.Node:
        name, arguments = node.function, node.arguments
        if name in exact.FUNCTIONS:
            _require_arity(name, node)
            return t.Call(name, tuple(map(self.expression, arguments)), span=node.span)
        if name == "SD":
            variance = t.Moment("Var", arguments, node.given, span=node.span)
            return t.Call("sqrt", (self.moment(variance),))
        if name == "Corr":
            _require_arity(name, node)
            spreads = (t.Call("SD", (argument,), node.given) for argument in arguments)
            covariance = t.Moment("Cov", arguments, node.given)
            return self.expression(t.Quotient(covariance, product(spreads)))
        if len(arguments) == 1 and (self.is_parameter(name) or name == "C"):
            return self.expression(t.Product((t.Name(name), arguments[0]), span=node.span))
        if name not in FUNCTIONS | DECISION_FUNCTIONS or name == "matrix":
            raise NotationError(f"Nothing says what {name}( ) is.", node.span)
        if name in ("pdf", "cdf", "f", "F"):
            from symprob.premises.declaring.laws import resolve_density

            return resolve_density(node, self)
        from symprob.premises.resolving.prospects import averaged, resolve_choice

        return averaged(resolve_choice(node, self), self)

    def integral(self, node: t.Integral | t.Evaluated) -> t.Node:
        if node.lower and not node.upper:
            raise NotationError("Give this integral both of its limits.", node.span)
        slot = t.Slot(str(node.variable or self.running_letter(node.body)))
        with self.binding({slot.name: slot}):
            body = self.expression(node.body)
        resolved = {id(node.variable): slot, id(node.body): body}
        done = map_children(node, lambda part: resolved.get(id(part)) or self.scalar(part))
        done = replace(done, variable=slot)
        if isinstance(done, t.Evaluated):
            return done
        from symprob.premises.resolving.points import over_density

        return over_density(done, self)

    def running_letter(self, body: t.Node) -> str:
        """The variable of an antiderivative: the one that an integral nearby runs over."""
        letters = [n.name for n in find(t.Name, body) if n.name not in CONSTANTS]
        letters += [name[-1] for name in letters if len(name) <= 3 and name not in GREEK]  # `xy`
        letters = [n for n in letters if n not in self.bound and not self.is_parameter(n)]
        integrated = [str(i.variable) for i in find(t.Integral, *self.statement)]
        return next((n for n in [*integrated[::-1], "x", *letters] if n in letters), "x")

    # Whole statements

    def independence(self, statement: s.Independence) -> Independent:
        groups = tuple(self.widened(self.group(members)) for members in statement.groups)
        return Independent(groups, self.group(statement.given), span=statement.span)

    def widened(self, group: t.Nodes) -> t.Nodes:
        """One outcome of a variable with two values says as much as the variable does."""
        if len(group) == 1 and isinstance(group[0], t.Outcome):
            variable = self.vocabulary.variables[group[0].variable]
            if variable.is_finite and len(variable.values) == 2:
                return (ranging(variable.name),)
        return group

    def settled(self, node: t.Node) -> t.Node:
        """The tree with the k of `k P(X=k)` known as a value, though it was met first."""

        def as_slot(part: t.Node) -> t.Node | None:
            return self.arbitrary.get(part.name) if isinstance(part, t.Parameter) else None

        late = self.arbitrary and any(map(as_slot, find(t.Parameter, node)))
        return rewrite(node, as_slot) if late else node


def _require_arity(name: str, node: t.Call | t.Moment) -> None:
    allowed = _ARITY.get(name, (1,))
    if not node.arguments or (name not in _ANY_ARITY and len(node.arguments) not in allowed):
        count = ("one argument", "two arguments")[allowed[0] - 1]
        raise NotationError(f"{name} takes {count}.", node.span)
