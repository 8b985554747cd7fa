"""Samples the set of concepts that a learner knows, given their answers.

Each concept has a hidden flag, "would know it once ready". It is known if that flag is set and its
prerequisites are known. Thousands of learners are drawn from the prior, and a few hundred are kept
by how well they explain the answers. Gibbs sweeps then vary each of those concept by concept, so
that a long diagnostic does not rest on the handful of draws that happened to fit.

The base install has no numpy, so one integer holds a byte for each sample. The byte is either a
flag, in its top bit, or a chance from 0 to `CERTAIN`. One `&` applies a prerequisite to them all.
"""

import math
from bisect import bisect
from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate, islice
from operator import add, itemgetter
from random import Random

from graspkit.assessment.diagnostic.prior import CERTAIN, PROFILES, Network, shifted

# For each set of concepts asked together: log P(the answers | all are known) / P(they | not all).
Evidence = Mapping[tuple[int, ...], float]

_CHAINS = 256
_WARM_UP = 2
_SWEEPS = 8  # each fills one bit of a sample's byte
SAMPLES = _CHAINS * _SWEEPS
# Draws from the prior times concepts, which bounds time and memory on a large course.
_DRAW_BUDGET = 500_000
_FEWEST_DRAWS, _MOST_DRAWS = 1024, 8192
# To keep a sweep linear in time, check only this many of a dependent's other prerequisites. A
# concept is then left unchanged more often than necessary, but the samples are not biased.
_OTHER_PREREQUISITES = 4


class _Flags:
    """Makes the integers that hold one flag for each of `count` samples."""

    def __init__(self, count: int, random: Random) -> None:
        self.count, self._random = count, random
        self.ones = int.from_bytes(b"\1" * count)
        self.all = CERTAIN * self.ones
        self._low_bits = self.all - self.ones

    def draw(self, chances: int) -> int:
        """Set each flag at random, with its chance.

        A random number from 0 to 127 is added to the chance, and the flag is the bit that the sum
        carries into.
        """
        return ((self._random.getrandbits(8 * self.count) & self._low_bits) + chances) & self.all


def sample(network: Network, evidence: Evidence) -> tuple[list[int], float]:
    """Draw from the posterior. The seed is fixed, so every process gets the same samples.

    Returns:
        For each concept, `SAMPLES` bits that say in which samples it is known; and the log
        likelihood of the answers, less that for a learner who knows nothing.
    """
    random = Random(0)
    profiles, would, log_likelihood = _resample(network, evidence, random)
    flags = _Flags(_CHAINS, random)
    chances = [profiles.translate(by_profile) for by_profile in network.chances]
    chains = _Chains(network.prerequisites, flags, chances, would, evidence)
    for _ in range(_WARM_UP):
        chains.sweep()
    untested = [(c, int.from_bytes(chance)) for c, chance in enumerate(chances) if c not in would]
    samples = [0] * len(chances)
    for bit in range(_SWEEPS):
        chains.sweep()
        known = dict(chains.known)
        for concept, chance in untested:
            known[concept] = _where_known(flags.draw(chance), network.prerequisites[concept], known)
        for concept, where in known.items():
            samples[concept] |= where >> bit
    return samples, log_likelihood


def _where_known(where: int, concepts: Iterable[int], known: Mapping[int, int]) -> int:
    """Those of the flagged samples in which all these concepts are known."""
    for concept in concepts:
        where &= known[concept]
    return where


