"""Identities that hold whatever the terms and functions in them mean.

Each side is a ratio of polynomials in its letters and its opaque parts. Sums, integrals and means
are linear, so what does not depend on their variable comes out of them. It never refutes.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping, Sequence
from fractions import Fraction
from math import factorial, floor

from symprob import limits
from symprob.algebra.normal.atoms import Atom, Leaf, Opaque
from symprob.algebra.normal.ratio import Field, FieldFull, Ratio
from symprob.errors import SymprobError, Undecided
from symprob.exact import OPPOSITE
from symprob.syntax import tree as t
from symprob.syntax.build import ZERO, add, product
from symprob.syntax.indices import Expansion
from symprob.syntax.names import is_capital
from symprob.syntax.subscripts import index_value, subscript_of
from symprob.syntax.terms import event_key, is_term
from symprob.syntax.walk import children, find, rewrite, walk

Bound = Mapping[str, str]  # each bound letter, and the name that its depth gives it
Means = Sequence[tuple[t.Node, t.Node]]  # each mean, variance or covariance, and its value
_ORDERS = (("<",), ("<=",), (">",), (">=",))
_FIELD_SIZES = (32, 256)
_MOST_TERMS = 12  # of a sum that is written out
_MOST_NEGATIONS = 3  # in a term, since each doubles its size
_LARGEST_SHIFT = 12  # by which a factorial is unrolled
_CONSTANTS = ("a", "b", "c", "k", "n", "mu", "sigma", "lambda", "alpha", "beta")


def is_identity(left: t.Node, right: t.Node, *, means: Means = ()) -> bool:
    """Whether the sides are equal wherever both are defined."""
    values = _values((left, right), means)
    return bool(values) and values[0] == values[1]


def fixed_value(side: t.Node, means: Means) -> Fraction | None:
    """The number that the side comes to, if these means leave it no other."""
    values = _values((side,), means)
    return values[0].constant() if values else None


def _values(sides: t.Nodes, means: Means) -> list[Ratio]:
    """None at all if a side has no formal value."""
    for size in _FIELD_SIZES:
        try:
            form = _Form(Field(size), _random_names(*sides, *(term for term, _ in means)))
            for term, value in sorted(means, key=lambda mean: _degree(mean[0])):
                form.learn(term, value)
            return [form.of(side, {}) for side in sides]
        except FieldFull:
            continue
        except (SymprobError, RecursionError):
            break
    return []


def _degree(term: t.Node) -> tuple[bool, int]:
    """A variance is worked out from means, so they go first."""
    return getattr(term, "kind", None) != "E", len(walk(term))


def _names(node: t.Node) -> set[str]:
    """Its names, and the letters in their subscripts."""
    subscripts = filter(None, map(subscript_of, walk(node)))
    parts = [node, *(part for each in subscripts for part in (t.Name(each.base), each.index))]
    names = {name.name for name in find(t.Name, *parts)}
    return names | {letter for name in names for letter in name.split("_")[1:]}


def _random_names(*sides: t.Node) -> frozenset[str]:
    """Capitals are random in a mean. Where it has none, all but the usual constants are."""
    found: set[str] = set()
    for moment in find(t.Moment, *sides):
        for names in map(_names, moment.arguments):
            capitals = {name for name in names if is_capital(name) or name.endswith("hat")}
            constants = {n for n in names if n.partition("_")[0] in _CONSTANTS}
            found |= capitals | names & set("xyz") if capitals else names - constants
    return frozenset(found)


class _Form:
    def __init__(self, field: Field, random: frozenset[str]) -> None:
        self.field = field
        self.random = random
        self.letters: dict[Atom, frozenset[str]] = {}  # that each atom depends on
        self.known: dict[Atom, Ratio] = {}
        self.excesses: dict[Ratio, str] = {}  # of one side of an inequality over the other

    def learn(self, term: t.Node, value: t.Node) -> None:
        """Solve `term = value` for the newest mean that stands alone in it."""
        zero = self.of(term, {}) - self.of(value, {})
        terms = list(self.field.terms(zero.above))
        for atom in reversed(self.field.atoms):
            own = [(powers, share) for powers, share in terms if atom in powers]
            is_alone = [powers for powers, _ in own] == [{atom: 1}]
            if is_alone and isinstance(atom, Opaque) and zero.below.is_one():
                self.known[atom] = self.field.monomial([(atom, 1)]) - zero / own[0][1]
                return

    def atom(self, atom: Atom, letters: Iterable[str]) -> Ratio:
        self.letters.setdefault(atom, frozenset(letters))
        return self.known[atom] if atom in self.known else self.field.monomial([(atom, 1)])

    def depends(self, *values: Ratio) -> set[str]:
        found: set[str] = set()
        for polynomial in (part for value in values for part in (value.above, value.below)):
            for atom, degree in zip(self.field.atoms, polynomial.degrees(), strict=False):
                found |= self.letters[atom] if degree > 0 else set()
        return found

    def applied(self, function: Hashable, *values: Ratio, binds: Iterable[str] = ()) -> Ratio:
        parts = tuple(self.field.frozen(p) for value in values for p in (value.above, value.below))
        return self.atom(Opaque(str(function), parts), self.depends(*values).difference(binds))

    def of(self, node: t.Node, bound: Bound) -> Ratio:
        limits.checkpoint()
        one = self.field.one
        match node:
            case t.Number(value):
                return one * value
            case t.Add(terms):
                return sum((self.of(term, bound) for term in terms), one * 0)
            case t.Negative(operand):
                return -self.of(operand, bound)
            case t.Product(factors):
                for factor in factors:
                    one = one * self.of(factor, bound)
                return one
            case t.Quotient(numerator, denominator):
                return self.of(numerator, bound) / _nonzero(self.of(denominator, bound))
            case t.Power(base, exponent) if not _is_transposed(node):
                return self.power(self.of(base, bound), self.of(exponent, bound))
            case t.Name("oo" | "inf"):
                raise Undecided("Infinity obeys no algebra.")
            case t.Name() | t.Subscript():
                return self.opaque(node, bound)
            case t.Probability(query, given):
                asked, known = ([self.solved(e, bound) for e in part] for part in (query, given))
                whole = self.joint((*asked, *known), bound)
                return whole / _nonzero(self.joint(tuple(known), bound))
            case t.Moment():
                return self.moment(node, bound)
            case t.Call(function, arguments, ()) if arguments and not _has_events(node):
                return self.call(function, [self.of(each, bound) for each in arguments])
            case t.Call() if is_term(node):
                return self.opaque(node, bound)
            case t.Binder() if node.indices:
                return self.binder(node, bound)
            case t.Integral(variable, lower, upper, body):
                inner, letter = _binding(bound, str(variable)) if lower else (bound, str(variable))
                ends = [_renamed(end, bound) for end in (lower, upper) if end]
                integral = self.linear(("int", letter, *ends), self.of(body, inner), {letter}, ends)
                return integral if lower else self.applied("antiderivative", integral)
        raise Undecided(f"{node} has no formal value.")

    def opaque(self, node: t.Node, bound: Bound) -> Ratio:
        renamed = _renamed(node, bound)
        return self.atom(Leaf(str(renamed)), _names(renamed))

    def solved(self, event: t.Node, bound: Bound) -> t.Node:
        """One form for an inequality, whatever was added to both sides or scaled them."""
        if not isinstance(event, t.Comparison) or event.relations not in _ORDERS:
            return event
        try:
            excess = self.of(event.operands[0], bound) - self.of(event.operands[1], bound)
        except Undecided:
            return event
        if not excess.below.is_one() or excess.constant() is not None:
            return event
        _, scale = next(self.field.terms(excess.above))
        (relation,) = event.relations
        relation = relation if scale > 0 else relation.translate(str.maketrans("<>", "><"))
        name = self.excesses.setdefault(excess / scale, f"excess{len(self.excesses)}")
        letters = (t.Name(letter) for letter in sorted(self.depends(excess)))
        return t.Comparison((t.Call(name, tuple(letters)), ZERO), (relation,))

    def joint(self, events: t.Nodes, bound: Bound) -> Ratio:
        events = tuple(map(_as_at_most, events))
        negated = [event for event in events if isinstance(event, t.Not)]
        if 0 < len(negated) <= _MOST_NEGATIONS:
            rest = tuple(event for event in events if event is not negated[0])
            return self.joint(rest, bound) - self.joint((*rest, negated[0].operand), bound)
        renamed = [_renamed(event, bound) for event in events]
        # Case is kept, since under a sum `B` and `b` may differ.
        keys = frozenset((event_key(event), str(event)[:1].isupper()) for event in renamed)
        letters = {name for event in renamed for name in _names(event)}
        spellings = {case(name) for name in letters for case in (str, str.lower, str.capitalize)}
        atom = Leaf("P", tuple((repr(key), None) for key in sorted(keys, key=repr)))
        return self.atom(atom, spellings) if events else self.field.one

    # Functions

    def power(self, base: Ratio, exponent: Ratio) -> Ratio:
        whole = exponent.constant()
        if whole is not None and whole.denominator == 1:
            return (base if whole >= 0 else _nonzero(base)) ** int(whole)
        result = self.field.one
        for factor, times in self.factors(base):
            for share, part in self.monomials(exponent):
                shift = floor(share) if part == 1 else 0
                root = part / (share - shift).denominator
                raised = self.applied("power", factor, root) ** (share - shift).numerator
                result = result * (_nonzero(factor) ** shift * raised) ** times
        return result

    def factors(self, value: Ratio) -> list[tuple[Ratio, int]]:
        """The value as a product of powers, split only where each factor keeps its sign."""
        found: list[tuple[Ratio, int]] = []
        for polynomial, sign in ((value.above, 1), (value.below, -1)):
            if not len(polynomial):
                return [(value, 1)]
            (powers, constant), *others = self.field.terms(polynomial)
            if others or constant <= 0 or any(n % 2 == 0 for n in powers.values()):
                return [(value, 1)]
            parts = [(self.field.monomial([(atom, 1)]), n) for atom, n in powers.items()]
            parts += [
                (self.field.one * constant.numerator, 1),
                (self.field.one * constant.denominator, -1),
            ]
            found += ((part, n * sign) for part, n in parts if part != 1)
        return found

    def monomials(self, value: Ratio) -> list[tuple[Fraction, Ratio]]:
        below = Ratio(value.below, self.field.one.below)
        terms = self.field.terms(value.above)
        return [(share, self.field.monomial(powers.items()) / below) for powers, share in terms]

    def call(self, function: str, arguments: list[Ratio]) -> Ratio:
        one = self.field.one
        match function, arguments:
            case "sqrt", [argument]:
                return self.power(argument, one / 2)
            case "exp", [argument]:
                return self.power(self.opaque(t.Name("e"), {}), argument)
            case "log", [argument] if argument != 0:
                logs = (self.applied("log", part) * n for part, n in self.factors(argument))
                return sum(logs, one * 0)
            case "factorial", [argument]:
                return self.gamma(argument + 1)
            case "gamma", [argument]:
                return self.gamma(argument)
            case "binom", [n, k]:
                return self.gamma(n + 1) / (self.gamma(k + 1) * self.gamma(n - k + 1))
        return self.applied(function, *arguments)

    def gamma(self, argument: Ratio) -> Ratio:
        """By its recurrence, in terms of the value with no whole number added."""
        whole = argument.constant()
        if whole is not None and whole.denominator == 1:
            if not 0 < whole <= limits.EXPONENT // 100:
                raise Undecided("This factorial has no small value.")
            return self.field.one * factorial(int(whole) - 1)
        shift = floor(sum(share for share, part in self.monomials(argument) if part == 1))
        shift *= abs(shift) <= _LARGEST_SHIFT
        result = self.applied("gamma", start := argument - shift)
        for step in range(shift):
            result = result * (start + step)
        for step in range(shift, 0):
            result = result / (start + step)
        return result

    # Linear operators

    def linear(
        self,
        operator: Hashable,
        body: Ratio,
        letters: Iterable[str],
        limits_: Iterable[t.Node] = (),
        of_one: Ratio | None = None,
    ) -> Ratio:
        """The operator on each part of the body that depends on the letters."""
        varying = set(letters)
        free = {name for limit in limits_ for name in _names(limit)}
        outer, inner = self.field.one, self.field.one
        constant, irreducibles = body.below.factor()
        for factor, times in irreducibles:
            part = Ratio(factor, self.field.one.below) ** int(times)
            outer, inner = (
                (outer, inner * part) if varying & self.depends(part) else (outer * part, inner)
            )
        total = self.field.one * 0
        for powers, share in self.field.terms(body.above):
            moving = {atom: n for atom, n in powers.items() if varying & self.letters[atom]}
            still = self.field.monomial(
                (atom, n) for atom, n in powers.items() if atom not in moving
            )
            part = self.field.monomial(moving.items()) / inner
            if part == 1 and of_one is not None:
                total += still * of_one * share
                continue
            parts = (self.field.frozen(part.above), self.field.frozen(part.below))
            depends = (self.depends(part) - varying) | free
            total += still * self.atom(Opaque(str(operator), parts), depends) * share
        return total / (outer * Fraction(int(constant.p), int(constant.q)))

    def binder(self, node: t.Binder, bound: Bound) -> Ratio:
        index, *others = node.indices
        body = type(node)(tuple(others), node.body) if others else node.body
        if short := written_out(node):
            return self.of(short, bound)
        counts = isinstance(index.domain, t.Range) or isinstance(node, t.Limit)
        # A sum over values keeps its letter, which says whose values they are.
        inner, letter = _binding(bound, str(index.name)) if counts else (bound, str(index.name))
        if isinstance(index.name, t.Dots) or (not counts and letter not in _names(body)):
            raise Undecided("It is not plain what this sum binds.")
        domain = [_renamed(index.domain, bound)] if index.domain else []
        operator, value = (type(node).__name__, letter, *map(str, domain)), self.of(body, inner)
        count = None
        if isinstance(index.domain, t.Range) and index.domain.last:
            count = self.of(index.domain.last, bound) - self.of(index.domain.first, bound) + 1
        if isinstance(node, t.Sum):
            return self.linear(operator, value, {letter}, domain, count)
        if letter not in self.depends(value) and (count or isinstance(node, t.Limit)):
            return self.power(value, count) if count and isinstance(node, t.Prod) else value
        ends = [self.atom(Leaf(str(end)), _names(end)) for end in domain]
        return self.applied(operator, value, *ends, binds=[letter])

    def moment(self, node: t.Moment, bound: Bound) -> Ratio:
        given = [_renamed(event, bound) for event in node.given]
        known = {event.name for event in given if isinstance(event, t.Name)}
        random = {_renamed(t.Name(name), bound) for name in self.random}
        varying = {name.name for name in find(t.Name, *random)} - known
        operator = ("E", *sorted(map(str, given)))

        def mean(value: Ratio) -> Ratio:
            kept = [*given, *(t.Name(name) for name in known)]
            return self.linear(operator, value, varying, kept, self.field.one)

        values = [self.of(argument, bound) for argument in node.arguments]
        match node.kind, values:
            case "E", [value]:
                return mean(value)
            case ("Var", [first as second]) | ("Cov", [first, second]):
                return mean(first * second) - mean(first) * mean(second)
        raise Undecided(f"{node} has the wrong number of arguments.")


def _as_at_most(event: t.Node) -> t.Node:
    """`X > a` as the complement of `X <= a`."""
    if isinstance(event, t.Comparison) and event.relations in ((">",), (">=",), ("!=",)):
        return t.Not(t.Comparison(event.operands, (OPPOSITE[event.relations[0]],)))
    return event


def written_out(node: t.Node) -> t.Node | None:
    """The terms or factors of a sum or product, if its first index runs over a few numbers."""
    if not isinstance(node, t.Sum | t.Prod) or not node.indices:
        return None
    index, *others = node.indices
    body = type(node)(tuple(others), node.body) if others else node.body
    if (values := _few_values(index)) is None:
        return None
    parts = (Expansion({str(index.name): value}).of(body) for value in values)
    return (add if isinstance(node, t.Sum) else product)(parts)


def _few_values(index: t.Index) -> Sequence[int] | None:
    """The whole numbers that an index runs over, if they are few enough to write out."""
    listed = children(index.domain) if isinstance(index.domain, t.Range | t.Values) else []
    try:
        values = [index_value(each, {}) for each in listed]
    except SymprobError:
        return None
    if isinstance(index.domain, t.Range):
        is_short = len(values) == 2 and values[1] - values[0] < _MOST_TERMS
        return range(values[0], values[1] + 1) if is_short else None
    return values or None


def _nonzero(value: Ratio) -> Ratio:
    if value == 0:
        raise Undecided("This divides by zero.")
    return value


def _is_transposed(node: t.Power) -> bool:
    """Matrices do not commute, so no side with a transpose is given a value."""
    return node.exponent in (t.Name("T"), t.Name("true"))


def _has_events(node: t.Call) -> bool:
    return any(isinstance(part, t.Comparison | t.Not | t.Text) for part in children(node))


def _binding(bound: Bound, letter: str) -> tuple[Bound, str]:
    name = f"ι{len(set(bound.values()))}"
    while name in bound.values():
        name += "ι"
    return {**bound, letter: name}, name


def _renamed(node: t.Node, bound: Bound) -> t.Node:
    """The node with each bound letter, in subscripts too, under the name of its depth."""

    def rename(part: t.Node) -> t.Node | None:
        if not isinstance(part, t.Name):
            return None
        base, *scripts = part.name.split("_")
        renamed = "_".join([base, *(bound.get(script, script) for script in scripts)])
        return t.Name(bound.get(part.name, renamed))

    return rewrite(node, rename) if bound else node
