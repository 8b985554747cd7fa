"""Which concept to review or remediate, with which problem, and how often reviews may come."""

from collections.abc import Iterator
from itertools import chain
from math import inf

from graspkit.course.indexes import ConceptIndex, ConceptSet, OfferIndex, OfferSet
from graspkit.mastery import machine
from graspkit.mastery.memory import DAY
from graspkit.practice.goals import Route
from graspkit.practice.practice_state import RECENT_TASKS
from graspkit.practice.situation import Situation

# While an assignment with a due date is not yet earned, at most this many of any ten tasks are
# reviews.
_SHARE_BEFORE_A_DATE = 1
# A review that falls due within this many seconds would be overdue by the next daily session.
_SOON = DAY / 2


def share(learner: Situation) -> int:
    """How many of any ten tasks may be reviews while new work is open."""
    most = int(RECENT_TASKS * learner.catalog.course.policy.review.max_share + 1e-9)
    return min(most, _SHARE_BEFORE_A_DATE) if _has_work_with_a_date(learner) else most


def always_come_first(learner: Situation) -> bool:
    return share(learner) >= RECENT_TASKS


def room(learner: Situation) -> int:
    """How many review tasks may come now, one after another, without passing their share."""
    most, window = share(learner), (1 << RECENT_TASKS) - 1
    recent = learner.practice.recent_reviews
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

    Those that hold up new work come first. Then come the longest overdue, each after its own
    prerequisites that are due.
    """
    overdue = _earliest_prerequisites(learner, _longest_overdue(learner))
    offered = set[ConceptIndex]()
    for concept in chain(holding_up(learner, learner.route), overdue):
        if concept not in offered:
            offered.add(concept)
            yield from _covering(learner, concept)


def holding_up(learner: Situation, route: Route) -> Iterator[ConceptIndex]:
    """The due reviews that are all that keeps a concept or an exam on this route from starting.

    Only direct prerequisites count. If every indirect prerequisite had to be reviewed first, there
    would be no room for new work after a break.
    """
    for concept in _held_up(learner, route):
        yield from ConceptSet.of(learner.catalog.prerequisites[concept]) & learner.to_review
    yield from _earliest_prerequisites(learner, _before_exams(learner, route))


def due_soon(learner: Situation) -> list[ConceptIndex]:
    """The concepts whose reviews are not due but may be served early, the soonest first."""
    records = learner.state.knowledge.records
    mastered = learner.route.goal & learner.gates.mastered
    soon = (concept for concept in mastered if earliest_review(records[concept]) <= learner.now)
    return sorted(soon, key=lambda concept: records[concept].due)


def earliest_review(record: machine.ConceptRecord) -> float:
    """The first time at which a claimed concept's review may be served.

    That is twelve hours before it is due. But half of the wait must have passed, or the review
    would show little.
    """
    began = max(record.last_at or 0.0, record.claimed_at or 0.0)
    return max(record.due - _SOON, (began + record.due) / 2)


def best_offer(learner: Situation, concept: ConceptIndex, pool: OfferSet) -> OfferIndex:
    """Choose the offer in `pool` with which to review a mastered concept."""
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


def _has_work_with_a_date(learner: Situation) -> bool:
    return any(
        each.due < inf and learner.still_to_earn(each)
        for each in learner.request.open_assignments(learner.now)
    )


def _held_up(learner: Situation, route: Route) -> Iterator[ConceptIndex]:
    """The concepts that would be open to learn but for a review, begun ones first."""
    catalog, gates = learner.catalog, learner.gates
    shut = route.concepts - gates.claimed - gates.locked - gates.new
    dependents = (each for due in learner.to_review for each in catalog.dependents[due])
    for concept in chain(learner.practice.unfinished, dependents):
        needs = catalog.prerequisites[concept]
        if concept in shut and all(each in gates.claimed for each in needs):
            yield concept


def _before_exams(learner: Situation, route: Route) -> Iterator[ConceptIndex]:
    """The reviews that keep an exam from beginning."""
    for section in learner.exams.ready(learner.tests, learner.gates.claimed.mask, learner.now):
        if section in route.exams:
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
    """This review, and other reviews that would replace it through implicit credit.

    Those that replace the most come first.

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
    """The due concepts whose reviews would move past this session after a right answer on this
    concept.
    """
    knowledge, rules, now = learner.state.knowledge, learner.tracer.rules, learner.now
    return ConceptSet.of(
        target
        for target, weight in learner.catalog.credits(concept)
        if now > (record := knowledge.record(target)).due
        and machine.refresh(record, rules[target], now, weight).due > now + machine.SESSION_SECONDS
    )


def _ancestors(learner: Situation, concept: ConceptIndex) -> ConceptSet:
    return ConceptSet(learner.catalog.ancestors(concept))
