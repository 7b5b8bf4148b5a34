"""The role of each formula in its sentence, from the words before and after it."""

from __future__ import annotations

import re
from collections.abc import Iterator

from symprob.readers.documents.document import Role
from symprob.readers.documents.words import SMALL

FORMULA = "§"  # stands for a formula in the text of a sentence
CLAUSE = "¶"  # and this for a premise that was read from words

_THAT = r"(?: (?:us|that|by|as|to be|the following))*"
# The last cue before a formula gives its role.
CUES = {
    Role.DENIED: r"(?:is|it's|be) (?:\w+ )?(?:false|wrong|incorrect|untrue|a mistake|an error)"
    r"|not (?:\w+ )?(?:true|the case)|(?:cannot|can't|not) (?:\w+ )?(?:say|conclude|write|assume"
    r"|claim|use|have|imply|mean|follow|guarantee)|fallacy|tempting|misconception|mistakenly"
    r"|incorrectly|wrongly|counter-?example|first attempt(?: was)?|my mistake(?: was)?",
    Role.GOAL: r"(?:show|prove|verify|argue|demonstrate|disprove|derive)(?: that)?(?=:? §)"
    r"|(?:show|prove|verify|argue|demonstrate|check|confirm) that|(?:to|must) (?:show|prove)|wts"
    r"|whether|true or false",
    Role.GIVEN: rf"(?:given|told|tells|stated|states|says|gives us that){_THAT}(?=:? §)"
    r"|assum(?:e|es|ing|ption)|suppos(?:e|ing)|let|defin(?:e|es|ed|ing)|denot(?:e|es|ing)"
    r"|(?:put|write|set|setting|take|choose)(?= §)|where(?= §)|such that|satisf(?:y|ies)"
    r"|(?:problem|question|exercise|sheet)(?:'s)? (?:gives|conditions|statement)"
    r"|from the (?:problem|question|exercise|statement)",
    Role.SUPPOSED: r"if|iff|when(?:ever)?|provided|unless|(?:as|so) long as|in (?:the )?case"
    r"|(?:for|towards?) (?:a |the sake of )?contradiction|(?:is|are) (?:called|said)"
    r"|we (?:say|call)"
    r"|is one (?:with|where)|^\W*definition|requires?|need(?= §)",
    Role.RECALLED: r"since|because|(?:we|i) know|knowledge that|known that|recall(?: that)?",
    Role.CLAIM: r"then|so|thus|hence|therefore|implies|⇒|⟹|=>|∴|it follows"
    r"|(?:we|you|i|one) (?:\w+ )?(?:get|gets|obtain|find|see|compute|calculate|conclude|have)"
    r"|gives|giving|yields|(?:is|equals|becomes|are|be)(?: given by)?(?=:? §)",
}
_PREMISES = (Role.GIVEN, Role.RECALLED, Role.SUPPOSED)
_CUE = re.compile("|".join(rf"(?P<{r.name}>(?<!\w)(?:{cue})(?!\w))" for r, cue in CUES.items()))

_CALLED_FALSE = re.compile(
    r"[\s,(&:—–-]*(?:(?:which|this|that) )?(?:(?:is|are) )?(?:\w+ly )?(?:false|wrong|incorrect"
    r"|absurd|impossible|(?:a )?contradict\w+"
    r"|not (?:\w+ )?(?:true|correct|guaranteed|the case|possible)"
    r"|(?:does not|doesn't|need not|cannot) (?:\w+ )?(?:hold|follow|be true)|fails|✗|❌)"
    r"(?!\w| ?[:=]|[- ](?:positive|negative|alarm|answer|discover))"
)
_COUNTERFACTUAL = re.compile(r"\b(?:would|were)\b(?! (?:like|be §))|\bcontradiction\b")
_LIMITED = re.compile(
    r"[\s,(]*(?:if|iff|when(?:ever)?|only|using|under|otherwise|unless|provided|or §|⇔|⟺"
    r"|for (?!(?:all|any|every|each|the|a|an|this|our)\b))"
)
# A premise that no clause reads, and that makes a step hold which otherwise would not.
_UNREAD_PREMISE = re.compile(
    r"\b(?:symmetr\w+|identical\w*|i\.?i\.?d|equally likely|equiprobable|uniform|uncorrelated"
    r"|(?:priors?|means?|variances?) (?:\w+ ){0,2}(?:equal|same|zero)"
    r"|(?:equal|same|zero)[ -](?:prior|mean|variance|probabilit))"
)
_LISTED = re.compile(r"[\s,]*(?:and|with|that|\s)*")
# Words that may stand between "if" and "then" without adding a condition.
_IDLE = re.compile(
    rf"[{FORMULA}{CLAUSE},:]|\b(?:and|that|both|the|we|have|know|are|given|only|if|two|events?)\b"
)
_CASE = re.compile(rf"\b(?:for|at|with)\s+{FORMULA}")
_SCENARIO = re.compile(
    r"\b(?:now|instead|new|another|again|second|next|different|changes?d?|consider|case|example"
    r"|suppose|assume|let|if|updat\w+|repeat\w*|after|this time|similarly|simulat\w+)\b"
)


