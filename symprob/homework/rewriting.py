"""Judges a step from one formula in terms to another."""

from __future__ import annotations

from collections import Counter
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice, product

from symprob.algebra.formal import written_out
from symprob.checking.needs import holds_if_independent
from symprob.checking.steps import JudgedStep, borrowed
from symprob.errors import SymprobError
from symprob.homework import doubts
from symprob.homework.calculations import calculation
from symprob.homework.domains import over_all_values
from symprob.homework.figures import is_numeric
from symprob.homework.knowledge import Belief, Kind
from symprob.homework.matching import MOST_MATCHES, TooManyWays
from symprob.homework.needs import proposals
from symprob.homework.readings import with_events_named
from symprob.homework.steps import UNWORKED, Link, OpenStep, is_proved, is_refuted
from symprob.homework.values import adopted, matcher, weighed
from symprob.homework.weighing import Fit, Weight, is_law, premises_among, widened
from symprob.homework.world import World, structure
from symprob.options import Effort
from symprob.results import Step
from symprob.syntax import statements as s
from symprob.syntax import tree as t
from symprob.syntax import walk
from symprob.syntax.build import number
from symprob.syntax.terms import has_terms, is_term, key_of, letters_in, terms_in, variables_of
from symprob.syntax.walk import contains, find, rewrite

_MOST_PROPOSALS = 6
_MOST_FOR_A_HINT = 3  # variables


def rewriting(world: World, link: Link) -> OpenStep:
    proved, closed = as_stated(world, link)
    if proved:
        return proved
    weight = world.scales.reconciled(lambda: _by_numbers(world, link))
    if weight.fit not in (Fit.NEW, Fit.UNCLEAR):
        step = weighed(world, link, weight)
        if closed and is_refuted(closed) and is_refuted(step) and not step.left:
            step.example = closed
        return step
    with_facts = _from_facts(world, link) or closed
    if with_facts and is_proved(with_facts):
        return OpenStep.like(link, with_facts)
    if (
        fair := with_needs(world, link, closed)
        or _partly_put_in(world, link)
        or _arithmetic_beside_terms(world, link)
    ):
        return fair
    if closed is None and (named := with_events_named(*link.sides)) != link.sides:
        step = rewriting(world, link.between(*named))
        return step if step.verdict != "assumes" else OpenStep(link, "undecided", UNWORKED)
    if closed is None or not is_refuted(closed) or not is_refuted(with_facts):
        return OpenStep(link, "undecided", with_facts.reason if with_facts else UNWORKED)
    doubt = doubts.about_formulas(*link.sides) or _doubt(world, link, closed)
    if doubt and not _is_reversal(world, link):
        return OpenStep(link, "undecided", doubt)
    return OpenStep.like(link, closed)


def _is_reversal(world: World, link: Link) -> bool:
    """Whether a formula is right but for one conditional, which no problem would turn round."""
    if all(map(is_term, link.sides)) or doubts.has_other_figures(*link.sides):
        return False
    conditionals = [term for term in find(t.Probability, link.after) if term.given]
    mended = (
        link.between(
            link.before, walk.replace(link.after, term, t.Probability(term.given, term.query))
        )
        for term in conditionals[:_MOST_PROPOSALS]
    )
    return any(
        world.formally(each)
        or is_proved(world.closed(each, structure(world.about(each)), Effort.PROOF))
        for each in mended
    )


def as_stated(world: World, link: Link) -> tuple[OpenStep | None, Step | None]:
    """The step if it holds with no new need, and what the checker made of it."""
    # The checker names the rule, but on means and sums plain algebra is much quicker.
    is_heavy = any(contains(side, (t.Moment, t.Range)) for side in link.sides)
    if is_heavy and (formal := world.formally(link)):
        return formal, None
    closed = world.by_structure(link)
    if closed and is_proved(closed):
        return OpenStep.like(link, closed), closed
    return None if is_heavy else world.formally(link), closed


def _by_numbers(world: World, link: Link) -> Weight:
    known, used = world.scales.substituted(link.after, [Kind.FIGURE])
    if link.relation == "∝" or not is_numeric(known):
        return Weight(Fit.NEW)
    weight = world.scales.weigh((link.before, known))
    return replace(weight, basis=(*weight.basis, *used))


