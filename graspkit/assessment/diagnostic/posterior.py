"""Samples what a learner knows, given their answers. Every sample respects the prerequisites.

Each concept has a hidden flag, "would know it once ready"; it is known if that flag is set and its
prerequisites are known. Sampling has two stages. Thousands of learners are drawn from the prior,
and a few hundred are kept by how well they explain the answers, which settles the broad picture.
Gibbs sweeps then move each one concept by concept, which settles the detail, and keeps a long
diagnostic from resting on the handful of draws that happened to fit.
"""

import math
from bisect import bisect
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import accumulate, islice
from operator import add, itemgetter
from random import Random
from typing import NamedTuple

from graspkit.assessment.diagnostic.lanes import CERTAIN, Lanes
from graspkit.assessment.diagnostic.prior import PROFILES

_CHAINS = 256
_WARM_UP = 2
_SWEEPS = 8  # one for each bit of a lane
SAMPLES = _CHAINS * _SWEEPS
# Draws times concepts in the first stage, which bounds its time and memory on a large course.
_DRAW_BUDGET = 500_000
_FEWEST_DRAWS, _MOST_DRAWS = 1024, 8192
_OTHER_PREREQUISITES = 4


class Network(NamedTuple):
    """Concepts by number, prerequisites first."""

    prerequisites: Sequence[tuple[int, ...]]
    chances: Sequence[bytes]  # by profile


def sample(network: Network, evidence: Mapping[int, float]) -> list[int]:
    """For each concept, `SAMPLES` bits that say in which samples it is known.

    `evidence` is log P(its answers | known) / P(its answers | not known) for each concept asked.
    """
    random = Random(0)
    # Answers bear directly only on these. The rest follow from them and the profile.
    tested = _with_ancestors(network, evidence)
    profiles, would = _resample(network, tested, evidence, random)
    lanes = Lanes(_CHAINS, random)
    chances = [lanes.pack(profiles.translate(by_profile)) for by_profile in network.chances]
    chains = _Chains(network, lanes, chances, would, evidence)
    for _ in range(_WARM_UP):
        chains.sweep()
    untested = [concept for concept in range(len(chances)) if concept not in would]
    samples = [0] * len(chances)
    for bit in range(_SWEEPS):
        chains.sweep()
        known = dict(chains.known)
        for concept in untested:
            flags = lanes.draw(chances[concept])
            known[concept] = _where_known(flags, network.prerequisites[concept], known)
        for concept, flags in known.items():
            samples[concept] |= flags >> bit
    return samples


def _with_ancestors(network: Network, concepts: Mapping[int, float]) -> list[int]:
    found = set(concepts)
    for concept in range(max(found, default=0), 0, -1):
        if concept in found:
            found.update(network.prerequisites[concept])
    return sorted(found)


def _where_known(flags: int, concepts: Sequence[int], known: Mapping[int, int]) -> int:
    """Those of the flagged lanes in which all these concepts are known."""
    for concept in concepts:
        flags &= known[concept]
    return flags


def _resample(
    network: Network, tested: list[int], evidence: Mapping[int, float], random: Random
) -> tuple[bytes, dict[int, int]]:
    """The profile and the hidden flags of each chain, drawn in proportion to the likelihood."""
    draws = min(max(_DRAW_BUDGET // (len(tested) + 1), _FEWEST_DRAWS), _MOST_DRAWS)
    copies = draws // PROFILES
    lanes = Lanes(copies * PROFILES, random)
    would: dict[int, int] = {}
    known: dict[int, int] = {}
    for concept in tested:
        would[concept] = lanes.draw(lanes.pack(network.chances[concept] * copies))
        known[concept] = _where_known(would[concept], network.prerequisites[concept], known)
    scores = _log_likelihoods(lanes, known, evidence)
    best = max(scores)
    # In order of profile, so that evenly spaced picks give each profile its due share.
    by_profile = [lane for first in range(PROFILES) for lane in range(first, lanes.width, PROFILES)]
    totals = list(accumulate([math.exp(scores[lane] - best) for lane in by_profile]))
    spacing = totals[-1] / _CHAINS
    kept = [by_profile[bisect(totals, (chain + 0.5) * spacing)] for chain in range(_CHAINS)]
    keep = itemgetter(*kept)
    return bytes(lane % PROFILES for lane in kept), {
        concept: lanes.pack(bytes(keep(lanes.unpack(flags)))) for concept, flags in would.items()
    }


def _log_likelihoods(
    lanes: Lanes, known: Mapping[int, int], evidence: Mapping[int, float]
) -> list[float]:
    """Each lane's sum of the evidence on what it knows, looked up eight concepts at a time."""
    scores = [0.0] * lanes.width
    remaining = iter(evidence.items())
    while group := list(islice(remaining, 8)):
        patterns, sums = 0, [0.0]
        for bit, (concept, log_ratio) in enumerate(group):
            patterns |= known[concept] >> (7 - bit)
            sums += [total + log_ratio for total in sums]
        scores = list(map(add, scores, itemgetter(*lanes.unpack(patterns))(sums)))
    return scores


class _Chains:
    """Gibbs samplers over the tested concepts, one in each lane."""

    def __init__(
        self,
        network: Network,
        lanes: Lanes,
        chances: Sequence[int],
        would: dict[int, int],
        evidence: Mapping[int, float],
    ) -> None:
        self._prerequisites = network.prerequisites
        self._lanes = lanes
        self._chances = chances
        self._would = would
        self._given_answers = {
            concept: lanes.pack(lanes.unpack(chances[concept]).translate(_bayes(log_ratio)))
            for concept, log_ratio in evidence.items()
        }
        self.known: dict[int, int] = {}
        # Each concept's dependents, with their other prerequisites. Listing only a few of those
        # holds a concept still more often, which costs no accuracy, and keeps a sweep linear.
        self._dependents: dict[int, list[tuple[int, list[int]]]] = {each: [] for each in would}
        for concept, flags in would.items():
            needs = network.prerequisites[concept]
            self.known[concept] = _where_known(flags, needs, self.known)
            for before in needs:
                others = [other for other in needs[:_OTHER_PREREQUISITES] if other != before]
                self._dependents[before].append((concept, others))

    def sweep(self) -> None:
        """Redraw each concept, except in lanes where a dependent would change with it."""
        lanes, would, known = self._lanes, self._would, self.known
        for concept, dependents in self._dependents.items():
            ready = _where_known(lanes.all, self._prerequisites[concept], known)
            held = 0
            for dependent, others in dependents:
                held |= _where_known(would[dependent], others, known)
            held &= ready
            drawn = lanes.draw(self._chances[concept])
            if concept in self._given_answers:
                drawn ^= (drawn ^ lanes.draw(self._given_answers[concept])) & ready
            would[concept] = drawn ^ (drawn ^ would[concept]) & held
            known[concept] = would[concept] & ready


@lru_cache(maxsize=256)
def _bayes(log_ratio: float) -> bytes:
    """A table from a lane's chance before some evidence to its chance after."""
    ratio = math.exp(max(-30.0, min(log_ratio, 30.0)))
    # 0 and CERTAIN are rounded chances, so enough evidence must be able to move them.
    before = [0.25, *range(1, CERTAIN), CERTAIN - 0.25]
    after = (chance * ratio / (chance * ratio + CERTAIN - chance) for chance in before)
    return bytes(round(CERTAIN * chance) for chance in after).ljust(256, b"\0")
