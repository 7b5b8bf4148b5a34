"""Judges a step that puts in the numbers: one side has terms, and the other their values."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from itertools import islice

from symprob.homework import doubts
from symprob.homework.beliefs import is_law
from symprob.homework.calculations import calculation
from symprob.homework.figures import is_numeric
from symprob.homework.granting import with_needs
from symprob.homework.knowledge import Kind
from symprob.homework.matching import MOST_MATCHES, Match, Matcher, TooManyWays
from symprob.homework.ranges import is_possible
from symprob.homework.steps import FAIR, Link, OpenStep, account, is_proved, is_refuted
from symprob.homework.values import adopted, matcher, weighed
from symprob.homework.weighing import Fit, Weight
from symprob.homework.world import World
from symprob.syntax import tree as t
from symprob.syntax.build import ONE, ZERO, numeral_value
from symprob.syntax.terms import has_terms, is_term, letters_in, terms_in, variables_of
from symprob.syntax.walk import children, contains, rewrite, walk


def putting_in(world: World, link: Link, is_final: bool) -> OpenStep:
    if link.relation == "∝":
        return OpenStep(link, "undecided", "one number is proportional to any other")
    formula, figures = link.sides if has_terms(link.before) else link.sides[::-1]
    is_lettered = not is_numeric(figures) and not contains(figures, t.Vector)
    may_be_rule = is_lettered or (figures in (ZERO, ONE) and not is_term(formula))
    if may_be_rule and (step := _by_rules(world, link, formula, figures)):
        return step
    if is_lettered and (step := _against_earlier(world, link, formula, figures)):
        return step
    if _has_wrong_sign(formula, figures):
        reason = "a term has one sign, and its figure the other"
        return OpenStep(link, "invalid", reason, example=account(slip="wrong sign"))
    weight = world.scales.reconciled(lambda: _values(world, link, formula, figures, is_final))
    if weight.fit is Fit.NEW:
        return OpenStep(link, "undecided", "the figures do not line up with the terms")
    return weighed(world, link, weight)


def _by_rules(world: World, link: Link, formula: t.Node, figures: t.Node) -> OpenStep | None:
    """The step if it takes no value for granted, as `P(a) + P(~a) = 1` does not."""
    if formal := world.formally(link):
        return formal
    # An integral of a density in letters takes sympy longer than a step has.
    has_law = any(map(is_law, world.about(link))) and not contains(formula, t.Integral)
    closed = world.by_structure(link) if has_law or is_numeric(figures) else None
    if closed and (
        is_proved(closed) or (is_refuted(closed) and doubts.sums_over_conditions(formula, figures))
    ):
        return OpenStep.like(link, closed)
    is_total = figures == ONE and contains(formula, (t.Sum, t.Add))
    return with_needs(world, link, closed) if is_total else None


def _against_earlier(world: World, link: Link, formula: t.Node, figures: t.Node) -> OpenStep | None:
    """A formula in letters must agree with the one that the values so far give."""
    known, used = world.scales.substituted(formula, [Kind.FIGURE])
    is_firm = all(map(world.knowledge.is_firm, used))
    if has_terms(known) or contains(formula, t.Integral) or not is_firm:
        return None
    if not used or not letters_in(figures) or letters_in(known) != letters_in(figures):
        return None
    step = calculation(world, link.between(known, figures))
    if step.verdict == "undecided":
        return None
    reason = step.reason if step.verdict in FAIR else f"line {used[0].line} makes it {known}"
    return OpenStep(link, step.verdict, reason, [*used, *step.basis], step.example)


def _values(world: World, link: Link, formula: t.Node, figures: t.Node, is_final: bool) -> Weight:
    whole = (formula, figures)
    direct = world.scales.directly(whole, is_final=is_final)
    if direct.fit < Fit.NEW:
        return direct
    if by_law := _by_law(world, link, figures, is_final):
        return by_law
    by_terms = _term_by_term(world, link, formula, figures)
    if by_terms and by_terms.fit < Fit.UNCLEAR:
        return by_terms
    weight = world.scales.weigh(whole, is_final)
    if weight.fit is not Fit.NEW or by_terms:
        return weight if weight.fit < Fit.NEW else by_terms or weight
    with suppress(TooManyWays):
        matches = matcher(world, loosely=True).matches(*whole)
        for match in islice(filter(_is_plausible, matches), MOST_MATCHES):
            if (weight := adopted(world, [match], link, is_final)).fit < Fit.UNCLEAR:
                return weight
    return weight if weight.fit > Fit.NEW else Weight(Fit.NEW)


def _by_law(world: World, link: Link, figures: t.Node, is_final: bool) -> Weight | None:
    """A clash with the value that a stated law gives the first side, as in standardising."""
    first = world.chain[0]
    is_exact = all(each.relation == "=" for each in world.chain if has_terms(each.after))
    if first.before is link.before or not is_term(first.before) or not is_exact:
        return None
    if not any(is_law(belief) for belief in world.knowledge.about(variables_of(first.before))):
        return None
    weight = world.scales.weigh((first.before, figures), is_final)
    return weight if weight.fit is Fit.CLASHES else None


def _is_plausible(match: Match) -> bool:
    """A figure may stand for a whole product or sum, but no sum of as many stands for a product."""
    return not any(
        {type(part), type(written)} == {t.Add, t.Product}
        and len(children(part)) == len(children(written))
        and all(map(is_term, children(part)))
        for part, written in match.values
    )


def _lines_up(formula: t.Node, figures: t.Node) -> bool:
    return any(Matcher(lambda value, _: is_possible(*value)).matches(formula, figures))


def _has_wrong_sign(formula: t.Node, figures: t.Node) -> bool:
    """Whether the figures of some probabilities line up with them only if signs are ignored."""

    def unsigned(node: t.Node) -> t.Node | None:
        if isinstance(node, t.Add):
            terms = (each.operand if isinstance(each, t.Negative) else each for each in node.terms)
            return t.Add(tuple(rewrite(term, unsigned) for term in terms))
        return node if is_term(node) else None

    if not isinstance(formula, t.Add) or not is_numeric(figures) or ZERO in walk(figures):
        return False
    if not all(isinstance(term, t.Probability) for term in terms_in(formula)):
        return False
    with suppress(TooManyWays):
        plain = rewrite(formula, unsigned), rewrite(figures, unsigned)
        signs = [
            sum(isinstance(each, t.Negative) for each in children(side))
            for side in (formula, figures)
        ]
        return signs[0] != signs[1] and _lines_up(*plain) and not _lines_up(formula, figures)
    return False


def _term_by_term(world: World, link: Link, formula: t.Node, figures: t.Node) -> Weight | None:
    """None if the figures do not line up with the terms."""
    if is_term(formula):
        return _in_earlier_formula(world, link, formula, figures)
    objections: list[Weight] = []
    clashes: list[Weight] = []
    try:
        if not _lines_up(formula, figures):
            return None
        fitting = matcher(world, False, objections).matches(formula, figures)
        matches = list(islice(fitting, MOST_MATCHES))
    except TooManyWays:
        return None
    for at in range(len(matches)):
        weight = adopted(world, matches[at:], link)
        if weight.fit is not Fit.CLASHES:
            return weight
        clashes.append(weight)
    objections = clashes + objections
    basis = tuple(belief for each in objections for belief in each.basis)
    if objections and all(map(world.knowledge.is_firm, basis)):
        return objections[0]
    return replace(objections[0], basis=basis) if objections else None


def _in_earlier_formula(world: World, link: Link, term: t.Node, figures: t.Node) -> Weight | None:
    """The formula for a term may stand in one chain, and its numbers in the next."""
    worked = world.knowledge.value(term, Kind.FORMULA)
    if (
        not worked
        or not worked[1].is_proved
        or is_term(worked[0])
        or numeral_value(figures) is not None
    ):
        return None
    weight = _term_by_term(world, link, worked[0], figures)
    is_sure = world.knowledge.is_firm(worked[1])
    return (
        replace(weight, basis=(*weight.basis, worked[1]))
        if weight and (weight.fit < Fit.NEW or is_sure)
        else None
    )
