"""Asks the selector plugin for its pick, and checks what it returns."""

from collections.abc import Iterable

from graspkit.course.indexes import OfferIndex, OfferSet
from graspkit.errors import InputError, PluginError
from graspkit.plugins import Group, build_plugin
from graspkit.practice.candidates import Candidates, Selector
from graspkit.practice.offers import Offers
from graspkit.practice.situation import Situation
from graspkit.seeding import LazyRandom


class CheckedSelector:
    """A selector whose failures and wrong answers become a `PluginError` that names it."""

    def __init__(self, offers: Offers, selector: object) -> None:
        self._offers = offers
        self._selector: Selector
        self.name, self._selector = build_plugin(Group.SELECTORS, selector)
        self.pool = self._pool(getattr(self._selector, "pool", None))
        self.finishes_lessons = bool(getattr(self._selector, "finishes_lessons", False))
        if prepare := getattr(self._selector, "prepare", None):
            try:
                prepare(offers.catalog.course)
            except Exception as error:
                raise self._failure(error) from error

    def select(self, learner: Situation, offers: OfferSet, helpful: OfferSet) -> OfferIndex:
        """The selector's pick among `offers`, of which the `helpful` practise a new concept."""
        candidates = Candidates(self._offers, offers, helpful)
        rng = LazyRandom((learner.setup.seed, learner.state.learner, learner.state.count))
        try:
            picked = self._selector.select(learner.view(), candidates, rng)
        except Exception as error:
            raise self._failure(error) from error
        if picked not in candidates:
            raise PluginError(
                f"The selector {self.name!r} returned something that is not eligible: "
                f"{picked!r:.80}. Return one of the candidates it is given, not its problem or id."
            )
        return self._offers.position[picked]

    def _failure(self, error: Exception) -> PluginError:
        return PluginError(f"The selector {self.name!r} failed: {error!r}.")

    def _pool(self, problem_ids: Iterable[str] | None) -> OfferSet:
        """The only problems that the selector wants served."""
        if problem_ids is None:
            return self._offers.every_problem
        if isinstance(problem_ids, str) or not isinstance(problem_ids, Iterable):
            raise PluginError(f"The pool of the selector {self.name!r} must list ids.")
        try:
            return OfferSet.of(map(self._offers.catalog.problem_number, problem_ids))
        except InputError as error:
            raise PluginError(f"The selector {self.name!r}: {error}") from None
