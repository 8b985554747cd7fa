"""Mastery hard and mastery easy as Xia et al. (2025) coded them, which is not as they wrote.

A problem's score is Σ(1 − P) over the unmastered opportunities of all its steps, divided by the
number of unmastered concepts in its last step alone. One whose last step is mastered has no
score. The first best in file order is served, or any at random when none has a score.
"""

from random import Random

from graspkit.practice import Candidate, Candidates, LearnerView


class MasteryHardAsCoded:
    """Serves the problem with the highest score, as the paper's code does."""

    def select(self, learner: LearnerView, candidates: Candidates, rng: Random) -> Candidate:
        scored = scores(learner, candidates)
        return max(scored, key=scored.__getitem__) if scored else rng.choice(candidates)


class MasteryEasyAsCoded:
    """Serves the problem with the lowest score, as the paper's code does."""

    def select(self, learner: LearnerView, candidates: Candidates, rng: Random) -> Candidate:
        scored = scores(learner, candidates)
        return min(scored, key=scored.__getitem__) if scored else rng.choice(candidates)


def scores(learner: LearnerView, candidates: Candidates) -> dict[Candidate, float]:
    # Each concept of a candidate is either mastered or on the frontier.
    gaps = {concept: 1 - learner.p_learned(concept) for concept in learner.frontier}
    return {
        candidate: round(sum([gaps[c] for c in candidate.opportunities if c in gaps]) / last, 12)
        for candidate in candidates.distinct()
        if (last := len(gaps.keys() & candidate.steps[-1]))
    }
