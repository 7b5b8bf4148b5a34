"""Homework in many styles gives the statements that a careful reader would find in it."""

import json

import pytest

from symprob.errors import FileError
from symprob.readers.documents import read_document
from symprob.source import Source
from symprob.syntax import statements as s
from symprob.syntax.parser import parse_statement
from symprob.syntax.tree import Unreadable


def read(text, suffix, name=""):
    return read_document(Source(text, name), suffix)


def meaning(statement):
    return (statement.sides, statement.relations) if isinstance(statement, s.Chain) else statement


def assert_finds(document, expected):
    wanted = [parse_statement(Source(text).whole()) for text in expected]
    assert [*map(meaning, document.statements)] == [*map(meaning, wanted)]


TEXT = {
    "labels": (
        "Q1. Answer: P(a) = 0.3\n(iv) So P(b) = 0.2\nProblem 2 P(c) = 0.1\n1.2 P(d) = 0.4",
        ["P(a) = 0.3", "P(b) = 0.2", "P(c) = 0.1", "P(d) = 0.4"],
    ),
    "numbers that belong to the words": (
        "Step 2 - P(a) = 0.3 [1]\n(b)(ii) On day 2 P(b) = P(a)!\nSo 2 P(c) = 1",
        ["P(a) = 0.3", "P(b) = P(a)", "2 P(c) = 1"],
    ),
    "several on a line": (
        "a) P(a) = 0.3 b) P(b) = 0.2, P(c)=1,P(d)=0   P(e) = 0.5; i.e. P(f) = 1.",
        ["P(a) = 0.3", "P(b) = 0.2", "P(c) = 1", "P(d) = 0", "P(e) = 0.5", "P(f) = 1"],
    ),
    "trailing remarks": (
        "P(a) = 0.25 (25%)\nP(a) = 0.3 or 30%\nP(a) = 0.3 - this is given\nP(a) = 0.3 (2 d.p.)\n"
        "P(a) = 0.3 <- prior\nP(a) = 0.3 ... (i)\nP(a) = 0.3!",
        ["P(a) = 0.25", *["P(a) = 0.3"] * 6],
    ),
    "a bracket that is a factor": ("P(a) = 0.5 (0.5) = 0.25", ["P(a) = 0.5 * 0.5 = 0.25"]),
    "side notes": (
        "P(a,b) = P(a|b) P(b)  (product rule)\n = P(a) P(b)  since A _|_ B\n"
        " = 0.3 * 0.2  [P(a) = 0.3]\n = 0.06   (1)",
        ["P(a, b) = P(a | b) P(b) = P(a) P(b) = 0.3 * 0.2 = 0.06"],
    ),
    "a chain broken into": (
        "P(a|b) = P(a,b) / P(b)\nwhere P(b) = 0.1 + 0.1 = 0.2\n= 0.1/0.2 = 0.5",
        ["P(a | b) = P(a, b) / P(b) = 0.1/0.2 = 0.5", "P(b) = 0.1 + 0.1 = 0.2"],
    ),
    "remarks with maths in them": (
        "Using x as before, P(a,b) = P(a|b) P(b) factoring out P(b)\n"
        "= 0.5 * 0.2    2 rows, sum out B\n= 0.1  (Eq. 13.3)",
        ["P(a, b) = P(a | b) P(b) = 0.5 * 0.2 = 0.1"],
    ),
    "alpha worked out beside its chain": (
        "P(A|b) = alpha <1, 3>, alpha = 1/4 = 0.25\n= <0.25, 0.75>",
        ["P(A | b) = alpha <1, 3> = <0.25, 0.75>", "1/4 = 0.25"],
    ),
    "words between rows": (
        "P(a,b) = P(a)P(b)\nSubstituting:\n= 0.3 * 0.2\nChance of neither\n= 0.7 * 0.8\n= 0.56",
        ["P(a, b) = P(a) P(b) = 0.3 * 0.2", "0.7 * 0.8 = 0.56"],
    ),
    "signs at a break": (
        "P(a or b) = P(a) +\n + P(b)\n   - P(a, b) =\n = (0.3 +\n 0.1)",
        ["P(a or b) = P(a) + P(b) - P(a, b) = 0.3 + 0.1"],
    ),
    "a minus, and then bullets": (
        "P(a or b) = P(a) + P(b)\n- P(a, b) = 1 - P(c)\n\n- P(a) = 0.3\n- P(b) = 0.2",
        ["P(a or b) = P(a) + P(b) - P(a, b) = 1 - P(c)", "P(a) = 0.3", "P(b) = 0.2"],
    ),
    "words that are no arithmetic": (
        "P(a) = 0.3 in 2020\nP(a) = 0.3 over 10 trials\nP(a) = 0.3 of 50 cases\n=== P(b) ===",
        ["P(a) = 0.3"] * 3,
    ),
    "short words that are maths": (
        "E[X] = int_0^1 ue^u du   (LTP)",
        ["E[X] = int_0^1 ue^u du"],
    ),
    "independence in words": (
        "Let A and B be independent events. Assume X, Y and W are\nconditionally independent "
        "given Z. So C and D are independent. Suppose E and F are independent of G.",
        ["assume A _|_ B", "assume independent X, Y, W | Z"],
    ),
    "a supposition": ("Suppose that P(a|b) = P(a).", ["given P(a | b) = P(a)"]),
    "stacked fractions": (
        "         P(a,b)    0.1\nP(a|b) = ------ = ----- = 0.5\n          P(b)     0.2\n\n"
        "P(b|a) = P(a,b)\n         ------\n          P(a)",
        ["P(a | b) = P(a, b) / P(b) = 0.1 / 0.2 = 0.5", "P(b | a) = P(a, b) / P(a)"],
    ),
    "a rule that is no fraction": (
        "P(a) = 0.3\n----------\nP(b) = 0.2",
        ["P(a) = 0.3", "P(b) = 0.2"],
    ),
    "arithmetic in words": (
        "P(a) = 3 red / 6 balls = 1 in 2 = 0.25 times 2 = about 50 percent",
        ["P(a) = 3/6 = 1/2 = 0.25 * 2 ≈ 50%"],
    ),
    "choices": (
        "P(a) = (5 choose 2) (0.5)^5 = 0.5^5 (5 choose 3) = 5 choose 2 / 32 = 5C2 / 32",
        ["P(a) = binom(5,2) * 0.5^5 = 0.5^5 binom(5,3) = binom(5,2) / 32 = binom(5,2) / 32"],
    ),
    "numerals": (
        "P(a) = 10/1,000 = 0,01 = 100 / 10 000 = 1 1/2 - 1.49 ~ 0.0100...",
        ["P(a) = 10/1000 = 0.01 = 100/10000 = (1 + 1/2) - 1.49 ≈ 0.01"],
    ),
    "money": ("EU(a) = 0.5 * $1,000 + 0.5 * $200 = $600", ["EU(a) = 0.5*1000 + 0.5*200 = 600"]),
    "odds": ("P(a):P(b) = 0.3:0.7 = 3:7", ["P(a) / P(b) = 0.3 / 0.7 = 3/7"]),
    "vectors": (
        "P(W) = normalize(<1,3>) = alpha (1, 3)= <0,25; 0,75> = 0.25, 0.75",
        ["P(W) = alpha <1, 3> = alpha <1, 3> = <0.25, 0.75> = <0.25, 0.75>"],
    ),
    "a vector over two lines, and one with no brackets": (
        "d.ii P(A|b) = alpha <0.1 * 2,\n    0.2 * 3>\n= 0.2/0.8, 0.6/0.8",
        ["P(A | b) = alpha <0.1 * 2, 0.2 * 3> = <0.2/0.8, 0.6/0.8>"],
    ),
    "commas that part entries or arguments": (
        "P(A) = alpha (<1,2> + <0.3 (t), 0.4 (f)>) = <<100,200>, <3, 4>> = (C(5,2) / (1,000 + 0,5))"
        " = sum_{b in {0,1}} P(b) (1. - 0.3)",
        [
            "P(A) = alpha (<1, 2> + <t: 0.3, f: 0.4>) = <100, 200, 3, 4>"
            " = binom(5, 2) / (1000 + 0.5) = sum_{b in {0, 1}} P(b) (1 - 0.3)"
        ],
    ),
    "inequalities that are no vector": (
        "P(a) < 0.5, so P(b) > 0.5",
        ["P(a) < 0.5", "P(b) > 0.5"],
    ),
    "pasted from a word processor": (
        "𝑃(Ā ∩ 𝐵₁) = ½ × 0.5² = 1.25×10⁻¹",
        ["P(~A and B_1) = (1/2) * 0.5^2 = 1.25 * 10^(-1)"],
    ),
    "an abbreviation that is used": (
        "Z = 0.3 + 0.2\nP(a) = 0.3 / Z\nZ = 2\nE[X] = np^2 / Z, where n = 4 and p = 0.5",
        ["P(a) = 0.3 / (0.3 + 0.2)", "E[X] = 4 * 0.5^2 / 2"],
    ),
    "no calculation": (
        "Due 3/4 (2 + 3 = 5 pts).\n"
        "Let D = has the disease, x + y = 7, and N = 1.\nThe chance of a 6 = 1/6.\n"
        "P(a) = ?\nP(b) = probability of rain\nThe complement of P(a) = 0.7\n# P(a) = 0.9",
        [],
    ),
    "premises": (
        "network A -> B <- C\nnetwork has three nodes\nvar W in {sun, rain}\n"
        "Let X ~ Poisson(2).\ngiven P(a) = 2 P(b)",
        ["network A -> B <- C", "var W in {sun, rain}", "X ~ Poisson(2)", "given P(a) = 2 P(b)"],
    ),
    "independences": (
        "Assume A ⊥ B | C. Clearly, Ache ⊥ Catch given Cavity. A _|_ B, C _|_ D, E",
        ["assume A _|_ B | C", "Ache _|_ Catch | Cavity", "A _|_ B", "C _|_ D, E"],
    ),
    "independences denied": (
        "Is A ⊥ B? No. (A ⊥ B) | C is false. Is A ⊥ D?",
        ["P(A, B) != P(A) P(B)", "P(A, B | C) != P(A | C) P(B | C)"],
    ),
}

