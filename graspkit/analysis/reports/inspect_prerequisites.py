"""Finds prerequisites that a log contradicts, and ones that a course may be missing.

If A is needed for B, learners who knew A should do better on B than those who did not. The lead
is that difference, among learners who are alike on B's other prerequisites and on the concepts
that do not build on B. It is an association, and shows no cause.
"""

from collections.abc import Mapping
from typing import NamedTuple

import networkx as nx
import numpy as np
from scipy.special import ndtr

from graspkit.analysis.fitting.rows import Floats
from graspkit.analysis.reports.inspect_result import Coverage, PrerequisiteFinding
from graspkit.analysis.reports.replay import Pairs, Replay
from graspkit.analysis.reports.statistics import (
    ENOUGH_LEARNERS,
    FEWEST_LEARNERS,
    SHRINKAGE_ANSWERS,
    Estimate,
    Numbers,
    discoveries,
    divide,
    means,
)
from graspkit.course import Course

# A concept is judged on a learner's first answers, and a prerequisite on at least a few.
_OPENING, _FEWEST_ANSWERS = 8, 3
# A prerequisite is contradicted if its lead is clearly below the first, and looks below the second.
_REAL_LEAD, _NO_LEAD = 0.2, 0.08
# A link is missing if its lead is clearly above this, and most learners met the two in that order.
_MISSING_LEAD, _MOSTLY = 0.15, 0.75
_SCREENED = 5  # unlinked concepts that get the full test, for each concept
_Z_95 = 1.96  # standard errors to either side, for 95%


class _Link(NamedTuple):
    prerequisite: int
    concept: int
    learners: int
    answers: int
    lead: float
    error: float


def inspect_prerequisites(
    pairs: Pairs, replayed: Replay, course: Course, ids: Mapping[str, str]
) -> tuple[list[PrerequisiteFinding], Coverage]:
    """`ids` gives the course's id for each of the log's concepts that it has."""
    code = {ids[name]: number for number, name in enumerate(pairs.concepts) if name in ids}
    evidence, graph = _Evidence(pairs, replayed), course.graph
    stated: list[_Link] = []
    suspected: list[_Link] = []
    tried = 0
    for name, concept in code.items():
        if np.count_nonzero(pairs.concept == concept) < ENOUGH_LEARNERS:
            continue
        parents, earlier, later = (
            [code[each] for each in related(graph, name) if each in code]
            for related in (nx.DiGraph.predecessors, nx.ancestors, nx.descendants)
        )
        unlinked = sorted({*code.values()} - {concept, *earlier, *later})
        own, others, candidates = evidence.links(concept, parents, later, unlinked)
        stated += own
        tried += candidates
        suspected += sorted(others, key=lambda link: (_MISSING_LEAD - link.lead) / link.error)[:1]

    def tails(links: list[_Link], mark: float) -> Floats:
        return np.array([ndtr((link.lead - mark) / link.error) for link in links])

    contradicted = discoveries(tails(stated, _REAL_LEAD))
    missing = discoveries(
        np.append(1 - tails(suspected, _MISSING_LEAD), np.ones(tried - len(suspected)))
    )
    found = [
        *(
            ("contradicted", link)
            for link, low in zip(stated, contradicted, strict=True)
            if low and link.lead < _NO_LEAD
        ),
        *(("missing", link) for link, high in zip(suspected, missing, strict=False) if high),
    ]
    findings = [
        PrerequisiteFinding(
            flags=(flag,),
            answers=link.answers,
            learners=link.learners,
            prerequisite=ids[pairs.concepts[link.prerequisite]],
            concept=ids[pairs.concepts[link.concept]],
            lead=Estimate(
                link.lead, link.lead - _Z_95 * link.error, link.lead + _Z_95 * link.error
            ),
        )
        for flag, link in found
    ]
    return findings, Coverage(len(stated), graph.number_of_edges() - len(stated))


