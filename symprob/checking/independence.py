"""Judges a claim of independence, and says why: the axioms used, or the open path."""

from __future__ import annotations

from symprob import limits
from symprob.checking.chains import notes
from symprob.checking.claims import Basis, Claim, Finding
from symprob.checking.deciding import decide
from symprob.checking.methods import shannon_of
from symprob.checking.steps import Judge, JudgedStep, Written, account
from symprob.errors import NotationError, OutOfTime
from symprob.inference import continuous
from symprob.inference.decisions import prepared_sides, speaks_of_choice
from symprob.options import Options
from symprob.premises.independence import Names, independences
from symprob.premises.kinds import Graph, Independent
from symprob.premises.resolving.expressions import Resolver
from symprob.premises.resolving.scope import Purpose
from symprob.premises.store import Premises
from symprob.results import Check, Verdict
from symprob.syntax import statements as s
from symprob.syntax import tree as t
from symprob.syntax.walk import variables_in


def check_independence(statement: s.Independence, premises: Premises, options: Options) -> Check:
    resolver = Resolver(premises, Purpose.CLAIM, statement)
    claimed = resolver.independence(statement)
    if len(claimed.groups) < 2:
        raise NotationError("Independence takes two or more variables.", statement.span)
    steps = []
    with limits.budget(options.seconds):
        for groups in claimed.splits():
            pair = Independent(groups, claimed.given)
            (left, right), model = _sides(pair, resolver.premises)
            claim, judge = (
                Claim(left, "=", right, model, (), options.effort),
                Judge(resolver.premises, model, options),
            )
            steps.append(
                _IndependenceStep(statement, pair, claim, _finding(pair, claim, judge), judge)
            )
            if steps[-1].verdict != "valid":
                break
    return Check((steps[-1],), notes=notes(resolver.introduced, resolver.premises, premises))


def _sides(pair: Independent, premises: Premises) -> tuple[t.Nodes, Premises]:
    if not speaks_of_choice(premises):
        return pair.equation(), premises
    from symprob.inference.decisions.reviewing import independence_sides

    return prepared_sides(independence_sides(pair, premises), premises)


def _names(pair: Independent, claim: Claim) -> tuple[Names, Names, Names] | None:
    """The variables whose independence would give this one, if its condition is of outcomes."""
    if not all(isinstance(event, t.Outcome) for event in pair.given):
        return None
    basic = frozenset(claim.variables)  # functions of independent variables are independent
    xs, ys, given = (basic.intersection(variables_in(*part)) for part in (*pair.groups, pair.given))
    return xs - given, ys - given, given


def _finding(pair: Independent, claim: Claim, judge: Judge) -> Finding:
    try:
        if (names := _names(pair, claim)) and independences(claim.premises).implies(*names):
            return Finding(True, Basis.ASSUMPTIONS)
        if continuous.needs_calculus(claim.left, claim.model):
            holds = continuous.independent(pair, claim.model)
            return Finding(
                holds,
                Basis.NUMBERS,
                note="" if holds is not None else "the density does not settle it",
            )
    except OutOfTime:
        return Finding(None, note="out of time, while applying the graphoid axioms")
    return decide(claim, judge.valuation)


class _IndependenceStep(JudgedStep):
    def __init__(
        self,
        statement: s.Independence,
        pair: Independent,
        claim: Claim,
        finding: Finding,
        judge: Judge,
    ) -> None:
        verdicts: dict[bool | None, Verdict] = {True: "valid", False: "invalid", None: "undecided"}
        written = Written(statement)
        super().__init__(written, verdicts[finding.holds], claim, finding, judge)
        self.pair = pair
        self.rules = ("independence",) if finding.holds else ()
        self.nonzero = ()
        self.slip = None

    @account("")
    def reason(self) -> str:
        names, assumed = _names(self.pair, self.claim), independences(self.claim.premises)
        if self.verdict != "valid":
            unequal = f"{self.claim.left} is not {self.claim.right}"
            return unequal if self.verdict == "invalid" else self.finding.note
        if names and (source := assumed.source(*names)):
            if isinstance(source, Graph):
                return "d-separation: every path between them is blocked"
            same = isinstance(source, Independent) and source.of_variables == self.pair.of_variables
            return "assumed" if same else f"symmetry, decomposition or weak union, from {source}"
        if self._needed is None:
            return "the model's numbers"
        cited = f", from {'; '.join(self.assumptions)}" if self.assumptions else ""
        if names and assumed.implies(*names):
            axioms = assumed.closure.axioms_used(*names) if assumed.closure else ["contraction"]
            return " and ".join(axioms or ["contraction"]) + cited
        if names and self.claim.premises.derived(shannon_of).implies(*names):
            return "the Shannon inequalities" + cited
        return "the definition of independence" + cited

    @account(None)
    def hint(self) -> str | None:
        names = _names(self.pair, self.claim) if self.verdict == "invalid" else None
        for dag in (graph.dag for graph in self.claim.premises.of(Graph)) if names else ():
            covered = names and dag.parents.keys() >= set().union(*names)
            if names and covered and (path := dag.open_path(sorted(names[0]), *names[1:])):
                given = f" given {', '.join(sorted(names[2]))}" if names[2] else ""
                return f"The path {dag.drawn(path)} is open{given}."
        return None