MARKDOWN = {
    "bullets": (
        "- P(a) = 0.3\n- P(b) = P(c)\n  - P(c) = 0.1\n* **P(d) = 0.4**\n+ P(e) = **0.5**",
        ["P(a) = 0.3", "P(b) = P(c)", "P(c) = 0.1", "P(d) = 0.4", "P(e) = 0.5"],
    ),
    "stars that multiply": (
        "> ***P***(a)*P(b)*P(c) = 0.3\\*0.2*0.5**2<br>= ~~0.5~~ __0.015__",
        ["P(a) P(b) P(c) = 0.3 * 0.2 * 0.5^2 = 0.015"],
    ),
    "maths inside text": (
        r"P(A $\cap$ X<sub>1</sub>) = $\alpha$ &lt;1, 2&gt; \approx $\frac12$ $\times$ 5%",
        ["P(A and X_1) = alpha <1, 2> ≈ (1/2) * 5%"],
    ),
    "a list before the bar": (r"$J \perp B, E \mid A$", ["J _|_ B, E | A"]),
    "a dot for times": ("P(a, b) = P(a | b).P(b) = 0.1", ["P(a, b) = P(a | b) P(b) = 0.1"]),
    "alpha for its look-alike": ("P(A | b) α P(b | A) P(A)", ["P(A | b) ∝ P(b | A) P(A)"]),
    "more labels": ("1.a P(a) = 0.5\nb - P(b) = 0.4", ["P(a) = 0.5", "P(b) = 0.4"]),
    "front matter": ("---\ntitle: P(a) = 1\n---\nP(b) = 0.4", ["P(b) = 0.4"]),
    "an array that aligns": (
        r"$$\begin{array}{rcl} P(a|b) & = & 0.1/0.4 \\ & = & 0.25 \end{array}$$",
        ["P(a | b) = 0.1 / 0.4 = 0.25"],
    ),
    "a brace round facts": (
        r"$$\begin{cases} P(a) = 0.5 \\ P(b) = 0.4 \end{cases}$$",
        ["P(a) = 0.5", "P(b) = 0.4"],
    ),
    "a named mean": (
        r"With $E[X] = \mu$, $Var(X) = E[(X - \mu)^2]$.",
        ["E[X] = mu", "Var[X] = E[(X - mu)^2]"],
    ),
    "Sigma for a sum": (r"$P(a) = \Sigma_b P_{}(a, b)$", ["P(a) = sum_b P(a, b)"]),
    "the names of the sides": (
        "LHS = P(a, b) = P(a | b) P(b) = RHS",
        ["P(a, b) = P(a | b) P(b)"],
    ),
    "alpha with a value": (
        "α = 1/0.2\n\nP(a | b) = α 0.1\n\nP(A | b) = α <1, 2>",
        ["P(a | b) = (1/0.2) 0.1", "P(A | b) = alpha <1, 2>"],
    ),
    "limits as a range": (
        "P(x_1..x_n) = prod_{i=1..n} P(x_i)",
        ["P(x_1, ..., x_n) = prod_{i=1}^n P(x_i)"],
    ),
    "a joint density": ("$f_{X,Y}(1, 2) = P(a)$", ["f_{X,Y}(1, 2) = P(a)"]),
    "drawn connectives": (r"P(a /\ b) = P(a \/ b)", ["P(a and b) = P(a or b)"]),
    "prices": ("It costs $12, and $P(a) = 5%$, or $90 in all.", ["P(a) = 5%"]),
    "spans": (
        "$P(a) =$ $0.3$ $P(b) = P(c)$, which gives $= 0.2$\n\n$$P(d)$$\n\n$$= 0.1$$",
        ["P(a) = 0.3", "P(b) = P(c) = 0.2", "P(d) = 0.1"],
    ),
    "every delimiter": (
        "\\(P(a) = 0\\) \\[P(b) = 0\\]\n```math\nP(c) = 0\n```\n"
        "\\begin{align}P(d) &= 0\\end{align}",
        ["P(a) = 0", "P(b) = 0", "P(c) = 0", "P(d) = 0"],
    ),
    "other languages": (
        "所以P(a) = 0.3，而 $P(b) = 0.2$ y $P(c) = 0.1$, P(d) = 0.4 et $`P(e) = 0.5`$",
        ["P(a) = 0.3", "P(b) = 0.2", "P(c) = 0.1", "P(d) = 0.4", "P(e) = 0.5"],
    ),
    "a proof in two columns": (
        "| Step | Why |\n|--|--|\n| $P(a,b) = P(a|b)P(b)$ | product |\n| $= P(a)P(b)$ | given |",
        ["P(a, b) = P(a | b) P(b) = P(a) P(b)"],
    ),
    "code and comments": (
        "```python\nP(a) = 1\n```\n`b = 1` <!-- P(c) = 1 -->\n\n    x = 1 + 1 == 2\n\n"
        "[link](http://example.com/?1+1=3)",
        [],
    ),
}

