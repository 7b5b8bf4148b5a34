"""Homework with no problem file: what is an alarm, what is taken for granted, and what is read."""

import json

import pytest
from click.testing import CliRunner

from symprob.errors import OutOfTime
from symprob.homework.prover import Prover
from symprob.homework.submission import check_document
from symprob.options import Options
from symprob.readers.documents import read_document
from symprob.results import PROVED, Check, Notice
from symprob.session import Session
from symprob.source import Source
from symprob.ui.cli import main


def answers(text, suffix=".md", **options):
    document = read_document(Source(text), suffix)
    return [
        answer.result for answer in check_document(document, Session(options=Options(**options)))
    ]


def steps(text, suffix=".md", **options):
    results = answers(text, suffix, **options)
    assert all(isinstance(result, Check | Notice) for result in results), results
    return [step for result in results if isinstance(result, Check) for step in result.steps]


def verdicts(text, suffix=".md", **options):
    return [step.verdict for step in steps(text, suffix, **options)]


def alarms(text, suffix=".md"):
    return [step.span.place.line for step in steps(text, suffix) if step.verdict == "invalid"]


NEEDS = {
    "P(a | b) = P(a)": ["assume A _|_ B"],
    "P(a, b | c) = P(a | c) P(b | c)": ["assume A _|_ B | C"],
    "P(a or b) = P(a) + P(b)": ["assume exclusive a, b"],
    "P(d) = P(d|a) P(a) + P(d|b) P(b) + P(d|c) P(c)": ["assume partition a, b, c"],
    "P(c, s, w) = P(c) P(s | c) P(w | s)": ["network C -> S, S -> W"],
    "P(X >= 3) = 1 - P(X <= 2)": ["var X in 0.."],
    "P(X >= 4) = P(X=4) + P(X=5)": ["var X in 0..5"],
    "P(Z > 1.5) = 1 - P(Z < 1.5)": ["P(Z = 1.5) = 0"],
    "E[uv] = E[u] E[v]": ["assume U _|_ V"],
    "Var(X + Y) = Var(X) + Var(Y)": ["assume X _|_ Y"],
    "P(a | b) P(b) = 0.3 * 0.5": ["P(a | b) = 0.3", "P(b) = 0.5"],
    "P(X_t | X_1, ..., X_{t-1}) = P(X_t | X_{t-1})": ["assume X_t _|_ X_{1:t - 2} | X_{t - 1}"],
    r"P(C, E_1, ..., E_n) = P(C) \prod_{i=1}^n P(E_i | C)": [
        "assume independent E_1, ..., E_n | C"
    ],
}


@pytest.mark.parametrize("step", NEEDS)
def test_a_step_lists_what_it_takes_for_granted(step):
    (judged,) = steps(f"${step}$")
    assert (judged.verdict, list(judged.needs)) == ("assumes", NEEDS[step])


SLIPS = [
    "Var(2u) = 2 Var(u)",
    "Var(3θ) = 3 Var(θ)",
    "sum_b P(a | b) = 1",
    "P(a) = 1 + log(0.01) / 10 = 0.54 = 0.8",
    "6!/3! = 240",
    "X ~ Poisson(3). P(X = 2) = e^(-2) 2^3 / 6",
    "X ~ N(170, 8^2). P(X > 180) = P(Z > 1.25) = 0.8944",
    "Let Y = 2X.\n\nVar(X + Y) = Var(X) + Var(Y)",
    "P(a | b) = P(b | a)",
    "P(a | b) = 1 - P(a | ~b)",
    "P(a | b) = P(a | b) P(a) / P(b)",
    "P(l|r) P(r) + P(l|~r) P(~r) = 0.6 * 0.2 + 0.1 * 0.2",
    "P(A) + P(B) - P(A, B) = 0.3 + 0.4 + 0.1",
    "P(A | B) = 0.5/0.2 = 2.5",
    "P(A) = 0.7 + 0.6 = 1.3",
    "P(A) = 0.2 - 0.5",
    "P(~(A or B)) = P(~A or ~B) = 0.4",
    "0.9^2 ≈ 1 - 0.7",
    "0.59 * 95 + 0.41 * 53 = 77.08",
    "Var(X) = 4 - 9 = -5",
    "Var(X + Y) = Var(X) + Var(Y) + Cov(X, Y)",
    "Var(aX + b) = a^2 Var(X) + b",
    "E[X] = 2\n\nE[3X + 1] = 6",
    "E[X] = 3, E[X^2] = 10\n\nVar(X) = 10 - 3 = 7",
    "Var(X) = 4\n\nVar(2X) = 2 Var(X) = 8",
    "Var(X) = 4, Var(Y) = 9, Cov(X, Y) = 2\n\nVar(X + Y) = Var(X) + Var(Y)",
    "P(X=3) = 0.2\n\nP(X >= 3) = 1 - P(X <= 3)",
    "A and B are mutually exclusive. P(A, B) = P(A) P(B)",
    "A and B are independent. P(A or B) = P(A) + P(B)",
    "P(F | pay < 50k) = P(pay < 50k, F) / P(F)",
]


