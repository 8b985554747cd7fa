"""Gives a new import the ids of an earlier one, since learners' progress is stored under them.

Two things are the same if they agree in some way, such as a question's text, in which no other
thing of either import agrees with them. The surest ways are tried first.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import Any, TypeVar

from graspkit.core import Course, Problem
from graspkit.importing.conversion import IDENTIFIER, FreeIds, filled

T = TypeVar("T")
# The earlier id of each thing that has one, by its new id.
_Matches = dict[str, str]

_SAME_PROBLEM: tuple[Callable[[Problem], Hashable], ...] = (
    lambda problem: (problem.concepts, _asked(problem), _answers(problem)),
    # Second, because some tools number their questions afresh in each export.
    lambda problem: problem.extra.get(IDENTIFIER),
    lambda problem: (_asked(problem), _answers(problem)),
    lambda problem: (problem.concepts, _asked(problem)),
    # Match a reworded question by its options. They are tried before its name, because a name such
    # as "Question 3" may now belong to another question.
    lambda problem: len(problem.steps[0].options) > 2 and (problem.concepts, _answers(problem)),
    lambda problem: "x-name" in problem.extra and (problem.concepts, problem.extra["x-name"]),
    lambda problem: problem.id,
)
_SAME_GROUP: tuple[Callable[[Any], Hashable], ...] = (
    lambda group: group.extra.get(IDENTIFIER),
    lambda group: group.id,
)


def with_earlier_ids(
    file: dict[str, Any], new: Course, earlier: Course, *, problems_have_ids: bool
) -> dict[str, Any]:
    """The course file `file`, which loads as `new`, with the ids that `earlier` has.

    `problems_have_ids` says that the author wrote the problems' ids, so that they are not changed.
    """
    ways = _SAME_PROBLEM[-1:] if problems_have_ids else _SAME_PROBLEM
    problems = _matches(new.problems, earlier.problems, ways)
    concepts = _matches(new.concepts, earlier.concepts, _SAME_GROUP)
    concepts |= _renamed_concepts(new, earlier, problems, concepts)
    if not concepts:  # another course altogether
        return file
    headings, earlier_headings = (
        {**new.sections, **new.goals},
        {**earlier.sections, **earlier.goals},
    )
    heading_ids = _ids(
        headings, earlier_headings, _matches(headings, earlier_headings, _SAME_GROUP)
    )
    concept_ids = _ids(new.concepts, earlier.concepts, concepts)
    problem_ids = _ids(new.problems, earlier.problems, problems)

    def renamed(item: dict[str, Any], ids: Mapping[str, str]) -> dict[str, Any]:
        changed = item | {"id": ids[item["id"]]}
        for key in {"concepts", "prerequisites"} & item.keys():
            changed[key] = [concept_ids[concept] for concept in item[key]]
        return changed | filled({"section": heading_ids.get(item.get("section", ""))})

    lists = {
        "sections": heading_ids,
        "goals": heading_ids,
        "concepts": concept_ids,
        "problems": problem_ids,
    }
    changed = {
        key: [renamed(i, ids) for i in file[key]] for key, ids in lists.items() if key in file
    }
    return file | {"course": file["course"] | {"id": earlier.id}} | changed


def _asked(problem: Problem) -> Hashable:
    step = problem.steps[0]
    return step.question, tuple(block.get("url") for block in step.content)


def _answers(problem: Problem) -> Hashable:
    step = problem.steps[0]
    return frozenset(step.options) or step.correct or repr(step.blanks)


def _matches(
    new: Mapping[str, T], earlier: Mapping[str, T], ways: Sequence[Callable[[T], Hashable]]
) -> _Matches:
    matches: _Matches = {}
    for way in ways:
        taken = set(matches.values())
        ours = _unique({id: way(thing) for id, thing in new.items() if id not in matches})
        theirs = _unique({id: way(thing) for id, thing in earlier.items() if id not in taken})
        matches |= {id: theirs[value] for value, id in ours.items() if value in theirs}
    return matches


def _unique(values: Mapping[str, Hashable]) -> dict[Hashable, str]:
    """The id of each value that only one thing has."""
    counts = Counter(values.values())
    return {value: id for id, value in values.items() if value and counts[value] == 1}


def _renamed_concepts(
    new: Course, earlier: Course, problems: _Matches, concepts: _Matches
) -> _Matches:
    """Find categories that were renamed.

    Such a category holds most of the problems of an earlier one.
    """
    shared = Counter(
        (new.problems[id].concepts[0], earlier.problems[earlier_id].concepts[0])
        for id, earlier_id in problems.items()
    )
    sizes, earlier_sizes = (
        Counter(problem.concepts[0] for problem in course.problems.values())
        for course in (new, earlier)
    )
    taken = set(concepts.values())
    return {
        ours: theirs
        for (ours, theirs), count in shared.items()
        if 2 * count > max(sizes[ours], earlier_sizes[theirs])
        and ours not in concepts
        and theirs not in taken
    }


def _ids(new: Iterable[str], earlier: Mapping[str, object], matches: _Matches) -> dict[str, str]:
    """Choose the ids.

    A new thing never gets the id of an earlier one, because it would then get its learners'
    progress too.
    """
    free = FreeIds(earlier)
    return {id: matches.get(id) or free.take(id) for id in new}