LATEX = {
    "columns": (
        r"\begin{align} P(a) &= 0.3 & P(b) &= 0.2 \\ P(c) &= 0.1 \quad P(d) = 0.4 \\"
        r"P(e) &= 1 - 0.5 &&= 0.5 && A \perp B \end{align}",
        ["P(a) = 0.3", "P(b) = 0.2", "P(c) = 0.1", "P(d) = 0.4", "P(e) = 1 - 0.5 = 0.5"],
    ),
    "a chain through text": (
        r"\begin{align*} &P(a,b) \\ ={}& P(a)P(b) \intertext{and for $A$,} &= 0.3 \\[2pt]"
        r"&\phantom{=}\times 0.2 \quad\text{since } P(b) = 0.2 \end{align*}",
        ["P(a, b) = P(a) P(b) = 0.3 * 0.2"],
    ),
    "a bracket over two rows": (
        r"\begin{multline} P(a) = 2\left( 0.1 + \right. \\ \left. 0.2 \right) \end{multline}",
        ["P(a) = 2 (0.1 + 0.2)"],
    ),
    "macros that open environments": (
        r"\newcommand{\be}{\begin{equation}}\def\ee{\end{equation}}"
        r"\newenvironment{work}{\[}{\]} \be P(a) = 1 \ee \begin{work} P(b) = 0 \end{work}",
        ["P(a) = 1", "P(b) = 0"],
    ),
    "a drawn independence sign": (
        r"\newcommand{\ci}{\rotatebox[origin=c]{90}{$\models$}} $A \ci B$ and $A \not\ci C$",
        ["A _|_ B", "P(A, C) != P(A) P(C)"],
    ),
    "items": (
        r"\begin{itemize}\item $P(a) = 1$ \item[b)] $-P(b) = 0$\end{itemize}",
        ["P(a) = 1", "-P(b) = 0"],
    ),
    "text mode": (r"\textbf{P(B$|$A) = 0.5 $\times$ 0.2}\\ = 0.1", ["P(B | A) = 0.5 * 0.2 = 0.1"]),
    "spans that touch": ("$$P(a) = 0$$$P(b) = 0$$P(c) = 0$", ["P(a) = 0", "P(b) = 0", "P(c) = 0"]),
    "a mixed number": (r"$E[X] = 2\frac74 = 3\frac12$", ["E[X] = 2 * (7/4) = 3 + 1/2"]),
    "a network's formula": (r"$P(x_{1:n}) = \prod_i P(x_i \mid \mathrm{Parents}(X_i))$", []),
    "a factor of the author's own": (
        r"$f_1(A) = \sum_b P(A, b)$, so $P(A) = \alpha f_1(A) = \sum_{x_1} \cdots \sum_{x_n} P(A)$",
        ["P(A) = sum_{x_1, ..., x_n} P(A)"],
    ),
    "limits that name their variable": (r"$E[X] = x^2\Big|_{x=0}^{x=1}$", ["E[X] = [x^2]_0^1"]),
    "a proviso": (
        r"$P(a|b) = P(a,b)/P(b)$, provided $P(b) > 0$.",
        ["P(a | b) = P(a, b) / P(b)"],
    ),
    "a forgotten dollar sign": (
        "$P(a) = 0.3\n\nSo we get $P(b) = 0.2$.",
        ["P(a) = 0.3", "P(b) = 0.2"],
    ),
    "what is not typeset": (
        "% $P(a) = 1$\n\\iffalse $P(a) = 1$ \\fi \\verb|$P(a) = 1$| \\end{document} $P(a) = 1$",
        [],
    ),
}


