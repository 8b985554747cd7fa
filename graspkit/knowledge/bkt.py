"""The equations of Bayesian knowledge tracing.

Knowledge is held as odds, P / (1 - P): a probability rounds to 1.0 after about 30 right answers
and then never moves again. Each function takes plain floats, so the batch kernels compile these
very functions with numba.
"""

from math import exp

# Reached after some 460 right answers in a row under the default parameters.
MAX_ODDS = 1e300


def to_odds(probability: float) -> float:
    """P / (1 - P)."""
    return probability / (1.0 - probability) if probability < 1.0 else MAX_ODDS


def to_probability(odds: float) -> float:
    """odds / (1 + odds)."""
    return odds / (1.0 + odds)


def shifted(chance: float, log_odds: float) -> float:
    """A chance with this much added to its log-odds."""
    tilted = chance * exp(log_odds)
    return tilted / (tilted + (1.0 - chance))


def p_correct(odds: float, slip: float, guess: float) -> float:
    """The chance of a right answer: P (1 - slip) + (1 - P) guess."""
    return (odds * (1.0 - slip) + guess) / (1.0 + odds)


def update(
    odds: float, weight: float, learn: float, slip: float, guess: float, forget: float
) -> float:
    """The odds after one opportunity: Bayes' rule, then the learning step.

    `weight` is 1 for a right answer and 0 for a miss. In between, the likelihood is
    L(right)^weight · L(wrong)^(1 - weight).
    """
    if weight == 1.0:
        known, unknown = odds * (1.0 - slip), guess
    elif weight == 0.0:
        known, unknown = odds * slip, 1.0 - guess
    else:
        known = odds * (1.0 - slip) ** weight * slip ** (1.0 - weight)
        unknown = guess**weight * (1.0 - guess) ** (1.0 - weight)
    if known == 0.0 and unknown == 0.0:  # the parameters call this answer impossible
        known, unknown = odds, 1.0
    knows = known * (1.0 - forget) + unknown * learn
    does_not = known * forget + unknown * (1.0 - learn)
    return knows / does_not if knows < does_not * MAX_ODDS else MAX_ODDS


def ceiling(learn: float, slip: float, guess: float, forget: float) -> float:
    """The value that P approaches if every answer is right.

    It is below 1 only when the model has forgetting.
    """
    odds = MAX_ODDS
    for _ in range(100 if forget else 0):
        odds = update(odds, 1.0, learn, slip, guess, forget)
    return to_probability(odds)
