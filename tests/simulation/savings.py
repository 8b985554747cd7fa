"""Compares selectors on simulated learners by the answers that they need for the same post-test.

A run that is stopped by `max_steps` is the start of the run that goes on to the end. So each
selector is simulated only once, and each learner's practice is then repeated up to every limit.
"""

from copy import copy
from functools import cache
from random import Random
from statistics import fmean

import numpy as np

from graspkit.simulation import Question, simulate
from graspkit.simulation.session import POST_TEST_DAYS

# The last axis of what `curves` returns.
ANSWERS, AT_ONCE, A_WEEK_LATER = range(3)


class Shuffled:
    """The placebo: one concept at a time, like `guided`, in a random order for each learner."""

    def select(self, learner, candidates, rng):
        useful = candidates.distinct() or candidates
        return min(useful, key=lambda each: _lot(learner.id, each.opportunities[0]))


@cache
def _lot(learner, concept):
    return Random(f"{learner} {concept}").random()


class _Watched:
    """A simulated learner who keeps a list of their answers and of the nights between them."""

    def __init__(self, make, rng):
        self._make, self._rng, self._story = make, copy(rng), []
        self._learner = make(rng)
        self.chance, self.knows = self._learner.chance, self._learner.knows
        self._waits = []

    def practise(self, *answer):
        self._story.append((self._waits, answer))
        self._waits = []
        self._learner.practise(*answer)

    def wait(self, days):
        self._waits.append(days)
        self._learner.wait(days)

    def stopped_at(self, limit, test):
        """Their answers, and their scores at once and a week later, had they stopped here."""
        twin, story = self._make(copy(self._rng)), self._story[:limit]
        for waits, answer in story:
            for days in waits:
                twin.wait(days)
            twin.practise(*answer)
        at_once = fmean(map(twin.chance, test))
        twin.wait(POST_TEST_DAYS)
        return len(story), at_once, fmean(map(twin.chance, test))


class _WatchedPopulation:
    def __init__(self, population):
        self._population, self.hint_rate, self.learners = population, population.hint_rate, []

    def for_course(self, course, parameters):
        make = self._population.for_course(course, parameters)

        def watched(rng):
            self.learners.append(_Watched(make, rng))
            return self.learners[-1]

        return watched


def curves(course, population, selector, limits, **settings):
    """An array by learner and limit, of the answers given and the two post-test scores."""
    watched, test = _WatchedPopulation(population), [Question((c,)) for c in course.order]
    simulate(course, selectors=[selector], population=watched, workers=1, **settings)
    return np.array([[each.stopped_at(n, test) for n in limits] for each in watched.learners])


def saving(ours, guided, share, score):
    """How many fewer answers reach the score that `guided` has after this share of its answers.

    Both are `curves`, averaged over learners. If ours never reach it, all of our answers count.
    """
    spent = share * guided[-1, ANSWERS]
    wanted = np.interp(spent, guided[:, ANSWERS], guided[:, score])
    best_so_far, first = np.unique(np.maximum.accumulate(ours[:, score]), return_index=True)
    needed = np.interp(wanted, best_so_far, ours[first, ANSWERS], right=ours[-1, ANSWERS])
    return 1 - needed / spent


def lead_when_stopped(ours, guided, share):
    """Our post-test after this share of `guided`'s answers, minus `guided`'s at its end."""
    spent = share * guided[-1, ANSWERS]
    return np.interp(spent, ours[:, ANSWERS], ours[:, A_WEEK_LATER]) - guided[-1, A_WEEK_LATER]


def with_interval(figure, ours, guided):
    """A figure of two mean curves, and its 95% interval from resampling the learners in pairs."""
    draws = np.random.default_rng(0).integers(len(ours), size=(400, len(ours)))
    again = [figure(ours[draw].mean(0), guided[draw].mean(0)) for draw in draws]
    return figure(ours.mean(0), guided.mean(0)), *np.quantile(again, [0.025, 0.975])
