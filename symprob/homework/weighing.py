"""Weighs a figure against what an exercise already holds: it agrees, it is new, or it clashes."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from fractions import Fraction
from itertools import islice

from symprob.algebra.formal import Means, fixed_value, is_identity
from symprob.checking.rounding import is_decimal, numerals, plain_figure, significant
from symprob.checking.steps import Written
from symprob.homework.beliefs import Belief, has_numbers, is_law, premises_among, widened
from symprob.homework.figures import Reach, are_near, has_digits, overlap, reach, shortens, value_of
from symprob.homework.knowledge import Kind, Knowledge, kind_of
from symprob.homework.matching import Value, Values
from symprob.homework.prover import Prover
from symprob.syntax import statements as s
from symprob.syntax import tree as t
from symprob.syntax.build import ONE, number, subtract
from symprob.syntax.terms import (
    complement,
    has_terms,
    is_generic,
    is_term,
    key_of,
    letters_in,
    terms_in,
    variables_of,
)
from symprob.syntax.walk import contains, rewrite

_ROUGHLY = Fraction(1, 8)  # how far earlier roundings may move a result
_NEAR = Fraction(1, 20)  # how far a figure of one digit may be from the value that it rounds
_DEEPEST = 3  # formulas put into formulas


class Fit(IntEnum):
    AGREES = 0
    ROUNDS = 1
    NEW = 2
    UNCLEAR = 3  # it clashes, unless several figures were rounded
    CLASHES = 4


@dataclass(frozen=True)
class Weight:
    """`basis` has the beliefs that decide it, and `about` the term and its figure."""

    fit: Fit
    basis: tuple[Belief, ...] = ()
    about: Value | None = None


class Scales:
    def __init__(self, knowledge: Knowledge, prover: Prover) -> None:
        self.knowledge = knowledge
        self.prover = prover
        self.given: set[Fraction] = set()  # the figures that were stated, and so are exact
        self.rounded: set[Fraction] = set()  # those that a step has shown to be roundings

    def may_be_rounded(self, figure: t.Number) -> bool:
        digits = 3 if figure.value in self.given else 2
        return figure.value in self.rounded or significant(figure) >= digits

    def substituted(self, side: t.Node, kinds: Sequence[Kind]) -> tuple[t.Node, list[Belief]]:
        """The side with each known value in place of its term or letter."""
        used: list[Belief] = []

        def value(node: t.Node, depth: int = 0) -> t.Node | None:
            if not is_term(node) and not isinstance(node, t.Name):
                return None
            found = next(filter(None, (self.knowledge.value(node, kind) for kind in kinds)), None)
            if found is None or depth == _DEEPEST:
                inner = isinstance(node, t.Moment) and contains(t.Add(node.arguments), t.Moment)
                return None if inner else node
            used.append(found[1])
            return rewrite(found[0], lambda part: part if part == node else value(part, depth + 1))

        return rewrite(side, value), used

    def means(self, suffice: Callable[[Means], bool], *sides: t.Node) -> list[Belief]:
        """As few of the known means and variances as suffice, or none if all of them do not."""
        beliefs = reversed(self.knowledge.about(variables_of(*sides)))
        means = {
            belief: (belief.sides[0], belief.sides[1])
            for belief in beliefs
            if belief.sides
            and isinstance(belief.sides[0], t.Moment)
            and kind_of(belief.sides[1]) is Kind.FIGURE
        }
        if not means or not suffice([*means.values()]):
            return []
        for belief in reversed([*means]):
            if suffice([mean for other, mean in means.items() if other is not belief]):
                del means[belief]
        return [*means][::-1]

    # One figure

    def compared(self, known: t.Node, written: t.Node, is_final: bool = False) -> Fit:
        """Only a final figure may be cut off, or rounded to one digit however far that moves it."""
        values = value_of(known), value_of(written)
        if values[0] is None or values[1] is None:
            return Fit.AGREES if is_identity(known, written) else Fit.NEW
        if values[0] == values[1]:
            return Fit.AGREES
        if self.prover.options.exact:
            return Fit.CLASHES
        is_near = abs(values[0] - values[1]) <= abs(values[0]) * _NEAR or values[1] in self.rounded
        if shortens(written, values[0], is_final) and (is_final or is_near):
            is_rough = all(significant(each) < 2 for each in numerals(written))
            is_sure = is_final or values[1] in self.rounded or not is_rough
            return Fit.ROUNDS if is_sure else Fit.UNCLEAR
        if plain_figure(written) and all(n.value in self.given for n in numerals(known)):
            return Fit.ROUNDS if is_near and shortens(known, values[1], False) else Fit.CLASHES
        reaches = [reach(side, self.may_be_rounded) for side in (known, written)]
        if is_final and (figure := plain_figure(written)) and figure.place < 1:
            reaches[1] = figure.value - figure.place / 2, figure.value + figure.place / 2
        return (
            Fit.ROUNDS
            if reaches[0] and reaches[1] and overlap(reaches[0], reaches[1])
            else Fit.CLASHES
        )

    def directly(self, value: Value, earlier: Values = (), is_final: bool = False) -> Weight:
        """By the values that are known for the very same terms, the step's own among them."""
        part, written = value
        for other, figure in earlier:
            opposite = complement(other)
            if key_of(other) == key_of(part) or (opposite and key_of(opposite) == key_of(part)):
                known = figure if key_of(other) == key_of(part) else subtract(ONE, figure)
                fit = self.compared(known, written)
                if fit is Fit.CLASHES or (
                    fit is Fit.NEW and _is_one_letter(figure, written, known)
                ):
                    return Weight(
                        Fit.CLASHES, (Belief.that(other, figure, figure.span),), about=value
                    )
                if fit is not Fit.NEW:
                    return Weight(fit)
        known, used = self.substituted(part, [kind_of(written)])
        if has_terms(known) or not used:
            return Weight(Fit.NEW)
        fit = self.compared(known, written, is_final)
        if fit is Fit.CLASHES and any(map(is_generic, terms_in(part))):
            return Weight(Fit.NEW)
        return Weight(fit, tuple(used), value)

    def weigh(self, value: Value, is_final: bool = False) -> Weight:
        """By all that bears on it."""
        part, written = value
        direct, figure = self.directly(value, is_final=is_final), value_of(written)
        if direct.fit is Fit.NEW and figure is not None and contains(part, t.Moment):
            direct = self._by_means(value, is_final)
        is_table = contains(written, t.Vector) and isinstance(part, t.Probability)
        is_number = not has_terms(written) and not letters_in(written) and _is_weighable(part)
        if direct.fit is not Fit.NEW or not (is_table or is_number):
            return direct
        beliefs = premises_among(self.knowledge.about(variables_of(part)))
        stated = [belief for belief in beliefs if not belief.needs]
        if not any(map(has_numbers, beliefs)):
            return direct
        known = None if figure is None else self._range(part, beliefs)
        if known is None or figure is None:
            is_simple = is_term(part) and len(variables_of(part)) == 1
            is_fixed = is_table or (is_simple and any(map(is_law, beliefs)))
            return self._by_checker(value, beliefs) if is_fixed else direct
        if known[0] == known[1]:
            if (
                stated != beliefs
                and any(map(has_numbers, stated))
                and self._range(part, stated) == known
            ):
                beliefs = stated
            fit = self.compared(number(known[0]), written, is_final)
        else:
            fit = Fit.NEW if known[0] <= figure <= known[1] else Fit.CLASHES
        if fit is Fit.CLASHES and self._is_within_rounding(value, beliefs, known[0] == known[1]):
            fit = Fit.UNCLEAR
        return Weight(fit, () if fit is Fit.NEW else tuple(beliefs), value)

    def _by_means(self, value: Value, is_final: bool) -> Weight:
        part, written = value
        means = self.means(lambda known: fixed_value(part, known) is not None, part)
        fixed = (
            fixed_value(part, [(each.sides[0], each.sides[1]) for each in means]) if means else None
        )
        if fixed is None:
            return Weight(Fit.NEW)
        fit = self.compared(number(fixed), written, is_final)
        decimals = (n for belief in means for n in numerals(belief.sides[1]) if is_decimal(n))
        is_rough = any(map(self.may_be_rounded, decimals))
        if fit is Fit.CLASHES and is_rough and are_near(fixed, value_of(written), _ROUGHLY):
            fit = Fit.UNCLEAR
        return Weight(fit, tuple(means), value)

    def _by_checker(self, value: Value, beliefs: list[Belief]) -> Weight:
        """A vector or an irrational number is weighed only if the beliefs fix it."""
        step = self.prover.step(Written(value[0], "=", value[1]), beliefs)
        if step is None or step.verdict == "undecided":
            return Weight(Fit.NEW)
        fit = {"valid": Fit.AGREES, "rounded": Fit.ROUNDS}.get(step.verdict, Fit.CLASHES)
        may_round = any(belief.needs or is_law(belief) for belief in beliefs)  # as a z-table does
        is_close = step.left is None or are_near(step.left, step.right, _ROUGHLY)
        if fit is Fit.CLASHES and may_round and is_close:
            fit = Fit.UNCLEAR
        return Weight(fit, tuple(beliefs), about=value)

    def _range(self, part: t.Node, beliefs: list[Belief]) -> Reach | None:
        if is_term(part):
            return self.prover.range_of(part, beliefs)
        # Bounds on a product are slow to find, so a formula is weighed only if its terms are fixed.
        ranges = {}
        for term in dict.fromkeys(terms_in(part)):
            ranges[term] = known = self.prover.range_of(term, beliefs)
            if known is None or known[0] != known[1]:
                return self.prover.range_of(part, beliefs) if contains(part, t.Binder) else None
        fixed = {term: number(known[0]) for term, known in ranges.items() if known}
        total = value_of(rewrite(part, lambda node: fixed.get(node) if is_term(node) else None))
        return None if total is None else (total, total)

    def _is_within_rounding(self, value: Value, beliefs: list[Belief], is_fixed: bool) -> bool:
        """Whether the clash goes away once each decimal may be anywhere in its last place."""
        if self.prover.options.exact:
            return False
        if not isinstance(value[0], t.Probability):
            return any(
                b.needs and any(map(self.may_be_rounded, numerals(b.sides[1])))
                for b in beliefs
                if b.sides
            )
        loose = self.may_be_rounded if is_fixed else has_digits(2)
        return not self.prover.clash(
            [widened(b, loose) for b in (*beliefs, Belief.that(*value, None))]
        )

    # Several readings

    def _can_hold(self, beliefs: Iterable[Belief]) -> bool:
        names = {name for belief in beliefs for name in belief.variables}
        return not self.prover.clash(premises_among(self.knowledge.about(names)))

    def reconciled(self, attempt: Callable[[], Weight]) -> Weight:
        """The attempt again while it clashes, first with other readings of earlier steps, and then
        without the figures that may have been replaced."""
        first = weight = attempt()
        if first.fit is not Fit.CLASHES:
            return first
        ambiguous = {id(belief.rivals): belief.rivals for belief in first.basis if belief.rivals}
        for rivals in islice(ambiguous.values(), 4):
            for reading in [*rivals[1:], rivals[0]]:
                _adopt(reading)
                is_rival = reading is not rivals[0] and self._can_hold(reading)
                if is_rival and (weight := attempt()).fit is not Fit.CLASHES:
                    rivals[:] = [reading, *(other for other in rivals if other is not reading)]
                    return weight
        dropped: list[Belief] = []
        weight = first
        while loose := [b for b in weight.basis if b.is_held and not self.knowledge.is_firm(b)]:
            self.knowledge.set_aside(loose)
            dropped += loose
            if (weight := attempt()).fit is not Fit.CLASHES:
                return weight
        for belief in dropped:
            belief.is_held = True
        return weight


def _adopt(reading: dict[Belief, t.Node]) -> None:
    for belief, value in reading.items():
        belief.statement = s.stating(belief.sides[0], "=", value)


def _is_one_letter(figure: t.Node, written: t.Node, known: t.Node) -> bool:
    """Whether an event and its complement were given the same letter."""
    return figure == written and known is not figure and bool(letters_in(figure))


def _is_weighable(part: t.Node) -> bool:
    terms = list(terms_in(part))
    is_plain = all(isinstance(term, t.Probability | t.Moment) for term in terms)
    has_sum = contains(part, t.Binder)
    return (
        bool(terms)
        and is_plain
        and not letters_in(part)
        and (has_sum or not any(map(is_generic, terms)))
    )