@pytest.mark.parametrize(
    ("suffix", "text", "expected"),
    [
        pytest.param(suffix, *case, id=name)
        for suffix, cases in {".txt": TEXT, ".md": MARKDOWN, ".tex": LATEX}.items()
        for name, case in cases.items()
    ],
)
def test_the_statements_are_found(suffix, text, expected):
    assert_finds(read(text, suffix), expected)
    assert_finds(read(text.replace("\n", "\r\n"), suffix), expected)


@pytest.mark.parametrize(
    ("text", "readable"),
    [
        ("P(a) = 0.3 +* 0.2 = 0.5", [True, False, True]),
        ("P(a) = see the photo = 0.5", [True, False, True]),
        (r"$P(a) = \unknown{3} = 0.5$", [True, False, True]),
        ("P(A) = alpha * <0.1, 0.3\n= <0.25, 0.75>", [True, False, True]),
        ("P(X=1 = 0.3 * 0.2 = 0.06", [False, True, True]),
    ],
)
def test_a_garbled_side_spoils_only_itself(text, readable):
    (chain,) = read(text, ".md").statements
    assert [not isinstance(side, Unreadable) for side in chain.sides] == readable


@pytest.mark.parametrize(
    ("suffix", "garbled"),
    [
        (".tex", r"$P(a) = \frac{1}{2$ and "),
        (".tex", r"\[ P(a) = \frac{1}{2 \\ = 0.5 \]"),
        (".tex", r"\begin{align} P(a) &= \frac{1}{2 \\ P(c) &= 1 \end{align}"),
        (".txt", "P(a) = 1 /\n\n"),
        (".txt", "P(a) = (1 / 2\n"),
    ],
)
def test_a_garbled_chain_does_not_swallow_the_next(suffix, garbled):
    first, *_, last = read(garbled + "$P(b) = 0.2$", suffix).statements
    assert [isinstance(side, Unreadable) for side in first.sides].count(True) == 1
    assert [*map(str, last.sides)] == ["P(b)", "0.2"]