def _from_facts(world: World, link: Link) -> Step | None:
    """The step under the stated facts, if any of them could make a formula hold."""
    beliefs = premises_among(world.about(link))
    stated = [belief for belief in beliefs if not belief.needs and world.knowledge.is_firm(belief)]
    facts = [belief for belief in stated if isinstance(belief.statement, s.Given)]
    if not facts or any(contains(side, (t.Moment, t.Binder)) for side in link.sides):
        return None
    if any(fact.number in (None, 0, 1) for fact in facts):
        return world.closed(link, stated, Effort.FULL)
    return world.closed(link, stated) if doubts.has_other_figures(*link.sides) else None


def _doubt(world: World, link: Link, refuted: Step) -> str | None:
    """What else in the exercise may make the step hold."""
    beliefs, own = world.about(link), variables_of(*link.sides)
    usable = premises_among(beliefs)
    figures = Counter(belief.number for belief in beliefs)
    for belief in beliefs:
        statement = belief.statement
        if isinstance(statement, s.Given) and belief not in usable and belief.variables <= own:
            is_stated = not (belief.needs or belief.is_result)
            is_mean = contains(statement, t.Moment) and not belief.is_result
            # A figure makes a wrong rule hold only by a coincidence, unless it is one of these.
            is_special = belief.number in (None, 0, int(not is_mean)) or figures[belief.number] > 1
            may_bear = (is_stated or is_mean or not belief.is_proved) and is_special
            if may_bear and not contains(statement, t.Vector):
                return f"it may follow from line {belief.line}"
    is_dependent = _is_tied(world, link) or (_has_covariance(link.after) and len(own) == 2)
    if not is_dependent and _factorises(refuted) and set(figures) <= {None}:
        return "it holds under some independence"
    return "nothing says how near the sides are" if link.relation == "≈" else None


def _factorises(refuted: Step) -> bool:
    instance = getattr(refuted, "example", refuted)  # at the length where it first fails
    with suppress(SymprobError):
        return isinstance(instance, JudgedStep) and holds_if_independent(instance.claim)
    return False


def with_needs(world: World, link: Link, unproved: Step | None) -> OpenStep | None:
    """The step under the first proposal that proves it. `unproved` is the step without any."""
    if unproved is None or doubts.has_other_figures(*link.sides):
        return None
    beliefs = world.about(link)
    may_factorise = not _has_covariance(link.after) and not _is_tied(world, link)
    factorises = may_factorise and is_refuted(unproved) and _factorises(unproved)
    ways = proposals(*link.sides, world.mentioned, factorises)
    if any(map(is_law, beliefs)):  # which settles the domain and the cases
        ways = (way for way in ways if all(isinstance(each, s.Assume) for each in way))
    earlier = tuple(
        b.statement for b in beliefs if b.needs and isinstance(b.statement, s.Exclusive)
    )
    timeouts = world.prover.timeouts
    for proposal in islice(filter(None, chain(ways, [earlier])), _MOST_PROPOSALS):
        if world.prover.timeouts > timeouts:  # the next would be no quicker
            break
        needs = [Belief(statement, link.span).as_need() for statement in proposal]
        # No model has m values for an unknown m, so a sum over them is taken over all values.
        lettered = [
            each for each in proposal if isinstance(each, s.Var) and _has_lettered_end(each)
        ]
        usable = [need for need in needs if need.statement not in lettered]
        claim = link.between(*(over_all_values(side, lettered) for side in link.sides))
        if isinstance(proposal[0], s.Var) and contains(claim.after, t.Range):
            claim = _written_out(claim)
        closed = world.closed(claim, [*structure(beliefs), *usable], Effort.PROOF)
        if closed and is_proved(closed) and not _rules_out(world, usable, beliefs):
            for need in usable:
                world.knowledge.add(need)
            is_hinted = (
                isinstance(proposal[0], s.Assume)
                and len(variables_of(*link.sides)) <= _MOST_FOR_A_HINT
            )
            return OpenStep.like(link, _Hinted(closed, unproved) if is_hinted else closed, needs)
    return None


def _has_lettered_end(domain: s.Var) -> bool:
    return isinstance(domain.domain, t.Range) and bool(letters_in(domain.domain))


def _written_out(link: Link) -> Link:
    with suppress(SymprobError):
        return link.between(*(rewrite(side, written_out) for side in link.sides))
    return link


