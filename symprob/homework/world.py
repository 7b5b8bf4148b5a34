"""What the steps of one exercise are judged against, and the proofs that all kinds of step try."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Iterable
from contextlib import suppress
from itertools import chain

from symprob.algebra.formal import is_identity
from symprob.checking.lengths import shown
from symprob.errors import SymprobError
from symprob.homework.beliefs import Belief, is_law, structure
from symprob.homework.knowledge import Kind, Knowledge
from symprob.homework.prover import Prover
from symprob.homework.steps import Link, OpenStep, account, is_proved, is_refuted
from symprob.homework.weighing import Scales
from symprob.options import Effort
from symprob.results import Step
from symprob.syntax import tree as t
from symprob.syntax.indices import Expansion
from symprob.syntax.subscripts import Setting
from symprob.syntax.terms import has_terms, is_standard, letters_in, terms_in, variables_of
from symprob.syntax.walk import contains, find

_LENGTHS = (2, 3, 4, 5)
_SUBSTITUTIONS = ((), (Kind.FIGURE,), (Kind.FORMULA,), (Kind.FIGURE, Kind.FORMULA))


class World:
    """`mentioned` is what the exercise's terms mention, which limits the needs to propose."""

    def __init__(
        self, knowledge: Knowledge, prover: Prover, mentioned: Collection[Hashable]
    ) -> None:
        self.knowledge = knowledge
        self.prover = prover
        self.options = prover.options
        self.scales = Scales(knowledge, prover)
        self.mentioned = mentioned
        self.chain: list[Link] = []  # the one in hand

    def about(self, link: Link) -> list[Belief]:
        return self.knowledge.about(variables_of(*link.sides))

    def ends_with(self, link: Link) -> bool:
        return bool(self.chain) and self.chain[-1].after is link.after

    def closed(
        self, link: Link, beliefs: Iterable[Belief] = (), effort: Effort = Effort.QUICK
    ) -> Step | None:
        """The step as the checker judges it if these are all the premises."""
        beliefs = list(beliefs)
        has_law = any(map(is_law, beliefs))
        if effort is not Effort.FULL and not has_law and _takes_a_law(link):
            return None
        return self.prover.step(link, beliefs, effort, self.chain[0].before if self.chain else None)

    def by_structure(self, link: Link) -> Step | None:
        """The step under the stated premises that give no figures outright."""
        premises = structure(self.about(link))
        step = self.closed(link, premises)
        if premises and is_refuted(step) and contains(link.after, t.Sum):
            alone = self.closed(link, (), Effort.PROOF)  # a bare sum is then over all values
            return alone if is_proved(alone) else step
        return step

    def formally(self, link: Link) -> OpenStep | None:
        """The step if algebra proves it, with the values that are known put in or without."""
        if not link.is_equation or any(contains(side, t.Vector) for side in link.sides):
            return None
        tried = set()
        for kinds in _SUBSTITUTIONS:
            (left, used), (right, more) = (self.scales.substituted(x, kinds) for x in link.sides)
            if (left, right) in tried:
                continue
            tried.add((left, right))
            rule, reason = ("substitute", "putting in what is known") if kinds else ("algebra",) * 2
            if is_identity(left, right):
                return OpenStep(link, "valid", reason, used + more, account(rules=(rule,)))
            instances = at_small_lengths(left, right)
            if instances and all(is_identity(*sides) for _, sides in instances):
                lengths = tuple(shown(setting) for setting, _ in instances)
                reason += f"; proved at {'; '.join(lengths)}"
                tested = account(rules=(rule,), lengths=lengths)
                return OpenStep(link, "tested", reason, used + more, tested)
        has_means = any(contains(side, t.Moment) for side in link.sides)
        if has_means and (
            means := self.scales.means(
                lambda known: is_identity(*link.sides, means=known), *link.sides
            )
        ):
            return OpenStep(
                link, "valid", "putting in what is known", means, account(rules=("substitute",))
            )
        return None


def at_small_lengths(*sides: t.Node) -> list[tuple[Setting, list[t.Node]]]:
    """The sides with small numbers for the letters that end their sums, if they have any."""
    ranges = [each.domain for each in find(t.Index, *sides) if isinstance(each.domain, t.Range)]
    counters = {str(each.name) for each in find(t.Index, *sides)}
    ends = chain.from_iterable(letters_in(each.last) for each in ranges if each.last)
    letters = sorted(set(ends) - counters)
    if 0 < len(letters) <= 2 and all(each.last for each in ranges):
        settings = [{letter: n + at for at, letter in enumerate(letters)} for n in _LENGTHS]
        with suppress(SymprobError):
            return [(each, [Expansion(each).of(side) for side in sides]) for each in settings]
    return []


def _takes_a_law(link: Link) -> bool:
    """Whether it is about terms in a way that only calculus on a known law could settle."""
    if not any(map(has_terms, link.sides)):
        return False
    is_endless = any(each.last is None for each in find(t.Range, *link.sides))
    has_others = not all(is_standard(term) for term in terms_in(*link.sides))
    has_calculus = any(contains(side, (t.Integral, t.Limit, t.Evaluated)) for side in link.sides)
    ordered = (each for each in find(t.Comparison, *link.sides) if each.relations != ("=",))
    has_letters = any(
        name.name.islower() for name in find(t.Name, *(c.operands[-1] for c in ordered))
    )
    has_dotted_sum = t.Index(t.Dots()) in find(t.Index, *link.sides) and bool(
        find(t.Range, *link.sides)
    )
    return is_endless or has_others or has_calculus or has_letters or has_dotted_sum
