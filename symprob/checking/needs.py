"""Which assumptions a step needs: those that its proof uses, or those that it lacks."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import combinations, islice, permutations

from symprob.algebra.proof import Identity
from symprob.checking.claims import Claim
from symprob.checking.deciding import as_equation, decide
from symprob.checking.methods import shannon_of
from symprob.errors import Undefined
from symprob.inference.consistency import is_inconsistent
from symprob.premises.independence import independences
from symprob.premises.kinds import Graph, Independent, Premise, Ranged, ranging
from symprob.syntax import tree as t
from symprob.syntax.walk import find, variables_in

_MOST_CANDIDATES = 240
_MOST_MARGINALS = 12
_MOST_WITH_NUMBERS = 3  # variables
_MOST_BY_CASES = 4  # variables
_MOST_FOR_EVERY_CANDIDATE = 6  # variables


def is_proved_from(claim: Claim, assumptions: list[Premise], shannon: bool = False) -> bool:
    """Whether the normal form proves the claim from these alone."""
    premises, equation = claim.model.only(assumptions), as_equation(claim)
    identity = Identity(equation.left, equation.right, premises)
    try:
        implies = shannon_of(premises).implies if shannon else None
        # Most of these attempts fail, and writing out every case is slow to fail.
        by_cases = len(claim.variables) <= _MOST_BY_CASES
        return identity.by_one_assumption() or identity.by_all_assumptions(implies, by_cases)
    except Undefined:
        return False


def holds_if_independent(claim: Claim) -> bool:
    """Whether it holds if all its variables are independent. If not, no independence proves it."""
    groups = tuple((ranging(name),) for name in claim.variables)
    return len(groups) > 1 and is_proved_from(claim, [Independent(groups)])


def is_decided_from(claim: Claim, items: list[Premise]) -> bool:
    """Whether any method proves the claim from these alone."""
    try:
        return decide(replace(claim, model=claim.model.only(items))).holds is True
    except Undefined:
        return False


def fewest_assumptions(claim: Claim) -> list[Premise] | None:
    """Assumptions that prove the claim, none of them spare; None if it takes the numbers."""
    needed = claim.assumptions
    methods: list[Callable[[Claim, list[Premise]], bool]] = [is_decided_from]
    if claim.relation in ("=", "∝"):
        methods = [is_proved_from, partial(is_proved_from, shannon=True)]
        methods += [] if claim.has_numbers else [is_decided_from]
    proves = next((method for method in methods if method(claim, needed)), None)
    if proves is None:
        return None
    chunk = len(needed)
    while chunk := min(chunk, len(needed)):
        for start in reversed(range(0, len(needed), chunk)):
            fewer = needed[:start] + needed[start + chunk :]
            if proves(claim, fewer):
                needed = fewer
        chunk //= 2
    return [item for item in needed if not isinstance(item, Ranged)]


def cited(claim: Claim, assumptions: list[Premise]) -> list[str]:
    """The assumptions in words. Of a network, just the one independence used, if one will do."""
    if len(assumptions) == 1 and isinstance(assumptions[0], Graph):
        assumed = independences(claim.premises)
        for xs, ys, given in islice(_candidates(claim), _MOST_CANDIDATES // 4):
            if assumed.implies(xs, ys, given) and is_proved_from(
                claim, [one := _independent(xs, ys, given)]
            ):
                return [f"{one}, from the network"]
        return ["the network"]
    return [str(item).removeprefix("assume ") for item in assumptions]


def missing_independences(claim: Claim, with_numbers: bool) -> list[Independent]:
    """Each independence of one variable from one that would alone make the claim valid.

    One may do so `with_numbers`, if they leave room for it.
    """
    if claim.relation not in ("=", "∝") or not claim.has_terms:
        return []
    assumed = independences(claim.premises)
    candidates = (
        c for c in islice(_candidates(claim), _MOST_CANDIDATES) if not assumed.implies(*c)
    )
    extra = (_independent(*candidate) for candidate in candidates)
    return [one for one in extra if _would_do(claim, one, with_numbers)]


def _would_do(claim: Claim, extra: Independent, with_numbers: bool) -> bool:
    if is_proved_from(claim, [*claim.assumptions, extra]):
        return True
    if not with_numbers or not claim.has_numbers or len(claim.variables) > _MOST_WITH_NUMBERS:
        return False
    items = [*claim.premises.items, extra]
    return is_decided_from(claim, items) and not is_inconsistent(claim.model.only(items))


def _independent(xs: list[str], ys: list[str], given: list[str]) -> Independent:
    groups = tuple(map(ranging, xs)), tuple(map(ranging, ys))
    return Independent(groups, tuple(map(ranging, given)))


def _candidates(claim: Claim) -> Iterator[tuple[list[str], list[str], list[str]]]:
    names = claim.variables
    if len(names) <= _MOST_FOR_EVERY_CANDIDATE:
        for size in range(len(names) - 1):
            for x, y in combinations(names, 2):
                for given in combinations([name for name in names if name not in (x, y)], size):
                    yield [x], [y], list(given)
        return
    # With many variables, only what the marginals that do not cancel in pairs suggest.
    odd: set[frozenset[str]] = set()
    for term in find(t.Probability, claim.left, claim.right):
        odd ^= {frozenset(variables_in(term))}
        odd ^= {frozenset(variables_in(*term.given))}
    marginals = sorted(map(sorted, odd)) if len(odd) <= _MOST_MARGINALS else []
    for large, small in permutations(marginals, 2):
        pair = [name for name in names if name in large and name not in small]
        if len(pair) == 2 and set(small) <= set(large):
            yield pair[:1], pair[1:], [name for name in names if name in small]