def _has_covariance(side: t.Node) -> bool:
    """An author who writes a covariance does not take it to be 0."""
    return any(each.kind == "Cov" and len(variables_of(each)) > 1 for each in find(t.Moment, side))


def _is_tied(world: World, link: Link) -> bool:
    """Whether the exercise says that two of the step's variables depend on each other."""
    own = variables_of(*link.sides)
    for belief in filter(world.knowledge.is_firm, world.about(link)):
        is_covariance = bool(belief.number) and _has_covariance(belief.sides[0])
        is_exclusive = isinstance(belief.statement, s.Exclusive) and not belief.needs
        if (is_covariance or (is_exclusive and len(own) == 2)) and len(belief.variables & own) > 1:
            return True
    meanings = filter(
        None, (world.knowledge.meaning(name.name) for name in find(t.Name, *link.sides))
    )
    return any(
        not has_terms(each) and variables_of(t.Moment("E", (each,))) & own for each in meanings
    )


def _rules_out(world: World, needs: list[Belief], beliefs: list[Belief]) -> bool:
    firm = [belief for belief in premises_among(beliefs) if world.knowledge.is_firm(belief)]
    independent = [
        each.variables
        for each in firm
        if isinstance(each.statement, s.Assume) and not each.statement.independence.given
    ]
    exclusive = [each.variables for each in needs if isinstance(each.statement, s.Exclusive)]
    if any(len(one & other) > 1 for one, other in product(independent, exclusive)):
        return True  # only an event that never happens is both
    apart = [
        each.variables
        for each in firm
        if isinstance(each.statement, s.Exclusive) and not each.needs
    ]
    implied = [each.variables for each in needs if contains(each.statement, t.Not)]
    if any(one <= other for one, other in product(implied, apart)):
        return True
    has_numbers = any(isinstance(belief.statement, s.Given | s.Grid) for belief in firm)
    if not has_numbers or not world.prover.clash([*firm, *needs]):
        return False
    return world.prover.clash(
        [*(widened(each, world.scales.may_be_rounded) for each in firm), *needs]
    )


class _Hinted(Step):
    """The account of a proof from a need, with the hint for the step without it."""

    def __init__(self, proved: Step, refuted: Step) -> None:
        self.example, self.refuted, self.verdict = proved, refuted, proved.verdict

    reason, rules = borrowed("reason"), borrowed("rules")
    hint, missing = borrowed("hint", "refuted"), borrowed("missing", "refuted")


def _partly_put_in(world: World, link: Link) -> OpenStep | None:
    """Some terms got their values, and the rest may have been rewritten."""
    left, right = link.sides
    for loosely in (False, True):
        with suppress(TooManyWays):
            matches = (each for each in matcher(world, loosely).matches(left, right) if each.values)
            for match in islice(matches, MOST_MATCHES):
                rest = link.between(left, match.restored)
                if doubts.has_other_figures(*rest.sides) or letters_in(rest.after) - letters_in(
                    left
                ):
                    continue
                step, closed = (world.formally(rest), None) if loosely else as_stated(world, rest)
                step = step or with_needs(world, rest, closed)
                if step and (weight := adopted(world, [match], link)).fit < Fit.UNCLEAR:
                    return weighed(world, link, replace(weight, basis=weight.basis + step.basis))
    return None


def _arithmetic_beside_terms(world: World, link: Link) -> OpenStep | None:
    """`0.8 * 0.3 / P(e) = 0.24 / P(e)` only works out figures, whatever the one term is."""
    left, right = ([*map(key_of, terms_in(side))] for side in link.sides)
    if left != right or len(left) > 1 or len(world.chain) < 2:
        return None
    sides = (
        rewrite(side, lambda node: number(1) if is_term(node) else None) for side in link.sides
    )
    figures = link.between(*sides)
    is_factor = all(_is_multiple(side) for side in link.sides)
    return (
        calculation(world, figures) if is_factor and all(map(is_numeric, figures.sides)) else None
    )


def _is_multiple(side: t.Node) -> bool:
    """Whether the side is some figure times or over its one term."""
    if isinstance(side, t.Product | t.Quotient):
        parts = side.factors if isinstance(side, t.Product) else (side.numerator, side.denominator)
        return all(is_numeric(part) or _is_multiple(part) for part in parts)
    return is_term(side)
