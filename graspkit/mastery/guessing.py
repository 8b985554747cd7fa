"""The test that a learner's right answers are more than blind guesses.

It is a sequential likelihood-ratio test of "they have known it since some answer" against "they
only ever guess". A learner who only guesses can expect the ratio to stay at 1 or below. So by
Ville's inequality, the chance that it ever reaches 1 / risk is at most that risk, however many
answers they give. The functions take plain numbers, so that reports can compile them.
"""

from math import inf

# The ratio of a learner who has passed the test. They never have to pass it again.
PASSED = inf
# How often somebody who knows a concept is taken to be right. The bound holds for any value.
_KNOWER_IS_RIGHT = 0.9


def ratio_after(ratio: float, count: int, right: bool, guess: float, risk: float) -> float:
    """The ratio after one more answer. It begins at 0, and `count` answers came before this one.

    `guess` is the chance that a blind guess is right. It is 0 if the answer is typed, and also
    if the chance is not known. A right answer then passes the test at once.
    """
    if ratio == PASSED or risk >= 1.0 or (right and guess == 0.0):
        return PASSED
    # The prior chance that the learner began to know it at this answer. These add up to 1.
    began_now = 0.5 / (count * (count + 1)) if count else 0.5
    knower = max(_KNOWER_IS_RIGHT, (1.0 + guess) / 2)
    likelihood_ratio = knower / guess if right else (1.0 - knower) / (1.0 - guess)
    ratio = (ratio + began_now) * likelihood_ratio
    return PASSED if ratio * risk >= 1.0 else ratio


def allows_claim(ratio: float, guess: float) -> bool:
    """Whether an answer may bring mastery. One that cannot be guessed always may."""
    return ratio == PASSED or guess == 0.0