def _resample(
    network: Network, evidence: Evidence, random: Random
) -> tuple[bytes, dict[int, int], float]:
    """Each chain's profile and hidden flags, drawn by likelihood, and the log of its mean.

    Answers bear directly only on the concepts asked and their ancestors, so only those get flags.
    """
    tested = {concept for concepts in evidence for concept in concepts}
    for concept in range(max(tested, default=0), 0, -1):
        if concept in tested:
            tested.update(network.prerequisites[concept])
    copies = min(max(_DRAW_BUDGET // (len(tested) + 1), _FEWEST_DRAWS), _MOST_DRAWS) // PROFILES
    flags = _Flags(copies * PROFILES, random)
    would: dict[int, int] = {}
    known: dict[int, int] = {}
    for concept in sorted(tested):
        would[concept] = flags.draw(int.from_bytes(network.chances[concept] * copies))
        known[concept] = _where_known(would[concept], network.prerequisites[concept], known)
    scores = _log_likelihoods(flags, known, evidence)
    best = max(scores)
    # Sort the draws by profile, so that evenly spaced picks give each profile its fair share.
    draws = [draw for first in range(PROFILES) for draw in range(first, flags.count, PROFILES)]
    totals = list(accumulate([math.exp(scores[draw] - best) for draw in draws]))
    kept = [draws[bisect(totals, (chain + 0.5) * totals[-1] / _CHAINS)] for chain in range(_CHAINS)]
    keep = itemgetter(*kept)
    return (
        bytes(draw % PROFILES for draw in kept),
        {c: int.from_bytes(keep(where.to_bytes(flags.count))) for c, where in would.items()},
        best + math.log(totals[-1] / flags.count),
    )


def _log_likelihoods(flags: _Flags, known: Mapping[int, int], evidence: Evidence) -> list[float]:
    """Each draw's sum of the evidence on what it knows, looked up eight terms at a time."""
    scores = [0.0] * flags.count
    remaining = iter(evidence.items())
    while group := list(islice(remaining, 8)):
        patterns, sums = 0, [0.0]
        for bit, (concepts, log_ratio) in enumerate(group):
            patterns |= _where_known(flags.all, concepts, known) >> (7 - bit)
            sums += [total + log_ratio for total in sums]
        scores = list(map(add, scores, itemgetter(*patterns.to_bytes(flags.count))(sums)))
    return scores


class _Chains:
    """Markov chains over the hidden flags of the tested concepts, one chain in each byte."""

    def __init__(
        self,
        prerequisites: Sequence[tuple[int, ...]],
        flags: _Flags,
        chances: Sequence[bytes],
        would: dict[int, int],
        evidence: Evidence,
    ) -> None:
        self._prerequisites, self._flags, self._would = prerequisites, flags, would
        self._chances = {concept: int.from_bytes(chances[concept]) for concept in would}
        self.known: dict[int, int] = {}
        self._dependents: dict[int, list[tuple[int, list[int]]]] = {each: [] for each in would}
        for concept, where in would.items():
            needs = prerequisites[concept]
            self.known[concept] = _where_known(where, needs, self.known)
            for before in needs:
                others = [other for other in needs[:_OTHER_PREREQUISITES] if other != before]
                self._dependents[before].append((concept, others))
        self._given_answers: dict[int, int] = {}
        self._shared: dict[int, list[tuple[set[int], float]]] = {each: [] for each in would}
        for concepts, log_ratio in evidence.items():
            for concept in concepts:
                if others_asked := set(concepts) - {concept}:
                    self._shared[concept].append((others_asked, log_ratio))
                else:
                    given = shifted(chances[concept], log_ratio)
                    self._given_answers[concept] = int.from_bytes(given)

    def sweep(self) -> None:
        """Redraw each concept, except in chains where a dependent would change with it."""
        flags, would, known = self._flags, self._would, self.known
        for concept, dependents in self._dependents.items():
            ready = _where_known(flags.all, self._prerequisites[concept], known)
            drawn = flags.draw(self._chances[concept])
            if concept in self._given_answers:
                drawn = (drawn & ~ready) | (flags.draw(self._given_answers[concept]) & ready)
            held = 0
            for dependent, others in dependents:
                held |= _where_known(would[dependent], others, known)
            # Metropolis's rule: a change that makes a shared answer less likely may be refused.
            for others_asked, log_ratio in self._shared[concept]:
                refused = flags.draw(flags.ones * round(CERTAIN * -math.expm1(-abs(log_ratio))))
                against = ~drawn if log_ratio > 0 else drawn
                held |= _where_known(refused & against, others_asked, known)
            held &= ready
            would[concept] = (drawn & ~held) | (would[concept] & held)
            known[concept] = would[concept] & ready
