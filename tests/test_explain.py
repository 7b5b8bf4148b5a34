"""`explain` writes a textbook's solution, which `check` accepts and which ends in the answer."""

from fractions import Fraction

import pytest
from algebra_oracle import World, complaints, term

from symprob import Model
from symprob.errors import Undefined
from symprob.homework.submission import check_document
from symprob.results import exit_status
from symprob.session import Session
from symprob.source import Source

SCREENING = "P(ill) = 0.02\nP(pos | ill) = 0.9\nP(pos | ~ill) = 0.05"
TWO_TESTS = f"{SCREENING}\nP(again | ill) = 0.9\nP(again | ~ill) = 0.05\nassume Pos _|_ Again | Ill"
CLUBS = "P(Chess) = 0.5\nP(Choir) = 0.3\nP(Chess or Choir) = 0.6"
FACTORY = """
assume partition old, new, spare
P(old) = 0.5
P(new) = 0.4
P(flaw | old) = 0.06
P(flaw | new) = 0.01
P(flaw | spare) = 0.1
"""
PARTS = "assume independent X, Y, Z\nP(x) = 1/2\nP(y) = 1/3\nP(z) = 1/4"
DICE = "Red, Blue ~ iid Uniform{1..4}"
COMMUTE = """
| Sky  | Road | P    |
|------|------|------|
| dry  | free | 0.5  |
| dry  | jam  | 0.1  |
| wet  | free | 0.15 |
| wet  | jam  | 0.25 |
"""
VENN = """
P(x) = 0.5
P(y) = 0.4
P(z) = 0.3
P(x, y) = 0.2
P(x, z) = 0.15
P(y, z) = 0.1
P(x, y, z) = 0.05
"""
RELAY = """
network S -> T -> U -> V
P(s) = 1/2
P(t | s) = 0.9
P(t | ~s) = 0.1
P(u | t) = 0.8
P(u | ~t) = 0.2
P(v | u) = 0.7
P(v | ~u) = 0.3
"""


@pytest.mark.parametrize(
    ("premises", "question", "rules", "answer"),
    [
        (SCREENING, "P(ill | pos)", "bayes total complement", "18/67"),
        (SCREENING, "P(Ill | pos)", "bayes normalize", "<18/67, 49/67>"),
        (SCREENING, "P(ill, ~pos)", "product", "1/500"),
        ("P(ill) = 0.02\nP(pos | ill) = 0.9\nP(pos) = 0.1", "P(ill | pos)", "bayes", "9/50"),
        ("P(pos) = 0.3\nP(pos | ill) = 0.9\nP(pos | ~ill) = 0.1", "P(ill)", "total", "1/4"),
        (CLUBS, "P(Chess | Choir)", "conditional inclusion_exclusion", "2/3"),
        (CLUBS, "P(Chess^c, Choir^c)", "complement", "2/5"),
        (FACTORY, "P(spare | flaw)", "bayes total", "5/22"),
        (PARTS, "P(x or y or z)", "complement independence", "3/4"),
        (TWO_TESTS, "P(ill | pos, again)", "bayes total independence", "324/373"),
        (DICE, "P(Red = 4 or Blue = 4)", "independence", "7/16"),
        (DICE, "E[Red | Red >= 3]", "expectation conditional", "7/2"),
        (VENN, "P(x, ~y, ~z)", "inclusion_exclusion", "1/5"),
        (COMMUTE, "P(wet | jam)", "conditional marginalize", "5/7"),
        (COMMUTE, "P(Sky | Road)", "conditional marginalize", "<10/13, 2/7, 3/13, 5/7>"),
        (RELAY, "P(s | v)", "normalize marginalize chain independence", "149/250"),
        (DICE, "P(Red = 4 | Red + Blue >= 6)", "conditional counting", "1/2"),
        (DICE, "Var[Red + 2 Blue]", "independence variance expectation", "25/4"),
        (DICE, "Cov[Red, Red + Blue]", "covariance linearity", "5/4"),
        ("K ~ Binomial(4, 1/2)", "P(K >= 1)", "complement", "15/16"),
        (
            "param p in (0, 1)\nP(x) = p\nP(y | x) = 1\nP(y | ~x) = 1/2",
            "P(y)",
            "total",
            "(p + 1) / 2",
        ),
        ("given P(x) = 3 P(~x)", "P(x)", "substitute", "3/4"),
    ],
)
def test_a_textbook_problem(premises, question, rules, answer):
    model = Model(premises)
    solution = model.explain(question)
    assert solution.text == answer
    assert {rule for step in solution.steps for rule in step.rules} >= set(rules.split())
    assert len(solution.steps) <= 9
    assert complaints(model, solution) == []


def test_the_numbers_are_those_given_as_they_were_typed():
    steps = Model("P(x) = 30%\nP(y | x) = 2/7").explain("P(x, y)").steps
    assert [str(step.after) for step in steps] == ["P(y | x) P(x)", "(2/7) * 30%", "3/35"]


def test_the_rows_of_a_joint_table_are_shown():
    rows = Model(COMMUTE).explain("P(wet | jam)").rows
    assert rows.cells == {("dry", "jam"): Fraction(1, 10), ("wet", "jam"): Fraction(1, 4)}


def test_sums_are_pushed_inward():
    sides = [str(step.after) for step in Model(RELAY).explain("P(V | s)").steps]
    assert "sum_u P(V | u) sum_t P(t | s) P(u | t)" in sides


def test_an_open_question_gets_its_bounds():
    (answer,) = Model("P(x) = 0.7\nP(y) = 0.6").run("explain P(x, y)")
    assert (answer.result.lower, answer.result.upper) == (Fraction(3, 10), Fraction(3, 5))


def test_impossible_evidence_gets_no_working():
    with pytest.raises(Undefined):
        Model("P(x) = 0\nP(y) = 1/2").explain("P(y | x)")


def test_a_formula_of_ones_own_is_finished():
    *_, answer = Model(SCREENING).run("apply conditional to P(ill | pos)\nexplain _")
    assert (answer.result.steps[0].rule, answer.result.text) == ("conditional", "18/67")


@pytest.mark.parametrize(
    ("premises", "question"), [(FACTORY, "P(old | flaw)"), (RELAY, "P(S | v)")]
)
def test_the_latex_is_checked_as_homework(premises, question):
    from symprob.readers.documents import read_document

    model = Model(premises)
    solution = model.explain(question)
    work = read_document(Source(solution.latex), ".tex")
    answers = list(check_document(work, Session(model.premises)))
    assert exit_status(answers) == 0
    assert [(s.verdict, s.hint) for s in answers[0].result.steps] == [("valid", None)] * len(
        solution.steps
    )


@pytest.mark.parametrize("seed", range(40))
def test_random_networks_are_explained_soundly(seed):
    world = World(seed, 2 + seed % 3)
    model, (query, given) = world.numbers(), world.split()
    events = world.some_events(query)
    query = [query, [" or ".join(events)], events, events][seed % 4]
    solution = model.explain(term(query, world.some_events(given)))
    assert "P(" not in solution.text
    assert world.disagreement(solution) is None
    assert complaints(model, solution) == []
