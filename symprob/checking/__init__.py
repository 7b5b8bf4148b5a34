"""Judges each step of a chain, and says why."""

from __future__ import annotations

from symprob import limits
from symprob.checking.chains import check_chain
from symprob.checking.independence import check_independence
from symprob.checking.lengths import AnyClaim, check_at_small_lengths, free_letters, written_out
from symprob.options import Effort, Options
from symprob.premises.declaring.instances import with_instances
from symprob.premises.declaring.templates import template_bases
from symprob.premises.resolving.usage import noting_usage
from symprob.premises.store import Premises
from symprob.results import Check, Verdict
from symprob.syntax import statements as s
from symprob.syntax.loose_subscripts import with_indices, with_subscripts
from symprob.syntax.matrices import multiplied_out
from symprob.syntax.subscripts import Setting, abbreviates
from symprob.syntax.walk import map_children

_ENOUGH: dict[Effort, tuple[Verdict, ...]] = {
    Effort.FULL: (),
    Effort.QUICK: ("invalid",),
    Effort.PROOF: ("invalid", "undecided"),
}


def check(claim: AnyClaim, premises: Premises, options: Options) -> Check:
    def at_one_length(claim: AnyClaim, lengths: Setting) -> Check:
        with limits.budget(limits.QUESTION_SECONDS):
            model = with_instances(claim, noting_usage(premises, [claim]), lengths)
        return _judged(claim, model, options)

    if isinstance(claim, s.Chain):
        claim = map_children(with_indices(claim), multiplied_out)
    claim = with_subscripts(claim, template_bases(premises) if premises.has_templates else ())
    if not premises.has_templates and not abbreviates(claim):
        return _judged(claim, premises, options)
    if letters := free_letters(claim, premises):
        return check_at_small_lengths(claim, letters, at_one_length, _ENOUGH[options.effort])
    return at_one_length(written_out(claim, {}), {})


def _judged(claim: AnyClaim, premises: Premises, options: Options) -> Check:
    if isinstance(claim, s.Chain):
        return check_chain(claim, premises, options)
    return check_independence(claim, premises, options)
