"""`assumes` is a proof: its needs load, can all hold, and leave the step no way to fail."""

from fractions import Fraction
from itertools import product
from math import prod

from hypothesis import given, settings
from hypothesis import strategies as st
from test_open_work import steps

from symprob import Model
from symprob.algebra.formal import is_identity
from symprob.results import PROVED
from symprob.source import Source
from symprob.syntax.parser import parse_statement

SEEDED = settings(max_examples=120, deadline=None, derandomize=True, database=None)
SHAPES = [
    "P({0} | {1}) = P({0})",
    "P({0} | {1}, {2}) = P({0} | {3})",
    "P({0}, {1} | {2}) = P({0} | {2}) P({1} | {3})",
    "P({0}, {1}, {2}) = P({0}) P({1} | {0}) P({2} | {3})",
    "P({0} or {1}) = P({0}) + P({3})",
    "P({0} or {1}) = 1 - P(~{0}) P(~{1})",
    "P({0}) = P({0} | {1}) P({1}) + P({0} | {2}) P({3})",
    "P({0} | {1}) = P({1} | {0}) P({3}) / P({1})",
    "P({0} | {1}) P({1}) + P({0} | ~{1}) P({3}) = {x} * {y} + {z} * {w}",
    "P({0}, {1}) = P({0}) P({3}) = {x} * {y}",
    "P({0} or {1}) = P({0}) + P({1}) - P({0}, {3}) = {x} + {y} - {z}",
    "P({0} | {1}) = P({0}, {1}) / P({3}) = {x} / {y}",
]


@st.composite
def chains(draw):
    names = draw(st.permutations("abc"))
    events = [draw(st.sampled_from(["", "", "~"])) + name for name in names]
    last = draw(st.sampled_from([*events, *(f"~{event}" for event in events)]))
    figures = {letter: draw(st.integers(1, 9)) / 10 for letter in "xyzw"}
    return draw(st.sampled_from(SHAPES)).format(*events, last, **figures).replace("~~", "")


@SEEDED
@given(st.lists(chains(), min_size=1, max_size=3))
def test_the_needs_of_a_step_prove_it(work):
    for step in steps("\n\n".join(work), ".txt"):
        if step.verdict == "assumes":
            # Loading refuses premises that contradict each other.
            model = Model("\n".join(["var A, B, C", *step.needs]))
            assert model.check("{} = {}".format(*step.read)).verdict in PROVED


# A quantity is a text and a function of the outcome (x, y). A side is one of the weights.
WORLDS = list(product((-1, 0, 2), (0, 1, 3)))
LEAVES = [("X", lambda x, y: x), ("Y", lambda x, y: y), ("2", lambda x, y: 2)]


def combined(parts):
    (one, f), operator, (other, g) = parts
    operation = {"+": sum, "*": prod, "-": lambda pair: pair[0] - pair[1]}[operator]
    return f"({one} {operator} {other})", lambda *at: operation((f(*at), g(*at)))


def mean(f, weights):
    return Fraction(sum(w * f(*at) for at, w in zip(WORLDS, weights, strict=True)), sum(weights))


def covariance(f, g, weights):
    return mean(lambda *at: f(*at) * g(*at), weights) - mean(f, weights) * mean(g, weights)


def extended(parts):
    return st.tuples(parts, st.sampled_from("+-*"), parts).map(combined)


quantities = st.recursive(st.sampled_from(LEAVES), extended, max_leaves=2)
moments = st.one_of(
    quantities.map(lambda q: (f"E[{q[0]}]", lambda w: mean(q[1], w))),
    quantities.map(lambda q: (f"Var[{q[0]}]", lambda w: covariance(q[1], q[1], w))),
    st.tuples(quantities, quantities).map(
        lambda qs: (f"Cov[{qs[0][0]}, {qs[1][0]}]", lambda w: covariance(qs[0][1], qs[1][1], w))
    ),
)


@settings(SEEDED, max_examples=20)
@given(st.lists(st.recursive(moments, extended, max_leaves=2), min_size=12, max_size=12))
def test_formal_algebra_on_means_agrees_with_brute_force(sides):
    distributions = [(3, 0, 7, 1, 11, 2, 5, 13, 4), (1, 17, 0, 6, 0, 9, 23, 2, 8)]
    trees = [parse_statement(Source(f"check {text} = 0").whole()).sides[0] for text, _ in sides]
    values = [[value(weights) for weights in distributions] for _, value in sides]
    for (one, left), (other, right) in product(zip(trees, values, strict=True), repeat=2):
        assert is_identity(one, other) == (left == right)