@pytest.mark.parametrize("work", SLIPS)
def test_a_slip_raises_one_alarm_whatever_the_problem_was(work):
    assert len(alarms(work, ".txt")) == 1


FAIR = [
    "t=1: P(rain) = 0.8 * 0.7\n\nt=2: P(rain) = 0.56 * 0.7",
    "Var(X) = E(X - E(X))^2",
    "Var(X) = EX^2 - (EX)^2",
    "For n = 2, P(win) = 1 - 0.5^2.\n\nFor n = 3, P(win) = 1 - 0.5^3.",
    "P(0.8 + 0.2 Y <= x) = P(Y <= 5x - 4)",
    "P(1 - M <= a x) = P(M >= 1 - a x) = 1 - P(M < 1 - a x)",
    "P(1 < X <= 3) = F(3) - F(1)",
    "Var(X) = E[X^2] - E^2[X]",
    "SD(X) = sqrt(Var(X))",
    "P(T <= t) = P(T <= t | a) P(a) + P(T <= t | b) P(b)",
    "P(B) = P(B, A_1) + ... + P(B, A_n)",
    "E[Y] P(a) = P(Y = 1) P(a)",
    "SD(X) = sqrt(2 / lambda^2) = sqrt(2) / lambda",
    "P(B) = sum_{i=0}^2 P(B | A_i) P(A_i)",
    "With replacement: P(RR) = 5/8 * 5/8.\n\nWithout replacement: P(RR) = 5/8 * 4/7.",
    "E[X] = 0.5 * 2 + 0.5 * 4 = 3 million dollars",
    "P(A, B) = P(A) = 4/52. P(A | B) = P(A) / P(B)",
    "P(5, 2) = 5!/3! = 20",
    "X ~ N(170, 8^2). P(X > 180) = P(Z > 1.25) = 0.1056",
    "P(A) = P(B) = 1/2 = 0.5",
    "P(A | B) = 1/6 / 1/2 = 1/3",
    "P(late) = 100 - 35 = 65%",
    "E[X] = 3, E[X^2] = 10\n\nVar(X) = 10 - 9 = 1",
    "E[X] = 2\n\nE[(X - 2)^2] = Var(X)",
    "Let p = P(F).\n\nP(F, Y) = p (P(K|F) P(Y|K,F) + P(~K|F) P(Y|~K,F))",
    "Since B ⊂ A, P(A, ~B) = P(A) - P(B).",
    "P(A) = 0.333, P(B) = 0.333, P(C) = 0.333\n\nP(D) = P(D|A) P(A) + P(D|B) P(B) + P(D|C) P(C)",
    "P(X >= 1) = sum_{x=1}^4 P(X=x) + P(X >= 5)",
]


@pytest.mark.parametrize("work", FAIR)
def test_right_work_is_proved_or_assumes(work):
    found = verdicts(work, ".txt")
    assert found
    assert set(found) <= {*PROVED, "assumes"}


DOUBTFUL = [
    "P(A | b) = α <0.12, 0.08> = <1.2, 0.8>",
    "sum_{i=1}^n Var(X_i) = n Var(X_i)",
    "Var(X) = E(X - μ)^2",
    "The prior is uniform, so P(A | b) ∝ P(b | A)",
    "SD(X + Y) = sqrt(SD(X)^2 + SD(Y)^2)",
    "P(1 - M <= x) = P(M <= 1 - x)",
    "P(s Z <= x) = P(Z <= x / s)",
    "E[N | tails] = 1 + E[N]",
    "P(B) = sum_{i=1}^49 P(B | C_i) P(C_i)",
    "X ~ N(170, 8). P(X > 180) = P(Z > 1.25)",
    "X ~ Bin(100, 0.5). P(X <= 45) ≈ P(Z <= 3)",
    "P(H, H, T) = P(H) P(H) P(T)",
    "E[W] = -2/38 = -5.26 cents",
    "P(A, B, C) = P(A|B) P(B|C) P(C|A)",
    "E[X + Y] = E[X] + E[Y] = 2 E[X]",
    "E[2X] = E[X] = 3",
    "P(A, B) = P(A|B) P(B) = 0.3 + 0.4",
    "0.2 * 0.5 = 0.1 + 0.3 = 0.4",
    "E[T] = 1.5 hours = 90 minutes",
    "Both have mean zero, so Cov(X, Y) = E[XY] - E[X] E[Y] = E[XY].",
]