class _Evidence:
    """What each learner showed on each concept, and when."""

    def __init__(self, pairs: Pairs, replayed: Replay) -> None:
        self._pairs, self._known = pairs, replayed.known
        opening = pairs.place < _OPENING
        self._counts = np.minimum(pairs.lengths, _OPENING)
        self._score = pairs.total(pairs.right & opening) / self._counts
        self._surprise = self._score - means(pairs.concept, self._score)[pairs.concept]

    def links(
        self, concept: int, parents: list[int], later: list[int], unlinked: list[int]
    ) -> tuple[list[_Link], list[_Link], int]:
        """The testable links from a concept's parents, the likeliest from other concepts, and the
        number of those others that were tried.
        """
        pairs = self._pairs
        own = np.flatnonzero(pairs.concept == concept)
        row_of = np.full(pairs.learner.max() + 1, -1)
        row_of[pairs.learner[own]] = np.arange(len(own))
        theirs = np.flatnonzero(
            (row_of[pairs.learner] >= 0) & ~np.isin(pairs.concept, [concept, *later])
        )
        row, other = row_of[pairs.learner[theirs]], pairs.concept[theirs]

        # Their estimate on each other concept, as they ended their opening answers on this one.
        moment = pairs.opportunity[pairs.starts[own] + self._counts[own] - 1][row]
        entry = pairs.entry_at(theirs, moment) - 1
        least = pairs.starts[theirs] + np.minimum(pairs.lengths[theirs], _FEWEST_ANSWERS) - 1
        known = self._known[np.maximum(entry, least)]
        came_first = (
            pairs.opportunity[pairs.starts[theirs]] < pairs.opportunity[pairs.starts[own]][row]
        )
        surprise = self._surprise[theirs]
        total, count = (np.bincount(row, each, len(own)) for each in (surprise, None))

        def column(code: int) -> slice:
            return slice(*np.searchsorted(other, (code, code + 1)))

        controls = np.zeros((len(own), len(parents)))
        for place, cells in enumerate(map(column, parents)):
            if cells.stop > cells.start:
                controls[row[cells], place] = known[cells] - known[cells].mean()

        def link(code: int) -> _Link | None:
            cells = column(code)
            rows, knew = row[cells], known[cells] >= 0.5
            if len(rows) < ENOUGH_LEARNERS or min(knew.sum(), (~knew).sum()) < FEWEST_LEARNERS:
                return None
            ability = (total[rows] - surprise[cells]) / (count[rows] - 1 + SHRINKAGE_ANSWERS)
            alike = np.column_stack(
                [np.ones(len(rows)), ability, controls[rows][:, np.not_equal(parents, code)]]
            )
            lead, error = _slope(self._score[own[rows]], known[cells], alike)
            answers = int(pairs.lengths[own].sum())
            return _Link(code, concept, len(rows), answers, lead, error) if error > 0 else None

        def mean(values: Numbers) -> Floats:
            return divide(
                *(np.bincount(other, each, len(pairs.concepts)) for each in (values, None))
            )

        # A regression for every pair of concepts would take minutes, so a plain covariance screens.
        ahead = (self._surprise[own] - total / (count + SHRINKAGE_ANSWERS))[row]
        promise = mean(known * ahead) - mean(known) * mean(ahead)
        candidates = np.array(unlinked, int)[mean(came_first)[unlinked] >= _MOSTLY]
        best = candidates[np.argsort(-promise[candidates])[:_SCREENED]].tolist()
        stated, suspected = (list(filter(None, map(link, codes))) for codes in (parents, best))
        return stated, suspected, len(candidates)


def _slope(outcome: Floats, cause: Floats, controls: Floats) -> tuple[float, float]:
    """The slope of a linear regression, and its standard error, robust to unequal variances."""
    both = np.column_stack([outcome, cause])
    outcome, cause = (both - controls @ np.linalg.lstsq(controls, both)[0]).T
    spread, freedom = float(cause @ cause), len(cause) - controls.shape[1] - 1
    if spread < 1e-9 or freedom < 1:
        return 0.0, 0.0
    slope = float(cause @ outcome) / spread
    noise = float(np.square(cause * (outcome - slope * cause)).sum()) * len(cause) / freedom
    return slope, noise**0.5 / spread