def roles(sentence: str) -> Iterator[tuple[Role, bool]]:
    """For each formula of the sentence, its role and whether it is hedged."""
    text = sentence.lower()
    cues = iter(_CUE.finditer(text))
    upcoming = next(cues, None)
    role, hedged, end = Role.CLAIM, False, 0
    condition: int | None = None  # where the clause of an open "if" starts
    last_then = max(text.rfind(" then"), text.rfind("⇒"))
    counterfactual = _COUNTERFACTUAL.search(text)
    for formula in re.finditer(FORMULA, text):
        at = formula.start()
        if not _LISTED.fullmatch(text, end, at) or (end and not text[end:at].strip()):
            role = Role.CLAIM
        cue = None
        while upcoming and upcoming.start() < at:
            cue, upcoming = upcoming, next(cues, None)
            said = Role[cue.lastgroup or ""]
            if said in (Role.CLAIM, Role.RECALLED) and condition is not None:
                if cue[0].startswith("we ") and not text[condition : cue.start()].strip():
                    continue  # "if we have"
                hedged |= _is_unread(text[condition : cue.start()])
                condition = None
            elif said is Role.SUPPOSED and condition is None:
                condition = cue.end()
            # A goal or a denial covers its "if", and "assume" does not end one.
            covered = role in (Role.GOAL, Role.DENIED) and said is not Role.CLAIM
            role = role if covered else Role.SUPPOSED if condition is not None else said
        concludes = text[:at].rstrip().endswith(",") and last_then < at
        if concludes and role in _PREMISES and (cue or " and §" not in text[at:]):
            hedged |= condition is not None and _is_unread(text[condition:at])
            role, condition = Role.CLAIM, None
        end = formula.end()
        if _CALLED_FALSE.match(text, end):
            yield Role.DENIED, False
        else:
            doubted = counterfactual is not None and counterfactual.start() < at
            if doubted and role is Role.CLAIM:
                role = Role.DENIED if "would" in text[:at] else Role.IMAGINED
            doubted |= _UNREAD_PREMISE.search(text) is not None
            yield role, hedged or doubted or _LIMITED.match(text, end) is not None


def _is_unread(clause: str) -> bool:
    return bool(_IDLE.sub("", clause).strip())


def says_something(text: str) -> bool:
    """Whether it has more than the small words that lead from one formula to the next."""
    return any(
        word not in SMALL and word != "answer" for word in re.findall(r"[a-z]{3,}", text.lower())
    )


def names_case(sentence: str) -> bool:
    """Whether words such as "for n = 2," stand before its last formula."""
    return _CASE.search(sentence.lower().rpartition(FORMULA)[0]) is not None


def changes_scenario(sentence: str) -> bool:
    """Whether the words may change the figures in a way that no formula of the sentence shows."""
    cue = _SCENARIO.search(sentence.lower())
    if cue is None:
        return False
    supposes = cue[0] in ("suppose", "assume", "let", "if")
    return not supposes or _is_unread(re.split(r",|\bthen\b", sentence[cue.end() :].lower())[0])