@pytest.mark.parametrize("work", DOUBTFUL)
def test_what_the_problem_may_explain_is_neither_passed_nor_an_alarm(work):
    found = verdicts(work, ".txt")
    assert "undecided" in found
    assert "invalid" not in found


def test_a_figure_that_changes_cites_both_lines():
    work = "P(r) = 0.2\n\nP(l, r) = P(l | r) P(r) = 0.6 * 0.3"
    wrong = steps(work, ".txt")[-1]
    assert (wrong.verdict, wrong.span.place.line) == ("invalid", 3)
    assert "(line 1)" in wrong.reason


def test_a_slip_that_is_carried_forward_raises_no_second_alarm():
    work = "P(a) = 0.3 * 0.5 = 0.25\n\nP(~a) = 1 - P(a) = 1 - 0.25 = 0.75"
    assert alarms(work, ".txt") == [1]


def test_a_noise_term_is_no_constant():
    (step,) = steps(r"$Cov(Y_t + \varepsilon_t, Y_t) = Var(Y_t)$")
    assert step.needs == ("assume Y_t _|_ Epsilon_t",)


def test_a_bullet_before_a_display_is_no_minus_sign():
    assert verdicts("- $$P(A | B) = P(A, B) / P(B)$$") == ["valid"]


def test_a_table_holds_for_the_work_after_it():
    table = "## Problem 1\n| x | 0 | 1 |\n|---|---|---|\n| P(X=x) | 0.2 | 0.8 |\n\n"
    assert alarms(table + "$E[X] = 0(0.8) + 1(0.2)$") == [6]


def test_a_matrix_is_not_squared_entry_by_entry():
    matrix = r"\begin{pmatrix} %s & %s \\ %s & %s \end{pmatrix}"
    squared = "$" + matrix % (0.7, 0.3, 0.4, 0.6) + "^2 = "
    assert verdicts(squared + matrix % (0.61, 0.39, 0.52, 0.48) + "$") == ["valid"]
    assert verdicts(squared + matrix % (0.49, 0.09, 0.16, 0.36) + "$") == ["invalid"]


def test_a_letter_that_is_given_later_leaves_its_step_a_place():
    found = steps("Find $b = P(x)$.\n\n$b = 0.1 + 0.2$")
    assert [step.span.place.line for step in found] == [1]


def test_a_premise_that_runs_out_of_time_raises_no_alarm(monkeypatch):
    def slow(statement, model):
        raise OutOfTime("The time budget ran out.")

    monkeypatch.setattr(Prover, "refusal", lambda *_: None)
    monkeypatch.setattr("symprob.homework.prover.declare", slow)
    work = "Given $P(a) = P(b)$.\n\nThen $P(a | b) = P(b | a)$."
    assert verdicts(work) == ["undecided"]


def test_each_exercise_has_its_own_facts():
    exercise = "## Problem {}\n\n$P(a) = {}$, so $P(\\neg a) = 1 - P(a) = {}$\n\n"
    work = exercise.format(1, 0.2, 0.8) + exercise.format(2, 0.3, 0.7)
    assert set(verdicts(work)) == {"valid"}


def test_a_part_inherits_from_its_stem():
    work = "## Problem 1\n\n$P(a) = 0.2$\n\n(a) $P(\\neg a) = 1 - P(a) = 0.7$\n"
    assert alarms(work) == [5]


def test_an_exercise_ends_with_what_it_takes_for_granted():
    *_, ending = answers("$P(a, b) = P(a) P(b) = 0.2 \\cdot 0.5$")
    assert ending.text == "Right if assume A _|_ B; P(a) = 0.2; P(b) = 0.5"


ROLES = {
    "If $P(a | b) = P(a)$, then $P(a, b) = P(a) P(b)$.": ["valid"],
    "Show that $P(a | b) = P(b | a)$.": [],
    "It is false that $P(a | b) = P(b | a)$.": [],
    "$P(a | b) = P(b | a)$, which is wrong.": [],
    "Since U and V are independent, $P(U, V) = P(U) P(V)$.": ["valid"],
    "In the network A -> B -> C, $P(C | A, B) = P(C | B)$.": ["valid"],
}


