"""Settles what an exercise's names stand for, where no problem says: events, letters, functions."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import pairwise

from symprob.errors import SymprobError
from symprob.premises.resolving.usage import means_and
from symprob.syntax import statements as s
from symprob.syntax import tree as t
from symprob.syntax.build import (
    ONE,
    conjunction,
    conjuncts,
    factors_of,
    negate,
    numeral_value,
    subtract,
)
from symprob.syntax.loose_subscripts import with_indices, with_subscripts
from symprob.syntax.matrices import multiplied_out
from symprob.syntax.names import GREEK, capitalised, is_capital, words_of
from symprob.syntax.products import Piece, shaped
from symprob.syntax.subscripts import index_letters, subscript_of
from symprob.syntax.terms import CONSTANTS, events_of, subjects
from symprob.syntax.walk import contains, find, map_children, walk

OUTCOME = t.Name("Outcome")  # the variable of `P(2)`
_LETTER = r"[A-Za-z](?:_?\d+|_[a-z])?'?"
_RUN = re.compile(rf"(?P<letters>[A-Za-z]{{1,2}})(?P<last>{_LETTER})")
_USUAL_FUNCTIONS = {"f", "g", "h", "phi", "psi"}
_PLAINLY_RANDOM = re.compile(r"\A(?:[A-Z]|[a-z]?[xyz]{1,2}\Z)|hat|bar")
_USUAL_CONSTANTS = {*"abcdijkmn", "mu", "sigma", "pi"}
_MEAN_OF = re.compile(r"E(?P<name>[WXYZ](?:_\w+)?)")  # `EX`
_LONG_NAME = 7  # letters, in which one that is left out is a slip of the finger
_SURE = ("Omega", "Ω", "∅")


class Notation:
    """The way that one exercise writes. `known` names have a meaning from its premises."""

    def __init__(self, chains: Iterable[s.Chain], known: Iterable[str]) -> None:
        sides = [side for chain in chains for side in chain.sides]
        self.known = set(known)
        self.counts = any(call.function in ("factorial", "binom") for call in find(t.Call, *sides))
        self.noises = _noises(find(t.Moment, *sides))
        applications = [pair for side in sides for pair in _applications(side)]
        self.functions = {name.name for name, inside in applications if _is_argument(inside)}
        applied = {id(name) for name, _ in applications}
        self.letters = {name.name for name in find(t.Name, *sides) if id(name) not in applied}
        self.functions -= self.letters - _USUAL_FUNCTIONS
        events = (event for term in find(t.Probability, *sides) for event in events_of(term))
        self.events = Counter(str(name) for event in events for name in subjects(event))
        self.lookalikes = dict(_lookalikes(self.events))
        self.misspelt = dict(_misspellings(self.events))

    def settled(self, chain: s.Chain) -> s.Chain:
        chain = with_subscripts(with_indices(chain), ())
        return replace(chain, sides=tuple(map(self._side, chain.sides)))

    def _side(self, side: t.Node) -> t.Node:
        try:
            return replace(self.quantity(_as_vector(multiplied_out(side))), span=side.span)
        except SymprobError as error:
            return t.Unreadable(error.at(side.span), span=side.span)

    # Outside P( )

    def quantity(self, node: t.Node, random: bool = False) -> t.Node:
        match node:
            case t.Probability(query, given):
                if self.counts and (ways := _permutations(node)):
                    return ways
                events = self.listed(query)
                is_draws = len(set(events)) < len(events) and t.Dots() not in events
                if is_draws or sum(numeral_value(event) is not None for event in query) > 1:
                    query = (t.Text(", ".join(map(str, query))),)  # one outcome
                if query == given and len(str(query[0])) > 2 and isinstance(query[0], t.Name):
                    query = (t.Text(f"{query[0]} again"),)
                return replace(node, query=self.listed(query), given=self.listed(given))
            case t.Call("cdf", (variable, point), given):
                below = t.Comparison((variable, point), ("<=",))
                return self.quantity(t.Probability((below,), given, span=node.span))
            case t.Moment(_, arguments, given):
                inside = tuple(self.quantity(each, random=True) for each in arguments)
                return replace(node, arguments=inside, given=self.listed(given))
            case t.Name(name) if mean := _MEAN_OF.fullmatch(name):
                return t.Moment("E", (t.Name(mean["name"]),), span=node.span)
            case t.Power(t.Name(name) as base, exponent) if not _is_bracketed(base) and (
                mean := _MEAN_OF.fullmatch(name)
            ):
                return t.Moment("E", (t.Power(t.Name(mean["name"]), exponent),), span=node.span)
            case t.Name(name) if random and _stem(node) in self.noises:
                return replace(node, name=capitalised(name))
            case t.Subscript(base) if random and base in self.noises:
                return replace(node, base=capitalised(base))
            case t.Call("factorial", (t.Name(name) as run,)) if not _is_bracketed(run) and (
                letters := self.run_of_letters(name, random)
            ):
                return t.Product((*letters[:-1], t.Call("factorial", letters[-1:])), span=node.span)
            case t.Name(name) if letters := self.run_of_letters(name, random):
                factors = tuple(self.quantity(letter, random) for letter in letters)
                return t.Product(factors, span=node.span)
            case t.Power(t.Name(name), exponent) if letters := self.run_of_letters(name, random):
                last = t.Power(letters[-1], self.quantity(exponent, random))
                return t.Product((*letters[:-1], last), span=node.span)
            case t.Product(factors):
                applied = self.applied(_with_operators(factors))
                parts = [p for each in applied for p in factors_of(self.quantity(each, random))]
                return t.Product(tuple(parts), span=node.span) if parts[1:] else parts[0]
            case t.Ambiguous(joints, factors) if len(self.applied(factors)) < len(factors):
                return self.quantity(_with_functions(self, joints, factors), random)
            case t.Index():
                return replace(node, domain=node.domain and self.quantity(node.domain))
            case t.Integral(variable, _, _, body):
                used = {name.name for name in find(t.Name, body)}
                if str(variable) not in used and str(variable).lower() in used:  # `c dC`
                    variable = t.Name(str(variable).lower())
                settled = map_children(node, lambda child: self.quantity(child, random))
                return replace(settled, variable=variable)
            case t.Sum((t.Index(t.Name() as counter, None),), body) | t.Prod(
                (t.Index(t.Name() as counter, None),), body
            ) if counter.name in index_letters(body) and not contains(body, t.Probability):
                index = t.Index(counter, t.Range(ONE, t.Name("n" if counter.name != "n" else "N")))
                return replace(node, indices=(index,), body=self.quantity(body, random))
            case t.Subscript() | t.Unreadable():
                return node
            case t.Vector(entries):
                return replace(node, entries=tuple(map(self.quantity, entries)))
            case t.Call(function) if function.isupper():  # its arguments are actions and outcomes
                return node
        return map_children(node, lambda child: self.quantity(child, random))

    def applied(self, factors: t.Nodes) -> list[t.Node]:
        """The factors, with each function and the bracket after it as one."""
        result: list[t.Node] = []
        for factor in factors:
            bracket = factor.base if isinstance(factor, t.Power) else factor
            name = result[-1] if result else None
            if name and _is_applied(name, bracket) and self.is_function(name, bracket):
                arguments = bracket.operands if isinstance(bracket, t.And) else (bracket,)
                call = t.Call(str(name), arguments, span=name.span)
                result[-1] = replace(factor, base=call) if isinstance(factor, t.Power) else call
            else:
                result.append(factor)
        return result

    def is_function(self, name: t.Node, bracket: t.Node) -> bool:
        listed = isinstance(bracket, t.And) and numeral_value(bracket.operands[0]) is None
        if isinstance(bracket, t.And) and not listed and str(name) == "alpha":
            return False
        is_plain = _is_argument(bracket) and not isinstance(bracket, t.Number)
        return listed or is_plain or str(name) in self.functions or not isinstance(name, t.Name)

    def run_of_letters(self, name: str, random: bool) -> t.Nodes:
        """`np` or `aX_i` as a product. Capitals alone, as in `SE`, are a name outside a mean."""
        run = _RUN.fullmatch(name)
        if not run or name in self.known or name.partition("_")[0] in GREEK | CONSTANTS:
            return ()
        letters = [*run["letters"], run["last"]]
        alone = sum(letter in self.letters for letter in letters)
        is_acronym = name[:2].isupper() and not random and alone < len(letters)
        is_word = name[0].isupper() and name[1].islower() and alone < len(letters)
        if is_acronym or is_word or (len(letters) > 2 and alone < 2):
            return ()
        return tuple(map(t.Name, letters))

    # Inside P( )

    def listed(self, events: t.Nodes) -> t.Nodes:
        return conjuncts(map(self.event, events))

    def event(self, node: t.Node) -> t.Node:
        match node:
            case t.Name(name):
                return self.named(name, node)
            case t.Not(t.Name(name), caret) if caret and isinstance(
                run := self.named(name, node), t.And
            ):
                return conjunction([*run.operands[:-1], negate(run.operands[-1])])  # `AB^c`
            case t.Negative(operand) if numeral_value(node) is None:
                return negate(self.event(operand))
            case t.Not(operand, caret) if means_and(node, caret in self.events):
                return conjunction([self.event(operand), t.Name(caret)])
            case t.Not(operand):
                return negate(self.event(operand))
            case t.And() | t.Or():
                return map_children(node, self.event)
            case t.Union() | t.Intersection():
                return replace(node, body=self.event(node.body))
            case t.Comparison((t.Name(name), t.Name(value)), ("=",)) if name == value:
                return replace(node, operands=(t.Name(capitalised(name)), t.Name(value)))
            case t.Comparison((first, *rest)) if not _is_phrase(first):
                is_value = node.relations in (("=",), ("!=",)) and words_of(rest[0]) is not None
                return node if is_value else map_children(node, self.operand)
            case t.Product(factors) if all(map(self.is_event, factors)):
                return conjunction(map(self.event, factors))
            case t.Add((first, t.Negative(other))) if self.is_event(first) and self.is_event(other):
                return conjunction([self.event(first), negate(self.event(other))])
            case t.Text() | t.Subscript() | t.Dots() | t.Member(_, t.Values() | t.Interval()):
                return node
            case _ if numeral_value(node) is not None:
                return t.Comparison((OUTCOME, node), ("=",), span=node.span)
        if contains(node, t.Probability):
            return node
        typed = node.span.passage.text[node.span.start : node.span.end] if node.span else str(node)
        return t.Text(" ".join(typed.split()), span=node.span)

    def operand(self, node: t.Node) -> t.Node:
        return node if isinstance(node, t.Name) else self.quantity(node, random=True)

    def named(self, name: str, node: t.Node) -> t.Node:
        if name == "-" or (name.endswith("-") and name not in self.known):
            return t.Not(t.Name(name[:-1] or "+", span=node.span), span=node.span)
        if len(name) > 1 and name.endswith("+"):
            return t.Name(name[:-1], span=node.span)
        letters = re.findall(_LETTER, name)
        is_run = "".join(letters) == name and 1 < len(letters) == len(set(letters))
        if is_run and name not in self.known and all(map(self.is_lettered_event, letters)):
            return t.And(tuple(t.Name(each, span=node.span) for each in letters), span=node.span)
        if name in self.lookalikes:
            return t.Text(self.lookalikes[name], span=node.span)
        return t.Name(self.misspelt.get(name, name), span=node.span)

    def is_lettered_event(self, letter: str) -> bool:
        stem = letter.rstrip("'")
        return stem in self.events or ("_" in stem and is_capital(stem))

    def is_event(self, node: t.Node) -> bool:
        """Whether it is an event by itself, and not one word of a phrase."""
        if isinstance(node, t.Name):
            is_letter = re.fullmatch(_LETTER, node.name) is not None
            return is_letter or node.name in _SURE or node.name in self.known
        return isinstance(node, t.Not | t.Or | t.And | t.Subscript | t.Union | t.Intersection)


def _with_operators(factors: t.Nodes) -> t.Nodes:
    """`E^2 X` and `ln y`, which the grammar takes for products."""
    match factors:
        case t.Power(t.Name("E"), t.Number() as exponent), operand, *rest:
            return t.Power(t.Moment("E", (operand,)), exponent), *_with_operators(tuple(rest))
        case t.Name("ln" | "log"), operand, *rest:
            return t.Call("log", (operand,)), *_with_operators(tuple(rest))
        case first, *rest:
            return first, *_with_operators(tuple(rest))
    return ()


def _noises(moments: Iterable[t.Moment]) -> set[str]:
    """The small letters that are random, as `u` is in `Var(2u)`, and would pass for constants."""
    found = {"epsilon"}
    for argument in (each for moment in moments for each in moment.arguments):
        bases = [power.base for power in find(t.Power, argument) if power.base == t.Name("e")]
        names = [
            n for n in walk(argument) if isinstance(n, t.Name | t.Subscript) and n not in bases
        ]
        stems = set(map(_stem, names))
        stems |= {
            letter for stem in stems if len(stem) == 2 and stem not in GREEK for letter in stem
        }
        if not any(map(_PLAINLY_RANDOM.search, stems)) and not contains(argument, t.Call):
            found |= {stem for stem in stems if len(stem) == 1 or stem in GREEK}
    return found - _USUAL_CONSTANTS


def _stem(name: t.Node) -> str:
    return sub.base if (sub := subscript_of(name)) else str(name)


def _is_bracketed(node: t.Node) -> bool:
    return bool(node.span and node.span.passage.text[node.span.start] == "(")


def _permutations(term: t.Probability) -> t.Node | None:
    """`P(5, 2)`, among factorials."""
    match term:
        case t.Probability((t.Number() as n, t.Number() as k), ()) if n.value >= k.value:
            above, below = (t.Call("factorial", (each,)) for each in (n, subtract(n, k)))
            return t.Quotient(above, below, span=term.span)
    return None


def _is_phrase(subject: t.Node) -> bool:
    """Whether what is compared is described in words, as in `P(number of heads > 2)`."""
    return len((words_of(subject) or "").split()) > 1 and len(str(subject)) > 7


def _as_vector(side: t.Node) -> t.Node:
    """`(0.6, 0.4)` and `[0.6, 0.4]`, as a whole side."""
    return t.Vector(side.operands, span=side.span) if isinstance(side, t.And) else side


def _applications(side: t.Node) -> Iterator[tuple[t.Name, t.Node]]:
    for node in walk(side):
        if isinstance(node, t.Product | t.Ambiguous):
            for name, factor in pairwise(node.factors):
                bracket = factor.base if isinstance(factor, t.Power) else factor
                if isinstance(name, t.Name) and _is_applied(name, bracket):
                    yield name, bracket


def _is_applied(name: t.Node, bracket: t.Node) -> bool:
    """Whether a round bracket follows the name with nothing between."""
    if not isinstance(name, t.Name | t.Subscript | t.Not) or not name.span or not bracket.span:
        return False
    text = bracket.span.passage.text
    return name.span.end == bracket.span.start and text[bracket.span.start] in "(⟨"


def _is_argument(inside: t.Node) -> bool:
    """Whether no factor would be put in brackets like this. A sum or a fraction might be."""
    if isinstance(inside, t.Negative):
        inside = inside.operand
    return isinstance(inside, t.Name | t.Subscript | t.Comparison | t.And | t.Call | t.Number)


def _lookalikes(names: Iterable[str]) -> Iterator[tuple[str, str]]:
    """`Bb` beside `BB` is another event, so it gets a name that differs in more than case."""
    seen: dict[str, dict[str, None]] = defaultdict(dict)
    for name in (name for name in names if len(name) <= 3 and name.isalpha()):
        others = seen[name.lower()]
        others[name[1:]] = None
        if place := list(others).index(name[1:]):
            yield name, f"{name} #{place + 1}"


def _misspellings(names: Counter[str]) -> Iterator[tuple[str, str]]:
    """Each long name that lacks one letter of another name, with that name."""
    long = [name for name in names if len(name) >= _LONG_NAME and name.isalpha()]
    for name in long:
        for at in range(1, len(name) - 1):
            if (short := name[:at] + name[at + 1 :]) in names:
                yield short, name


def _with_functions(notation: Notation, joints: tuple[str, ...], factors: t.Nodes) -> t.Node:
    """`x / g(y)` has one reading once g is known to be a function."""
    pieces: list[Piece] = []
    for joint, factor in zip(joints, factors, strict=True):
        last = pieces[-1].factor if pieces and not joint else None
        if isinstance(last, t.Node) and len(joined := notation.applied((last, factor))) == 1:
            pieces[-1] = pieces[-1]._replace(factor=joined[0])
        else:
            pieces.append(Piece(joint, factor))
    return shaped(pieces)
