"""Judges a step from one formula in terms to another."""

from __future__ import annotations

import re
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from symprob.homework import doubts
from symprob.homework.beliefs import premises_among, structure
from symprob.homework.calculations import calculation
from symprob.homework.figures import is_numeric
from symprob.homework.granting import may_be_independent, with_needs
from symprob.homework.knowledge import Kind
from symprob.homework.matching import MOST_MATCHES, TooManyWays
from symprob.homework.readings import with_events_named
from symprob.homework.steps import UNWORKED, Link, OpenStep, is_proved, is_refuted
from symprob.homework.values import adopted, matcher, weighed
from symprob.homework.weighing import Fit, Weight
from symprob.homework.world import World
from symprob.options import Effort
from symprob.results import Step
from symprob.syntax import statements as s
from symprob.syntax import tree as t
from symprob.syntax import walk
from symprob.syntax.build import ONE
from symprob.syntax.terms import is_term, key_of, letters_in, terms_in, variables_of
from symprob.syntax.walk import contains, find, rewrite

_MOST_REVERSALS = 6  # that are tried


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
    fair = with_needs(world, link, closed) or _partly_put_in(world, link)
    if fair := fair or _arithmetic_beside_terms(world, link):
        return fair
    if closed is None and (named := with_events_named(*link.sides)) != link.sides:
        step = rewriting(world, link.between(*named))
        is_made_up = any(re.search("[<>]", need) for need in step.needs)  # it names such an event
        return OpenStep(link, "undecided", UNWORKED) if is_made_up else step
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
    conditionals = (term for term in find(t.Probability, link.after) if term.given)
    for term in islice(conditionals, _MOST_REVERSALS):
        after = walk.replace(link.after, term, t.Probability(term.given, term.query))
        mended = link.between(link.before, after)
        premises = structure(world.about(mended))
        if world.formally(mended) or is_proved(world.closed(mended, premises, Effort.PROOF)):
            return True
    return False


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
    if set(figures) <= {None} and may_be_independent(world, link, refuted):
        return "it holds under some independence"
    return "nothing says how near the sides are" if link.relation == "≈" else None


def _partly_put_in(world: World, link: Link) -> OpenStep | None:
    """Some terms got their values, and the rest may have been rewritten."""
    left, right = link.sides
    for loosely in (False, True):
        with suppress(TooManyWays):
            matches = (each for each in matcher(world, loosely).matches(left, right) if each.values)
            for match in islice(matches, MOST_MATCHES):
                rest = link.between(left, match.restored)
                has_new_letters = letters_in(rest.after) - letters_in(left)
                if has_new_letters or doubts.has_other_figures(*rest.sides):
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
    figures = link.between(*(rewrite(x, lambda n: ONE if is_term(n) else None) for x in link.sides))
    is_plain = all(map(_is_multiple, link.sides)) and all(map(is_numeric, figures.sides))
    return calculation(world, figures) if is_plain else None


def _is_multiple(side: t.Node) -> bool:
    """Whether the side is some figure times or over its one term."""
    if isinstance(side, t.Product | t.Quotient):
        parts = side.factors if isinstance(side, t.Product) else (side.numerator, side.denominator)
        return all(is_numeric(part) or _is_multiple(part) for part in parts)
    return is_term(side)
