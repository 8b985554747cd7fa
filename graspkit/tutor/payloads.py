"""Works out what was asked, from the caller's arguments: a task, or concepts and a problem that the
caller chose.
"""

from functools import lru_cache

from graspkit.course.catalog import Catalog
from graspkit.errors import InputError
from graspkit.events.types import EventType
from graspkit.practice.task_ids import Keys, TaskPayload, read_task_id
from graspkit.tutor.arguments import id_list
from graspkit.tutor.write_request import WriteRequest


class PayloadReader:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._chosen_before = lru_cache(maxsize=16384)(self.chosen)

    def of(self, learner: str, given: WriteRequest, keys: Keys) -> TaskPayload:
        if given.task is None and given.type is EventType.ANSWER:
            is_hashable = given.concept is None or type(given.concept) is str
            chosen = self._chosen_before if is_hashable else self.chosen
            return chosen(given.concept, given.problem, given.step)
        if (given.concept, given.step, given.opportunity) != (None,) * 3:
            raise InputError(
                "A task already names its concepts, step and opportunity. "
                "Pass task= alone, or leave it out and pass those."
            )
        payload = self.of_task(learner, given.task, keys)
        if given.problem is not None and payload.problem is not None:
            raise InputError(
                f"This task asks the course's problem {payload.problem!r}. Pass problem= only "
                "beside a task that has none, for a question of your own."
            )
        return payload

    def of_task(self, learner: str, task: object, keys: Keys) -> TaskPayload:
        payload = read_task_id(learner, task, keys)
        if payload.course not in self._catalog.courses:
            raise InputError(
                f"The task is from the course {payload.course!r:.60}, and this tutor teaches "
                f"{self._catalog.course.id!r}. Record it with that course's tutor."
            )
        return payload

    def chosen(self, concept: object, problem: str | None, step: int | None) -> TaskPayload:
        """Describe a question that the caller chose without `next`."""
        catalog = self._catalog
        known = catalog.course.problems.get(problem) if problem else None
        if known and (step or 0) >= len(known.steps):
            raise InputError(
                f"The problem {known.id!r} has no step {step}: its last is {len(known.steps) - 1}."
            )
        if known and step is None and len(known.steps) == 1:
            step = 0
        if concept is None and problem:
            known = catalog.problems[catalog.problem_number(problem)]
            if step is None:
                raise InputError(
                    f"The problem {problem!r} has several steps. Say which, with step=."
                )
            concept = known.steps[step].concepts
        names = [] if concept is None else id_list("concept", concept)
        if not names:
            raise InputError("Say what was asked: pass task=, or concept= with one id or a list.")
        owners = [catalog.concepts[catalog.concept_number(name)].course for name in names]
        course = known.course if known else min(owners)
        # A former id is stored as given, so that workers still on the old course can read it.
        stored = tuple(
            name.removeprefix(catalog.public_id(owner, "")) if owner == course else f":{name}"
            for name, owner in zip(names, owners, strict=True)
        )
        return TaskPayload(None, course, stored, known.local_id if known else problem, step)
