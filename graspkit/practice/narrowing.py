"""The rules that reduce the offers for new work before the selector chooses.

They are why no selector can abandon a concept or drill one problem. Each rule takes the offers
that are left, and returns those to keep. A rule is ignored if it would leave nothing that
practises a new concept.

To add a rule, write such a function, put it in `NARROWING_RULES`, and add the first line of its
docstring to the list in docs/practice.md.
"""

from collections.abc import Callable

from graspkit.course.indexes import NO_OFFERS, ConceptIndex, ConceptSet, OfferSet
from graspkit.practice.resting import OVERNIGHT
from graspkit.practice.situation import Situation

# A concept that has run out of problems waits for some tasks, so that the learner does not simply
# recall an answer that they have just seen.
SHORTEST_WAIT, LONGEST_WAIT = 2, 5


def wheel_spinning_gives_way(learner: Situation, offers: OfferSet) -> OfferSet:
    """A wheel-spinning concept gives way to other new concepts, and such concepts take turns."""
    if not (spinning := learner.wheel_spinning()):
        return offers
    # Other new work and unseen lessons go first, but practice on mastered concepts does not.
    # Otherwise the wheel-spinning concept might never be served again.
    lessons = offers & learner.unseen_lessons()
    if others := offers & _offers_beside(learner, spinning):
        return others | lessons
    turns = {
        concept: learner.tracer.turns_used(learner.state.knowledge, concept)
        for concept in spinning
        if learner.offers.of_concept(concept).overlaps(offers)
    }
    fewest = min(turns.values())
    next_up = learner.offers.of_concepts(c for c in turns if turns[c] == fewest)
    return (offers & next_up) | lessons


def what_is_due_first(learner: Situation, offers: OfferSet) -> OfferSet:
    """Among assignments, the work that is due first comes first."""
    if learner.request.assignments:
        for route in learner.assigned_routes():
            if own := offers & route.offers & route.helpful:
                return own | (offers & learner.unseen_lessons())
    return offers


def begun_work_returns(learner: Situation, offers: OfferSet) -> OfferSet:
    """A begun concept comes back two tasks after it ran out of problems, or else the next day."""
    return must_return(learner, offers) or _left_overnight(learner, offers) or offers


def long_problems_wait(learner: Situation, offers: OfferSet) -> OfferSet:
    """A long problem waits if it would keep such a concept away for more than five tasks."""
    if (concept := _longest_run_out(learner, offers)) is None:
        return offers
    waited = min(learner.practice.tasks - learner.practice.unfinished[concept], SHORTEST_WAIT)
    too_long = learner.offers.longer_than(LONGEST_WAIT - waited)
    return offers - (too_long - learner.offers.of_concept(concept))


def unserved_problems_first(learner: Situation, offers: OfferSet) -> OfferSet:
    """A problem is not served again until one of its concepts has run out of problems."""
    # Even then, it is offered again only if it still practises an unmastered concept.
    return offers - learner.served - (learner.seen - learner.helpful)


NARROWING_RULES: tuple[Callable[[Situation, OfferSet], OfferSet], ...] = (
    wheel_spinning_gives_way,
    what_is_due_first,
    begun_work_returns,
    long_problems_wait,
    unserved_problems_first,
)


def narrowed(learner: Situation, offers: OfferSet) -> OfferSet:
    """What is left of these offers after every rule."""
    if offers.overlaps(learner.helpful):
        for rule in NARROWING_RULES:
            kept = rule(learner, offers)
            if kept is not offers and kept.overlaps(learner.helpful):
                offers = kept
    return offers


def must_return(learner: Situation, offers: OfferSet, tasks_ahead: int = 0) -> OfferSet:
    """The offers of a begun concept that has run out of problems, and can wait no longer.

    `tasks_ahead` is the number of tasks that would otherwise come first.
    """
    if (concept := _longest_run_out(learner, offers)) is None:
        return NO_OFFERS
    waited = learner.practice.tasks - learner.practice.unfinished[concept]
    if waited < SHORTEST_WAIT and waited + tasks_ahead <= LONGEST_WAIT:
        return NO_OFFERS
    return offers & learner.offers.of_concept(concept)


def _longest_run_out(learner: Situation, offers: OfferSet) -> ConceptIndex | None:
    """Of the begun concepts whose offers have all been seen, the one that has waited longest."""
    unseen = offers - learner.seen
    for concept in learner.to_finish():
        own = learner.offers.of_concept(concept)
        if not own.overlaps(unseen) and own.overlaps(offers):
            return concept
    return None


def _left_overnight(learner: Situation, offers: OfferSet) -> OfferSet:
    """The offers of the concept that has waited longest, if it is from an earlier session."""
    records = learner.state.knowledge.records
    for concept in learner.to_finish():
        if learner.now - (records[concept].last_at or 0.0) < OVERNIGHT:
            break
        if own := offers & learner.offers.of_concept(concept):
            return own
    return NO_OFFERS


def _offers_beside(learner: Situation, concepts: ConceptSet) -> OfferSet:
    """The offers that practise a new concept other than these."""
    # Looking only at neighbours is much quicker than looking at every new concept.
    own, neighbours = learner.offers.around(concepts)
    shared = learner.offers.of_concepts((neighbours & learner.new) - concepts)
    return learner.helpful - (own - shared)