def test_sides_keep_their_places_and_notes():
    text = "Text.\n\\[ P(a,b) = \\frac{1}{2}\n  \\overset{\\text{Bayes}}{=} 0.5 \\]"
    (chain,) = read(text, ".tex", "hw.tex").statements
    assert [side.span.typed for side in chain.sides] == ["P(a,b)", "\\frac{1}{2}", "0.5"]
    assert chain.sides[2].span.place == ("hw.tex", 3, 29)
    assert chain.reasons == ("", "Bayes")


@pytest.mark.parametrize(
    ("suffix", "text", "what"),
    [
        (".md", "![work](tree.png)", "the image tree.png"),
        (".tex", "\\begin{verbatim}\nP(a) = 0.3\n\\end{verbatim}", "a block of code"),
        (".tex", r"\includegraphics[width=1cm]{scan}", "the image scan"),
        (".tex", r"\begin{tikzpicture}\node{$P(a) = 1$};\end{tikzpicture}", "a drawing"),
        (".tex", r"$P(a) = \frac{\text{favourable}}{\text{total}} = 0.5$", "a side in words"),
        (
            ".md",
            "| Run | Time |\n|--|--|\n| a | 2.5 |\n| b | 3.5 |",
            "a table that is not laid out as a distribution",
        ),
        (".txt", "Twice P(a) = 0.6", "a side in words"),
        (".txt", "= 0.06", "a step with no left side"),
        (".txt", "We check whether P(a, b) = P(a) P(b).", "a question, which claims nothing"),
        (".txt", 'load "answers.prob"', "a file to load, which a submission may not do"),
    ],
)
def test_what_cannot_be_checked_is_listed(suffix, text, what):
    assert [skipped.what for skipped in read(text, suffix).skipped] == [what]