@pytest.mark.parametrize("sentence", ROLES)
def test_a_formula_has_a_role_in_its_sentence(sentence):
    assert verdicts(sentence) == ROLES[sentence]


def test_a_premise_in_words_is_shown_as_it_was_read():
    first, *_ = answers("U and V are independent, so $P(U, V) = P(U) P(V)$.")
    assert first.text == "Read as a premise: assume U _|_ V"


def notebook(source):
    cell = {"cell_type": "code", "source": source, "metadata": {}, "outputs": []}
    return json.dumps({"cells": [cell], "metadata": {}, "nbformat": 4, "nbformat_minor": 4})


PLACES = [
    (".md", "```\nP(a) = 0.2 * 0.3 = 0.6\n```"),
    (".qmd", "$P(a) = 0.2 * 0.3 = 0.6$"),
    (".py", "x = 1\n# P(a) = 0.2 * 0.3 = 0.6"),
    (".py", '"""\nP(a) = 0.2 * 0.3 = 0.6\n"""\nx = x + 1'),
    (".ipynb", notebook("# P(a) = 0.2 * 0.3 = 0.6\ny = 2 * 3 == 7")),
    (".ipynb", notebook("%%latex\n$P(a) = 0.2 * 0.3 = 0.6$")),
]


@pytest.mark.parametrize(("suffix", "text"), PLACES)
def test_work_is_found_where_people_put_it(suffix, text):
    assert verdicts(text, suffix) == ["assumes", "invalid"]


def test_strict_allows_only_what_is_stated():
    step = "$P(a, b) = P(a) P(b)$"
    assert verdicts(step, strict=True) == ["invalid"]
    assert verdicts(f"Assume $A \\perp B$. Then {step}", strict=True) == ["valid"]


def check(tmp_path, work, *arguments):
    (tmp_path / "work.md").write_text(work, encoding="utf-8")
    return CliRunner().invoke(main, ["check", str(tmp_path / "work.md"), *arguments])


def test_assumes_has_exit_status_3_and_its_needs_in_json(tmp_path):
    result = check(tmp_path, "$P(a | b) = P(a)$", "--json")
    assert result.exit_code == 3
    assert json.loads(result.stdout)["steps"][0]["needs"] == ["assume A _|_ B"]


def test_a_problem_closes_only_the_exercise_that_answers_it(tmp_path):
    (tmp_path / "problem.prob").write_text("P(a) = 0.2\nP(b | a) = 0.5\nP(a, b)")
    work = (
        "## Problem 1\n\n$P(a, b) = 0.2 * 0.5$\n\n## Problem 2\n\n$P(a) = 0.9$\n\n$P(a | b) = P(a)$"
    )
    result = check(tmp_path, work, "--json", "-m", str(tmp_path / "problem.prob"))
    assert [json.loads(line)["verdict"] for line in result.stdout.splitlines()] == [
        "valid",
        "assumes",
    ]


def test_a_what_if_is_not_judged_by_the_problem(tmp_path):
    (tmp_path / "problem.prob").write_text("P(a) = 0.2\nP(b | a) = 0.5\nP(a, b)")
    work = "$P(a, b) = 0.2 * 0.5$. If it were commoner, $P(a, b) = 0.4 * 0.5$."
    result = check(tmp_path, work, "-m", str(tmp_path / "problem.prob"))
    assert "final answer right" in result.output
    assert "invalid" not in result.output


def test_work_that_was_skipped_gets_no_plain_tick(tmp_path):
    result = check(tmp_path, "$0.2 * 0.5 = 0.1$\n\n![my working](tree.png)")
    assert result.output.splitlines()[-1] == "? 1 chain: 1 valid; 1 not checked."


@pytest.mark.parametrize(
    "typed", ["0.7 * 0.23 = 0.161 (16.1%)", "P(a | b) = P(b | a) P(a) / P(b) (Bayes rule)"]
)
def test_a_check_is_read_as_it_would_be_in_a_file(typed):
    assert set(verdicts(typed, ".txt")) == {"valid"}
    assert CliRunner().invoke(main, [], input=f"check {typed}\n").exit_code == 0


@pytest.mark.parametrize(
    "facts", ["P(d) = 1/100 = 0.01", "P(d) = 0.01 (prevalence)", "P(e) = 0.5, P(d) = 0.01"]
)
def test_a_given_is_read_everywhere(facts):
    assert "99/100" in CliRunner().invoke(main, ["eval", facts, "P(~d)"]).output
