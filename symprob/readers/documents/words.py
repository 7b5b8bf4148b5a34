"""The English that surrounds a calculation, by the part that it plays there."""

from __future__ import annotations

import re

from symprob.syntax.tex.symbols import FUNCTIONS, GREEK, names

REASONS = names("by since because as using from via per ∵")
ASIDES = REASONS | names("where with note recall but")
# Words that join one statement to the next.
CONNECTIVES = REASONS | names(
    "and or so then thus hence therefore but while whereas where with for if when also now "
    "giving gives get have ie i.e e.g eg iff implies finally similarly likewise let"
)
# Words that leave a chain's subject as it was: ", which is ≈ 0.3".
LINKS = names("which this that it is so then thus hence therefore also or and equals be in turn")
SMALL = (
    CONNECTIVES
    | LINKS
    | names(
        "of we to on at no my an us do up am he me ok vs ex pt dp sf d.p s.f "
        "the are not all was has its yes "
        "true false given note here they some each any use rule law def ans ok qed however clearly "
        "assume assuming suppose yet next first second indeed"
    )
)
BEFORE_MATHS = CONNECTIVES | LINKS | names("know find need want given assume times to of")
HEDGES = names("about approximately approx roughly around nearly almost")
LABELS = names(
    "problem question exercise part step case task section example equation eq eqn ex no item "
    "event events row line answer solution prob"
)

# A word that is maths wherever it stands, and one that is maths only with an argument.
SYMBOLS = GREEK | names("oo inf infinity sqrt ln log exp Alpha ALPHA MEU")
FUNCTION_NAMES = FUNCTIONS | names(
    "P p Pr pr Prob prob ℙ E 𝔼 Var var V Cov cov SD Corr U u EU MEU EMV CE RP VPI sqrt binom abs "
    "pdf cdf sum Sum prod Prod int factorial floor atan Phi normalize Normalize normalise "
    "Normalise NORMALIZE Probability probability matrix ceil Gamma gamma choose"
)

# Arithmetic in words, which counts only between two operands.
OPERATIONS = {
    "times": "*",
    "multiplied by": "*",
    "of": "*",
    "plus": "+",
    "minus": "-",
    "over": "/",
    "divided by": "/",
    "out of": "/",
    "approx": "≈",
    "propto": "∝",
}
BETWEEN_COUNTS = names("in of per over")
SCALES = {
    "percent": "%",
    "per cent": "%",
    "thousand": "e3",
    "million": "e6",
    "billion": "e9",
    "squared": "^2",
}

# Before a term, these make it part of a quantity in words: "the complement of P(a) = 0.7".
OPERATION_ON = re.compile(
    r"\b(?:(?:complement|square|root|half|log|logarithm|inverse|reciprocal|sum|product|ratio|"
    r"difference|odds|opposite|negation) (?:of|between)(?: the)?|"
    r"det|tr|twice|half|minus|times|not)\W*$",
    re.IGNORECASE,
)
ASSUMING = re.compile(
    r"(?:\b(?:assum\w+|suppose|told)\b(?:(?!\b(?:then|so|show|prove)\b)[^.])*"
    r"|\bgiven(?: that)?:?)$",
    re.IGNORECASE,
)
# Words between two rows of one chain say what is done; those that start another name a quantity.
ACTION = re.compile(
    r"\b(?:\w+ing|by|since|because|plug|substitute|apply|use|gives?|get|have|obtain|becomes?|"
    r"yields?|simplifies|reduces|equals?)\b(?: us| to)?",
    re.IGNORECASE,
)
QUANTITY = re.compile(
    r"\b(?:prob\w*|chances?|odds|posterior|prior|likelihood|answer|total|numerator|denominator|"
    r"expect\w+|mean|variance|sum|number|constant|factor)\b",
    re.IGNORECASE,
)
DESCRIPTION = re.compile(
    rf"{QUANTITY.pattern}|\b(?:favou?rable|outcomes?|ways|cases|count|area|length|evidence|joint|"
    r"marginal|sensitivity|specificity|prevalence|rate|positives?|negatives?|possible)\b",
    re.IGNORECASE,
)
POINTS = re.compile(r"(?:pts?|points?|marks?)\b", re.IGNORECASE)
# A paragraph that starts with one of these goes on with the argument of the last.
GOES_ON = re.compile(r"[a-z]|(?:Then|So|Thus|Hence|Therefore|Since|By|Proof|Solution|Answer)\b")
QUESTION = re.compile(r"(?:\bwhether|(?:^|[.:] )(?:Is|Does|Are|check if|Check if))\b[^.,:]*$")
PROVISO = re.compile(
    r"\b(?:provided|assum\w+|suppose|if|when|whenever|for|where|with|long as|requires?|needs?)\b",
    re.IGNORECASE,
)
DENIAL = re.compile(
    r"\W*(?:(?:this |that )?is )?(?:false|no\b(?! [a-z])|not (?:true|guaranteed|implied)|"
    r"does(?: not|n't) (?:hold|follow)|fails|cannot|✗|❌)",
    re.IGNORECASE,
)
DENYING = re.compile(r"\b(?:not the case|not true|false|not have|cannot \w+|not \w+) (?:that ?)?$")
AGREEMENT = re.compile(r"\W*(?:yes|true)\b", re.IGNORECASE)


_MARKED = re.compile(
    rf"(?:[A-Za-z]{{1,2}}|{'|'.join(GREEK)})(?:star|bar|hat|tilde)(?<![tTwW]hat)(?<!chat)"
)
_SYLLABLE = re.compile(r"[A-Za-z][aeiou]|[aeiouAEIOU][c-w]")  # "et" or "da", but not `np`


def is_prose(word: str, maths: bool) -> bool:
    """Whether a run of letters is a word. In maths, `npq` is likelier a product."""
    if _MARKED.fullmatch(word):
        return False
    if word.rstrip("'") in SYMBOLS or not re.sub("['’-]", "", word).isalpha():
        return word.lower().rstrip(".") in SMALL
    letters = len(word.rstrip("'’"))
    if letters == 2 and not maths and _SYLLABLE.fullmatch(word):
        return True
    return (letters > 1 and word.lower() in SMALL) or letters >= (5 if maths else 3)
