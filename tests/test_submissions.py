"""Whole submissions, from the file's text to each chain's verdict."""

import pytest

from symprob.grading.marking import Problem
from symprob.homework.submission import check_document
from symprob.readers.documents import read_document
from symprob.results import Check, Notice
from symprob.session import Session
from symprob.source import Source
from symprob.syntax.script import read_script

SCREEN = "var Ill, Pos\nP(ill) = 0.004\nP(pos | ill) = 0.97\nP(pos | ~ill) = 0.03"
EVENTS = "P(A) = 0.5\nP(B) = 0.4\nP(A, B) = 0.15"
DICE = "X, Y ~ iid Uniform{1..6}"
LAWN = """var Cloudy, Hose, Rain
network Cloudy -> Hose, Cloudy -> Rain
P(cloudy) = 0.4
P(hose | cloudy) = 0.2
P(hose | ~cloudy) = 0.6
P(rain | cloudy) = 0.7
P(rain | ~cloudy) = 0.1"""
URNS = """var Urn in {1, 2, 3}
var Red
P(Urn) = <1/2, 1/4, 1/4>
P(red | Urn=1) = 0.2
P(red | Urn=2) = 0.4
P(red | Urn=3) = 0.8"""

# A verdict is "right", "unreadable", "undecided", or the number of the first wrong step.
CASES = {
    "a natural-frequency argument": (
        SCREEN,
        ".txt",
        "Out of 100,000 people, 100,000 x 0.004 = 400 are ill and 400 x .97 = 388 test positive.\n"
        "Of the other 99,600, 99,600 x .03 = 2,988 do.\n"
        "So P(ill|pos) = 388 / (388 + 2,988) = 11.5%",
        ["right"] * 4,
    ),
    "percentages and a stacked fraction": (
        SCREEN,
        ".txt",
        "                    97% * 0.4%\n"
        "P(ill | pos) = ------------------------ = 11.49%\n"
        "               97% * 0.4% + 3% * 99.6%",
        ["right"],
    ),
    "decimal commas": (SCREEN, ".txt", "P(pos) = 0,97 · 0,004 + 0,03 · 0,996 = 0,03376", ["right"]),
    "a denominator without its brackets": (
        SCREEN,
        ".txt",
        "P(ill|pos) = .97*.004 / .97*.004 + .03*.996 = .115",
        [1],
    ),
    "givens restated in a list": (
        SCREEN,
        ".md",
        "- P(ill) = 0.4%\n- P(pos | ill) = 97%\n- P(~pos | ~ill) = 97%\n- P(~pos | ill) = 30%",
        ["right", "right", "right", 1],
    ),
    "given in words inside the term": (SCREEN, ".txt", "P(pos given not ill) = 0.03", ["right"]),
    "a slash for the bar": (SCREEN, ".txt", "P(pos/ill) = 0.97", ["right"]),
    "a named numerator": (
        SCREEN,
        ".txt",
        "N = 0.97 * 0.004 = 0.00388\nD = N + 0.03 * 0.996\nP(ill|pos) = N / D = 0.115",
        ["right", "right"],
    ),
    "scientific notation": (
        SCREEN,
        ".tex",
        r"$P(ill, pos) = 4\times10^{-3} \cdot 0.97 = 3.88\times 10^{-3} \approx 3.9\cdot10^{-3}$",
        ["right"],
    ),
    "letters for union and intersection": (
        EVENTS,
        ".txt",
        "P(A U B) = P(A) + P(B) - P(A n B) = .5 + .4 - .15 = .75",
        ["right"],
    ),
    "events side by side": (
        EVENTS,
        ".tex",
        r"$P(AB^c) = P(A) - P(AB) = 0.35$ and $P(\bar A\bar B) = 1 - 0.75 = 0.25$",
        ["right", "right"],
    ),
    "a difference of sets": (
        EVENTS,
        ".tex",
        r"$P(A \setminus B) = P(A - B) = 0.5 - 0.15$",
        ["right"],
    ),
    "a test of independence": (
        EVENTS,
        ".md",
        r"As $P(A)P(B) = 0.2 \ne 0.15 = P(A \cap B)$, we have $A \not\perp B$.",
        ["right", "right"],
    ),
    "a bound": (EVENTS, ".tex", r"$P(A \cup B) \le P(A) + P(B) = 0.9 < 1$", ["right"]),
    "odds": (EVENTS, ".txt", "P(B) : P(B') = 0.4 : 0.6 = 2:3", ["right"]),
    "counting": (
        DICE,
        ".tex",
        r"\[ P\{X + Y = 5\} = \frac{|A|}{|\Omega|} = \frac{4}{36} = 0.\overline{1} \]",
        ["right"],
    ),
    "a mean written out": (
        DICE,
        ".txt",
        "E(X) = 1(1/6) + 2(1/6) + ... + 6(1/6) = 21/6 = 3.5\n"
        "Var(X) = E(X^2) - [E(X)]^2 = 91/6 - 3.5^2 = 2.92 (2 d.p.)",
        ["right", "right"],
    ),
    "a maximum": (
        DICE,
        ".md",
        r"$P(\max(X,Y) \le 3) = P(X \le 3)^2 = \left(\frac12\right)^2 = 25\%$",
        ["right"],
    ),
    "a formula quoted in its own letters": (
        "X ~ Binomial(5, 0.3)",
        ".tex",
        r"With $n = 5$ and $p = 0.3$, $E[X] = np = 1.5$ and"
        r"\[ P(X=2) = \binom{n}{2} p^2 (1-p)^{n-2} = 10(0.09)(0.343) = 0.3087 \]",
        ["right", "right"],
    ),
    "a formula whose letters are never given": (
        "X ~ Binomial(5, 0.3)",
        ".txt",
        "E[X] = np = 5 * 0.3 = 1.5",
        ["undecided"],
    ),
    "a calculator's choose": (
        "X ~ Binomial(5, 0.3)",
        ".txt",
        "P(X=2) = 5C2 (0.3)^2 (0.7)^3 = 0.309\nP(X >= 1) = 1 - 0.7^4 = 0.7599",
        ["right", 1],
    ),
    "a vector over two lines": (
        LAWN,
        ".txt",
        "iii. P(Cloudy | Hose ^ ¬Rain)\n"
        "  = α <P(Hose | Cloudy) x P(¬Rain | Cloudy) x P(Cloudy),\n"
        "       P(Hose | ¬Cloudy) x P(¬Rain | ¬Cloudy) x P(¬Cloudy)>\n"
        "  = α <0.024, 0.324> = (approx) 2.87 x <0.024, 0.324>\n"
        "  = <0.069, 0.931>",
        ["right"],
    ),
    "alpha on a line of its own": (
        LAWN,
        ".md",
        "**P**(Cloudy | rain) = α<0.28, 0.06>\n\nα = 1/0.34 = 2.94\n\n= <0.82, 0.18>",
        ["right", "right"],
    ),
    "a column vector": (
        LAWN,
        ".tex",
        r"\[ \mathbf{P}(Cloudy \mid rain) \propto \begin{bmatrix} 0.7 \cdot 0.4 \\ 0.1 \cdot 0.6"
        r"\end{bmatrix} \propto \begin{bmatrix} 14 \\ 3 \end{bmatrix} \]",
        ["right"],
    ),
    "truth values spelt out": (
        LAWN,
        ".tex",
        r"$P(Rain = \text{True} \mid Cloudy = \texttt{false}) = 0.1$, $P(Hose{=}F) = 0.56$",
        ["right", "right"],
    ),
    "independences read off a graph": (
        LAWN,
        ".md",
        "1. Hose ⊥ Rain | Cloudy? Yes.\n2. Hose ⊥ Rain? No.\n3. Hose ⊥ Cloudy | Rain: true",
        ["right", "right", 1],
    ),
    "a table of the student's own": (
        LAWN,
        ".md",
        "| Rain | P(Rain) |\n|---|---|\n| T | 0.43 |\n| F | 0.57 |",
        [1],
    ),
    "a sum over an index": (
        URNS,
        ".tex",
        r"\begin{eqnarray*} \Pr[Urn=3 \mid red] &=& {0.8 \cdot \frac14 \over \sum_{i=1}^3"
        r"\Pr[red \mid Urn=i]\Pr[Urn=i]} \\ &=& {0.2 \over 0.4} \;=\; 50\% \end{eqnarray*}",
        ["right"],
    ),
    "a misspelt name": (URNS, ".txt", "P(rde) = 0.1 + 0.1 + 0.2 = 0.4", ["undecided"]),
    "an assumption of the student's own": (
        None,
        ".tex",
        r"Suppose $X \perp\!\!\!\perp Y \mid Z$. Then \[ P(X|Y,Z) \stackrel{(1)}{=}"
        r"\frac{P(X|Z)\cancel{P(Y|Z)}}{\cancel{P(Y|Z)}} = P(X|Z), \] provided $P(Y,Z) > 0$.",
        ["right"],
    ),
    "a two-way table of the student's own": (
        None,
        ".tex",
        r"\begin{tabular}{c|cc} & $Y=0$ & $Y=1$ \\ \hline $X=0$ & 0.1 & 0.2 \\ $X=1$ & 0.3 & 0.4"
        r"\end{tabular} $P(X=1|Y=1) = 0.4/0.6 = 2/3$ and $E[XY] = 1 \cdot 0.4 = 0.4$",
        ["right", "right"],
    ),
    "a table with a split corner": (
        None,
        ".tex",
        r"\begin{tabular}{c|cc} \diagbox{$X$}{$Y$} & 0 & 1 \\ 0 & $\frac18$ & $\frac38$ \\"
        r"1 & 1/4 & 25\% \end{tabular} $P(Y=1) = \frac38 + \frac14 = \frac58$",
        ["right"],
    ),
    "a result stated again, rounded": (
        None,
        ".txt",
        "P(a) = 0.3, P(b|a) = 0.5, P(b|~a) = 0.1\nP(a|b) = 0.15/0.22 = 0.6818\nSo P(a|b) = 0.68.",
        ["right", "right"],
    ),
    "a density's constant": (
        "density X: k x^2 on [0, 2]",
        ".tex",
        r"\[ 1 = \int_0^2 kx^2\,\mathrm dx = k\left.\frac{x^3}{3}\right|_0^2 = \frac{8k}{3} \]"
        r"so $k = 3/8$ and $P(X<1) = \frac38 \int_0^1 x^2 dx = \frac18$.",
        ["right", "right"],
    ),
    "a parameter that is a word": (
        "param rate in (0, 1)\nP(a) = rate",
        ".txt",
        "P(~a) = 1 - rate, so 2 P(a) = 2 rate. For rate = 0.5 that is certain.",
        ["right", "right"],
    ),
    "lotteries": (
        "U(x) = sqrt(x)\nlet Sure = [1/2, 196; 1/2, 196]",
        ".tex",
        r"Let $L = [0.5, 100; 0.5, 400]$. $EU(L) = 5 + 10 = 15$, so $Sure \prec 225$; $A \succ B$.",
        ["right", "right"],
    ),
    "a union over an index": (
        None,
        ".tex",
        r"\[ P\Big(\bigcap_{i=1}^n A_i\Big) = \prod_{i=1}^n P(A_i) \]",
        ["assumes"],
    ),
}


def outcome(result):
    if not isinstance(result, Check):
        return result
    right = result.verdict in ("valid", "rounded", "tested")
    return "right" if right else result.first_invalid or result.verdict


@pytest.mark.parametrize(("model", "suffix", "text", "verdicts"), CASES.values(), ids=list(CASES))
def test_each_chain_gets_its_verdict(model, suffix, text, verdicts):
    session = Session()
    assert list(session.run(read_script(Source(model or "")))) == []
    document = read_document(Source(text), suffix, Problem(session, True).names)
    answers = check_document(document, session)
    assert [outcome(a.result) for a in answers if not isinstance(a.result, Notice)] == verdicts