@pytest.mark.parametrize(
    ("suffix", "text"),
    [
        (".md", "| W | $P(W \\mid a)$ |\n|---|---|\n| **sun** | 0.7 |\n| rain | 0.3 |"),
        (".txt", "W      P(W | a)\nsun    0.7\nrain\t0.3"),
        (".txt", "+---+---+\n| W | P(W|a) |\n+---+---+\n| sun | 0.7 |\n| rain | 0.3 |\n+---+---+"),
        (".tex", r"\begin{tabular}{ll} W & $P(W|a)$\\\hline sun & 0.7\\ rain & 0.3 \end{tabular}"),
        (".tex", r"$$\begin{array}{l|l} W & P(W|a)\\ sun & 0.7\\ rain & 0.3\\ \end{array}$$"),
    ],
)
def test_a_probability_table_is_a_grid(suffix, text):
    (grid,) = read(text, suffix).statements
    cells = [[cell.text.replace(" ", "") for cell in row] for row in grid.rows]
    assert cells == [["W", "P(W|a)"], ["sun", "0.7"], ["rain", "0.3"]]


def test_input_reads_only_inside_the_folder(tmp_path):
    (tmp_path / "secret.tex").write_text("$P(secret) = 1$")
    folder = tmp_path / "student"
    folder.mkdir()
    (folder / "link.tex").symlink_to(tmp_path / "secret.tex")
    (folder / "course.sty").write_text(r"\newcommand{\chance}[1]{P(#1)}")
    (folder / "part.tex").write_text(r"$\chance{a} = 0.3$ \input{part}")
    text = r"\usepackage{course} \input{part} \input{../secret} \input{link} $\chance{b} = 0.2$"
    document = read(text, ".tex", str(folder / "main.tex"))
    assert_finds(document, ["P(a) = 0.3", "P(b) = 0.2"])
    assert document.statements[0].span.place.file == str(folder / "part.tex")
    assert len(document.skipped) == 3


def test_a_notebook_keeps_the_lines_of_its_file():
    cells = [
        {"cell_type": "markdown", "source": ["An open $$ and a macro: $\\def\\p{P}$"]},
        {"cell_type": "code", "source": ["P(a) = 1"], "outputs": [{"text": ["P(a) = 1"]}]},
        {"cell_type": "markdown", "source": ["Then\n", "$$\\p(b) = 0.2$$"]},
    ]
    text = json.dumps({"cells": cells}, indent=1)
    document = read(text, ".ipynb")
    assert_finds(document, ["P(b) = 0.2"])
    line = document.statements[0].span.place.line
    assert "0.2" in text.split("\n")[line - 1]
    assert document.cell(line) == 3


@pytest.mark.parametrize("text", ["", "{", "[]", '{"cells": [1]}', "[" * 100_000])
def test_a_broken_notebook_is_a_file_error(text):
    with pytest.raises(FileError):
        read(text, ".ipynb")
