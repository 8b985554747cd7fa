"""Whether there are enough problems, and whether they differ."""

from collections import Counter
from collections.abc import Iterator
from itertools import combinations, groupby

from graspkit.course.answers import ChoiceKey
from graspkit.course.findings import quoted
from graspkit.course.model import Problem
from graspkit.validation.checks.subject import Fault, Question, Subject
from graspkit.validation.checks.words import loosely, vocabulary

_ENOUGH_PROBLEMS = 3
# Two concepts overlap if they share this much of their joint vocabulary, and this many words
# that hardly any other concept uses.
_SHARED_VOCABULARY = 0.8
_SHARED_RARE_WORDS = 15
_RARE = 3


def repeats(subject: Subject) -> Iterator[Fault]:
    first: dict[object, Problem] = {}
    repeating: set[str] = set()
    for _, group in groupby(subject.questions, key=lambda question: question.problem.id):
        steps = list(group)
        problem = steps[0].problem
        place = subject.layout.problems[problem.id]
        twins = [first.setdefault(mark, problem) for mark in _marks(problem, steps)]
        twin = next((twin for twin in twins if twin is not problem), None)
        if twin and place.is_intact and subject.layout.problems[twin.id].is_intact:
            repeating.update(problem.concepts)
            message = f"{quoted(problem.id)} asks the same question as {quoted(twin.id)}."
            yield Fault("duplicate-question", place.at("question"), message, "Vary or remove one.")
    yield from _overlaps(subject, repeating)


def few_problems(subject: Subject) -> Iterator[Fault]:
    """A course with no problem at all uses an item bank of its own."""
    with_problems = {problem.course for problem in subject.course.problems.values()}
    multi_step = Counter(
        name
        for problem in subject.course.problems.values()
        if problem.knowledge_point is None
        for name in problem.concepts
    )
    for concept, point, place in subject.points():
        count = len(point.problems) + multi_step[concept.id]
        if (
            count < _ENOUGH_PROBLEMS
            and concept.course in with_problems
            and place.is_intact
            and _multi_steps_are_whole(subject, concept.course)
        ):
            yield Fault(
                "few-problems",
                place,
                f"The knowledge point {quoted(point.id)} has {count} problem{'s' * (count != 1)}, "
                "so a learner soon meets the same one again.",
                f"Give it at least {_ENOUGH_PROBLEMS}.",
            )
    if subject.lost("problems", "steps", "concepts") or subject.has_fault(
        "dangling-reference", "duplicate-id"
    ):
        return
    for name, problems in subject.problems_of.items():
        place = subject.layout.concepts[name]
        # A concept with knowledge points has had its finding above.
        if (
            len(problems) == 1
            and not subject.course.concepts[name].knowledge_points
            and place.is_intact
        ):
            yield Fault(
                "few-problems",
                place,
                f"The concept {quoted(name)} has only 1 problem, so it can be mastered by "
                "remembering one answer.",
                f"Give it at least {_ENOUGH_PROBLEMS}.",
            )


def flat_difficulty(subject: Subject) -> Iterator[Fault]:
    """Where a whole course is flat, that is one finding."""
    levels: dict[str, set[int]] = {}
    for problem in subject.course.problems.values():
        levels.setdefault(problem.course, set()).add(problem.difficulty)
    flat: dict[str, list[str]] = {}
    for name, concept in subject.course.concepts.items():
        problems = subject.problems_of.get(name, ())
        if (
            sum(problem.knowledge_point is not None for problem in problems) >= _ENOUGH_PROBLEMS
            and len({problem.difficulty for problem in problems}) == 1
            and subject.layout.concepts[name].is_intact
        ):
            flat.setdefault(concept.course, []).append(name)
    for course, names in flat.items():
        places = {quoted(name): subject.layout.concepts[name] for name in names}
        if len(levels[course]) == 1 and len(names) > 1:
            places = {"this course": subject.files[course].at("course")}
        for what, place in places.items():
            message = f"All problems of {what} have one difficulty, so none leads up to another."
            yield Fault("flat-difficulty", place, message, "Set 'difficulty' on each, from 1 to 5.")


def _multi_steps_are_whole(subject: Subject, course: str) -> bool:
    problems = subject.files[course].at("problems")
    return problems.value is None or problems.is_intact


def _marks(problem: Problem, steps: list[Question]) -> list[object]:
    """Two problems that share a mark are one: the very same text, or near it with one answer."""
    texts = [text or "" for text in (problem.question, *(step.question for step in problem.steps))]
    if not any(texts):
        return []
    # Steps with no text differ by their concepts, and one question may be about two figures.
    rest = (
        tuple(tuple(sorted(step.options)) for step in problem.steps),
        tuple(step.concepts for step in problem.steps) if len(steps) > 1 else (),
        _figures(problem),
    )
    answers = tuple(
        step.options[key.index] if isinstance(key, ChoiceKey) else key or step.correct
        for _, step, _, key, _ in steps
    )
    return [(tuple(texts), rest), (tuple(map(loosely, texts)), rest, answers)]


def _figures(problem: Problem) -> tuple[str, ...]:
    """What a problem shows beside its text. A knowledge point's step repeats its problem's."""
    blocks = (block for part in (problem, *problem.steps) for block in part.content)
    return tuple(dict.fromkeys(block.get("url") or block["body"] for block in blocks))


def _overlaps(subject: Subject, repeating: set[str]) -> Iterator[Fault]:
    words: dict[str, set[str]] = {}
    users: dict[str, list[str]] = {}
    for name, problems in subject.problems_of.items():
        own = [problem.steps[0] for problem in problems if problem.knowledge_point is not None]
        text = " ".join(part for step in own for part in (step.question or "", *step.options))
        if name not in repeating and len(found := vocabulary(text)) >= _SHARED_RARE_WORDS:
            words[name] = found
            for word in found:
                users.setdefault(word, []).append(name)
    pairs = Counter(
        pair for names in users.values() if len(names) <= _RARE for pair in combinations(names, 2)
    )
    for (first, second), rare in sorted(pairs.items()):
        if rare >= _SHARED_RARE_WORDS:
            share = len(words[first] & words[second]) / len(words[first] | words[second])
            if share >= _SHARED_VOCABULARY:
                yield Fault(
                    "overlapping-concepts",
                    subject.layout.concepts[second],
                    f"The questions of {quoted(second)} and {quoted(first)} share {share:.0%} of "
                    "their words, so both may test one thing.",
                    "Merge the concepts, or ask about what sets them apart.",
                )
