"""Checks of what learners are shown: enough problems that differ, and readable lessons."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from itertools import combinations, groupby
from math import prod

from graspkit.course.findings import quoted
from graspkit.course.model import Problem
from graspkit.validation.checks.context import CheckContext, Fault, KeyedStep

_ENOUGH_PROBLEMS = 3
# Two concepts overlap if they share this much of their joint vocabulary, and this many words
# that hardly any other concept uses.
_SHARED_VOCABULARY = 0.8
_SHARED_RARE_WORDS = 15
_MOST_USERS_OF_A_RARE_WORD = 3
_LONGEST_INSTRUCTION = 100
# Scripts with no spaces. In Thai, Lao, Tibetan, Myanmar and Khmer a word is about five characters.
_UNSPACED_ALPHABETS = "\u0e00-\u0fff\u1000-\u109f\u1780-\u17ff"
# In kana and Han it is about two.
_KANA_AND_HAN = "\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
_UNSPACED = (
    f"[{_UNSPACED_ALPHABETS}]+|[{_KANA_AND_HAN}]+"  # slow to compile, so left until it is needed
)
_ENDINGS = " .?!,;:。？！，、；：؟।"


def repeats(context: CheckContext) -> Iterator[Fault]:
    first: dict[object, Problem] = {}
    repeating: set[str] = set()
    for _, group in groupby(context.questions, key=lambda question: question.problem.id):
        steps = list(group)
        problem = steps[0].problem
        place = context.layout.problems[problem.id]
        twins = [first.setdefault(each, problem) for each in _fingerprints(problem, steps)]
        twin = next((twin for twin in twins if twin is not problem), None)
        if twin and place.is_intact and context.layout.problems[twin.id].is_intact:
            repeating.update(problem.concepts)
            message = f"{quoted(problem.id)} asks the same question as {quoted(twin.id)}."
            yield Fault("duplicate-question", place.at("question"), message, "Vary or remove one.")
    yield from _overlaps(context, repeating)


def few_problems(context: CheckContext) -> Iterator[Fault]:
    """Too few problems. A course with none at all is taken to use an item bank of its own."""
    with_problems = {problem.course for problem in context.course.problems.values()}
    multi_step: Counter[str] = Counter()
    for problem in context.course.problems.values():
        if problem.knowledge_point is None:
            multi_step.update(dict.fromkeys(problem.concepts, _question_count(problem)))
    whole = {course for course in context.files if _problem_list_is_intact(context, course)}
    for concept, point, place in context.points():
        count = sum(map(_question_count, point.problems)) + multi_step[concept.id]
        if (
            count < _ENOUGH_PROBLEMS
            and concept.course in with_problems
            and place.is_intact
            and concept.course in whole
        ):
            yield Fault(
                "few-problems",
                place,
                f"The knowledge point {quoted(point.id)} has {count} problem{'s' * (count != 1)}, "
                "so a learner soon meets the same one again.",
                f"Give it at least {_ENOUGH_PROBLEMS}.",
            )
    if len(whole) < len(context.files) or context.has_fault("dangling-reference"):
        return
    for name, problems in context.problems_of.items():
        place = context.layout.concepts[name]
        # A concept with knowledge points was already reported above.
        if (
            sum(map(_question_count, problems)) == 1
            and not context.course.concepts[name].knowledge_points
            and place.is_intact
        ):
            yield Fault(
                "few-problems",
                place,
                f"The concept {quoted(name)} has only 1 problem, so it can be mastered by "
                "remembering one answer.",
                f"Give it at least {_ENOUGH_PROBLEMS}.",
            )


def _question_count(problem: Problem) -> int:
    """A template counts once for each of its variants."""
    return prod(variable.count for variable in problem.variables)


def concepts_without_problems(context: CheckContext) -> Iterator[Fault]:
    """Report concepts with no problems.

    Those with knowledge points are reported by `few_problems`.
    """
    if context.lost("problems", "steps", "concepts") or context.has_fault(
        "dangling-reference", "duplicate-id"
    ):
        return
    with_problems = {problem.course for problem in context.course.problems.values()}
    for name, concept in context.course.concepts.items():
        place = context.layout.concepts[name]
        is_bare = name not in context.problems_of and not concept.knowledge_points
        if is_bare and concept.course in with_problems and place.is_intact:
            yield Fault(
                "no-problems",
                place,
                f"The concept {quoted(name)} has no problem, though others in its course do. "
                "Learners will get a task with nothing to answer.",
                "Add problems. If your app asks its own questions for it, turn this rule off.",
            )


def flat_difficulty(context: CheckContext) -> Iterator[Fault]:
    """Report concepts whose problems all have the same difficulty.

    If that is true of the whole course, report it once.
    """
    levels: dict[str, set[int]] = {}
    for problem in context.course.problems.values():
        levels.setdefault(problem.course, set()).add(problem.difficulty)
    flat: dict[str, list[str]] = {}
    for name, concept in context.course.concepts.items():
        problems = context.problems_of.get(name, ())
        if (
            sum(problem.knowledge_point is not None for problem in problems) >= _ENOUGH_PROBLEMS
            and len({problem.difficulty for problem in problems}) == 1
            and context.layout.concepts[name].is_intact
        ):
            flat.setdefault(concept.course, []).append(name)
    for course, names in flat.items():
        places = {quoted(name): context.layout.concepts[name] for name in names}
        if len(levels[course]) == 1 and len(names) > 1:
            places = {"this course": context.files[course].at("course")}
        for what, place in places.items():
            message = (
                f"All problems of {what} have one difficulty, so they cannot go from easy to hard."
            )
            yield Fault("flat-difficulty", place, message, "Set 'difficulty' on each, from 1 to 5.")


def _problem_list_is_intact(context: CheckContext, course: str) -> bool:
    [source] = (source for source in context.sources.courses if source.id == course)
    lists = (part.place.at("problems") for part in source.parts)
    return "problems" not in source.place.document.lost and all(
        problems.value is None or problems.is_intact for problems in lists
    )


def _fingerprints(problem: Problem, steps: list[KeyedStep]) -> list[object]:
    """Two problems are duplicates if they share one of these values.

    One holds the exact text. The other holds the normalised text together with the answers.
    """
    texts = [text or "" for text in (problem.question, *(step.question for step in problem.steps))]
    if not any(texts):
        return []
    # Steps with no text differ by their concepts, and one question may be about two figures.
    rest = (
        tuple(tuple(sorted(step.options)) for step in problem.steps),
        tuple(step.concepts for step in problem.steps) if len(steps) > 1 else (),
        _figures(problem),
    )
    answers = tuple(key or step.correct for _, step, _, key, _ in steps)
    return [(tuple(texts), rest), (tuple(map(_normalised_question, texts)), rest, answers)]


def _figures(problem: Problem) -> tuple[str, ...]:
    """What a problem shows beside its text. A knowledge point's step repeats its problem's."""
    blocks = [*problem.content, *(block for step in problem.steps for block in step.content)]
    return tuple(dict.fromkeys(block.get("url") or block["body"] for block in blocks))


def _overlaps(context: CheckContext, repeating: set[str]) -> Iterator[Fault]:
    words: dict[str, set[str]] = {}
    users: dict[str, list[str]] = {}
    for name, problems in context.problems_of.items():
        own = [problem.steps[0] for problem in problems if problem.knowledge_point is not None]
        text = " ".join(part for step in own for part in (step.question or "", *step.options))
        if name not in repeating and len(found := _vocabulary(text)) >= _SHARED_RARE_WORDS:
            words[name] = found
            for word in found:
                users.setdefault(word, []).append(name)
    pairs = Counter(
        pair
        for names in users.values()
        if len(names) <= _MOST_USERS_OF_A_RARE_WORD
        for pair in combinations(names, 2)
    )
    for (first, second), rare in sorted(pairs.items()):
        if rare >= _SHARED_RARE_WORDS:
            share = len(words[first] & words[second]) / len(words[first] | words[second])
            if share >= _SHARED_VOCABULARY:
                yield Fault(
                    "overlapping-concepts",
                    context.layout.concepts[second],
                    f"The questions of {quoted(second)} and {quoted(first)} share {share:.0%} of "
                    "their words, so both may test one thing.",
                    "Merge the concepts, or ask about what sets them apart.",
                )


def long_instructions(context: CheckContext) -> Iterator[Fault]:
    for _, point, place in context.points():
        if point.instruction and not point.instruction_content and place.is_intact:
            words = _word_count(point.instruction)
            if words > _LONGEST_INSTRUCTION:
                yield Fault(
                    "long-instruction",
                    place.at("instruction"),
                    f"The lesson runs to about {words:,} words with no picture or callout.",
                    f"Cut it to {_LONGEST_INSTRUCTION}, split it, or add 'instructionContent'.",
                )


def few_worked_examples(context: CheckContext) -> Iterator[Fault]:
    """Count only the concepts that have a lesson, as an app may keep its lessons elsewhere."""
    if context.lost("concepts", "knowledgePoints", "workedExample", "workedExampleContent"):
        return
    taught: dict[str, set[str]] = {}
    shown: set[str] = set()
    for concept, point, _ in context.points():
        if (point.worked_example or "").strip() or point.worked_example_content:
            shown.add(concept.id)
        elif not (point.instruction or point.instruction_content):
            continue
        taught.setdefault(concept.course, set()).add(concept.id)
    for course, names in taught.items():
        if 2 * (count := len(names & shown)) < len(names):
            yield Fault(
                "few-worked-examples",
                context.files[course].at("course"),
                f"{count:,} of the {len(names):,} concepts with a lesson have a worked example.",
                "Add 'workedExample' to at least half.",
            )


def _normalised_question(text: str) -> str:
    """Remove what does not change a question: letter case, spacing and closing punctuation.

    Every symbol stays, so 2+2 is not 2*2, nor x² x2.
    """
    return " ".join(unicodedata.normalize("NFC", text.casefold()).split()).rstrip(_ENDINGS)


def _word_count(text: str) -> int:
    """Count the words. For scripts with no spaces, this is an estimate."""
    if text.isascii():
        return len(text.split())
    spaced = [word for word in re.sub(_UNSPACED, " ", text).split() if word.strip(_ENDINGS)]
    return len(spaced) + round(
        sum(len(run) / _word_length(run) for run in re.findall(_UNSPACED, text))
    )


def _vocabulary(text: str) -> set[str]:
    """The distinct words. In scripts with no spaces, every run of a word's length counts as one."""
    text = text.casefold()
    found: set[str] = set()
    if not text.isascii():
        for run in re.findall(_UNSPACED, text):
            size = _word_length(run)
            found.update(run[start : start + size] for start in range(max(1, len(run) - size + 1)))
        text = re.sub(_UNSPACED, " ", text)
    return (found | {word.strip(_ENDINGS) for word in text.split()}) - {""}


def _word_length(run: str) -> int:
    return 5 if re.match(f"[{_UNSPACED_ALPHABETS}]", run) else 2
