"""Follows `tune`'s advice in worlds whose truth is known. None is the world of `fit_learners`.

`python -m tests.reports.followed` prints what was promised and what happened.
"""

import json
from itertools import product
from math import exp, log1p
from random import Random
from statistics import fmean

import polars as pl

import graspkit as gk
from graspkit.analysis import fit, tune

SKILLS, PROBLEMS, MOST_ANSWERS = 8, 20, 150
# Today's policies.
POLICIES = {
    "default": {},
    "strict": {"threshold": 0.99, "consecutiveCorrect": 5},
    "four in a row": {"consecutiveCorrect": 4},
    "six in a row": {"consecutiveCorrect": 6},
}


def logistic(score):
    return 1 / (1 + exp(-score))


def switching(skill, ability, rng):
    """Learned at once. Ability changes only the speed, and some learners are very slow."""
    learn = min(0.9, (0.05 + 0.04 * skill) * exp(0.8 * ability))
    knows = rng.random() < 0.15 + 0.08 * skill
    while True:
        chance = 0.95 - 0.02 * (skill % 4) if knows else 0.15 + 0.05 * (skill % 5)
        knows = knows or rng.random() < learn
        yield chance, knows


def gradual(skill, ability, rng):
    """A power law of practice. Knowing is a chance of 75% on a usual problem."""
    start = ability + rng.gauss(0, 0.5) + 0.25 * skill - 1.2
    for done in range(MOST_ANSWERS):
        yield logistic(start + log1p(done)), logistic(start + log1p(done + 1)) >= 0.75


def steady(skill, ability, rng):
    """The same gain in log-odds from every answer, as in AFM."""
    start, slope = 0.7 * ability + 0.3 * skill - 1.5, 0.1 + 0.1 * (skill % 3)
    for done in range(MOST_ANSWERS):
        yield logistic(start + slope * done), logistic(start + slope * (done + 1)) >= 0.75


def half_known(skill, ability, rng):
    """Everyone starts out knowing half of the skills."""
    while skill % 2:
        yield 0.96, True
    yield from gradual(skill, ability, rng)


def unchanging(skill, ability, rng):
    """Nobody learns, and all are alike: no rule can be better than a placebo."""
    while True:
        yield 0.75, True


WORLDS = switching, gradual, steady, half_known, unchanging


def practice(world, learners, seed):
    """Each learner and skill, with an endless run of (problem, correct, knows afterwards)."""

    def answers(skill, ability, rng):
        for chance, knows in world(skill, ability, rng):
            problem = rng.randrange(PROBLEMS)
            odds = chance / (1 - chance) * exp(0.3 * (problem % 5 - 2))
            yield f"p{skill}-{problem}", rng.random() < odds / (1 + odds), knows

    for learner in range(learners):
        ability = Random(f"{seed} {learner}").gauss(0, 1)
        for skill in range(SKILLS):
            yield (
                str(learner),
                f"s{skill}",
                answers(skill, ability, Random(f"{seed} {learner} {skill}")),
            )


def log_of(world, learners=300, length=12, seed=0):
    rows = [
        (learner, skill, *next(answers)[:2])
        for learner, skill, answers in practice(world, learners, seed)
        for _ in range(length)
    ]
    return pl.DataFrame(rows, ["learner", "skill", "problem", "correct"], orient="row")


def course_with(mastery):
    concepts = [{"id": f"s{skill}"} for skill in range(SKILLS)]
    document = {"course": {"id": "c"}, "policy": {"mastery": mastery}, "concepts": concepts}
    return gk.parse_course(json.dumps(document))


def served(world, mastery, model=None, learners=300):
    """The mean answers to mastery of new learners, and the share of claims that were false."""
    tutor, costs, false = gk.Tutor(course_with(mastery), model=model), [], []
    for learner, skill, answers in practice(world, learners, "new"):
        count = 0
        for problem, correct, knows in answers:
            count += 1
            tutor.record(
                learner, concept=skill, problem=problem, correct=correct, assistance="none"
            )
            if tutor.state(learner, skill).basis:
                false.append(not knows)
                break
            if count == MOST_ANSWERS:
                break
        costs.append(count)
    return fmean(costs), fmean(false)


def follow(world, mastery, seed=0, accuracy=None):
    """The tuning, then the saving promised, the saving got and the rise in false mastery."""
    log = log_of(world, length=16 if seed % 2 else 12, seed=seed)
    tuning = tune(log, course=course_with(mastery), accuracy=accuracy)
    if not tuning.change:
        return tuning, 0.0, 0.0, 0.0
    before = served(world, mastery)
    after = served(world, tuning.recommended.policy["mastery"], fit(log))
    promised = 1 - tuning.cross_check.answers / tuning.current.answers
    return tuning, promised, 1 - after[0] / before[0], after[1] - before[1]


if __name__ == "__main__":
    for name, today in POLICIES.items():
        for each, seed in product(WORLDS, range(2)):
            found, *figures = follow(each, today, seed)
            shares = " ".join(f"{share:+.1%}" for share in figures)
            print(name, each.__name__, found.finding, shares, found.recommended.policy, flush=True)
