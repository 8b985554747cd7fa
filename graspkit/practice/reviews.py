"""Which concept to review or remediate, with which problem, and how often reviews may come."""

from collections.abc import Iterator
from itertools import chain

from graspkit.course.indexes import ConceptIndex, ConceptSet, OfferIndex, OfferSet
from graspkit.mastery import machine
from graspkit.practice.place import RECENT_TASKS
from graspkit.practice.situation import Situation


def share(learner: Situation) -> int:
    """How many of any ten tasks may be reviews while new work is open."""
    return int(RECENT_TASKS * learner.catalog.course.policy.review.max_share + 1e-9)


def always_come_first(learner: Situation) -> bool:
    return share(learner) >= RECENT_TASKS


def room(learner: Situation) -> int:
    """How many review tasks may come now, one after another, without passing their share."""
    most, window = share(learner), (1 << RECENT_TASKS) - 1
    recent = learner.place.recent_reviews
    for count in range(most):
        recent = (recent << 1 | 1) & window
        if recent.bit_count() > most:
            return count
    return most


def fits(learner: Situation, steps: int) -> bool:
    """Whether there is room now for a review with this many steps.

    A problem is never cut short. So one that is longer than the share waits until all is free.
    """
    return 0 < min(steps, share(learner)) <= room(learner)


def in_order(learner: Situation) -> Iterator[tuple[ConceptIndex, int]]:
    """The concepts to review, best first, each with how many other reviews a pass would clear.

    Those that hold up new work come first, then those before an exam, then the longest overdue.
    """
    targets = chain(held_up(learner), _before_exams(learner), _longest_overdue(learner))
    offered = set[ConceptIndex]()
    for concept in _earliest_prerequisites(learner, targets):
        if concept not in offered:
            offered.add(concept)
            yield from _covering(learner, concept)


def weakest_prerequisite(learner: Situation, concept: ConceptIndex) -> ConceptIndex:
    """The one least likely to be both learned and still remembered."""

    def strength(prerequisite: ConceptIndex) -> float:
        record = learner.state.knowledge.record(prerequisite)
        kept = machine.retention(record, learner.tracer.rules[prerequisite], learner.now)
        return machine.p_learned(record) * (kept or 0.0)

    return min(learner.catalog.prerequisites[concept], key=strength)


def best_offer(learner: Situation, concept: ConceptIndex, pool: OfferSet) -> OfferIndex:
    """Which of a mastered concept's offers in `pool` to put to the learner again."""
    offers = learner.offers
    if len(pool) == 1:
        return pool.lowest()
    # Each preference narrows the pool, unless it would leave nothing.
    pool = pool & learner.route.offers or pool
    pool = pool - learner.gates.helpful or pool  # these would begin another concept
    pool = pool - offers.longer_than(share(learner)) or pool
    pool = pool - learner.served or pool
    if not always_come_first(learner):
        pool = pool - offers.longer_than(room(learner)) or pool
    pool = pool & offers.on_one_concept or pool
    pool = pool - learner.seen or pool
    # The problems take turns, so that one review differs from the last.
    problems = learner.catalog.problems_of[concept]
    turn = problems[learner.state.knowledge.record(concept).attempts % len(problems)]
    return (pool.starting_at(turn) or pool).lowest()


def held_up(learner: Situation) -> Iterator[ConceptIndex]:
    """The concepts that would be open to learn but for a review, begun ones first."""
    catalog, gates = learner.catalog, learner.gates
    shut = learner.route.concepts - gates.claimed - gates.locked - gates.new
    dependents = (each for due in learner.to_review for each in catalog.dependents[due])
    for concept in chain(learner.place.unfinished, dependents):
        needs = catalog.prerequisites[concept]
        if concept in shut and all(each in gates.claimed for each in needs):
            yield concept


def _before_exams(learner: Situation) -> Iterator[ConceptIndex]:
    """The reviews that keep an exam from beginning."""
    for section in learner.exams.ready(learner.tests, learner.gates.claimed.mask):
        yield from ConceptSet(learner.exams.sections[section]) & learner.to_review


def _longest_overdue(learner: Situation) -> Iterator[ConceptIndex]:
    records = learner.state.knowledge.records
    yield from sorted(learner.to_review, key=lambda concept: records[concept].due)


def _earliest_prerequisites(
    learner: Situation, concepts: Iterator[ConceptIndex]
) -> Iterator[ConceptIndex]:
    """For each concept, its earliest prerequisite that is due, at any depth, or else itself."""
    for concept in concepts:
        if due := _ancestors(learner, concept).with_member(concept) & learner.to_review:
            yield due.lowest()


def _covering(learner: Situation, due: ConceptIndex) -> list[tuple[ConceptIndex, int]]:
    """This review, and others that would clear it by implicit credit. The widest come first.

    Another review can stand in only if it also clears all of its own prerequisites that are due.
    """
    choices = [(due, len(_cleared(learner, due)))]
    for concept, _ in learner.catalog.creditors(due):
        if concept in learner.to_review:
            cleared = _cleared(learner, concept)
            if due in cleared and _ancestors(learner, concept) & learner.to_review <= cleared:
                choices.append((concept, len(cleared)))
    return sorted(choices, key=lambda choice: -choice[1])


def _cleared(learner: Situation, concept: ConceptIndex) -> ConceptSet:
    """The due concepts whose reviews a right answer on this one would put off past this sitting."""
    knowledge, rules, now = learner.state.knowledge, learner.tracer.rules, learner.now
    return ConceptSet.of(
        target
        for target, weight in learner.catalog.credits(concept)
        if now > (record := knowledge.record(target)).due
        and machine.refresh(record, rules[target], now, weight).due > now + machine.SITTING
    )


def _ancestors(learner: Situation, concept: ConceptIndex) -> ConceptSet:
    return ConceptSet(learner.catalog.ancestors(concept))
