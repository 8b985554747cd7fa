"""Reads an OATutor content folder. Its skills become concepts, and its lessons goals."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any
from urllib.parse import quote

from pydantic import Field, TypeAdapter

from graspkit.core import BktParameters, degeneracy, quoted
from graspkit.core.marking import (
    differs_from_all,
    disguise_word_answers,
    expression_to_rewrite,
    infer_marking,
)
from graspkit.errors import DataError, InputError
from graspkit.importing.conversion import Conversion, FreeIds, SourceRecord, filled, read_json, slug
from graspkit.importing.giveaways import StepAnswer
from graspkit.importing.markdown import as_markdown

_FIGURES_FOLDER = "oatutor-figures"

_MEDIA = re.compile(r"##([^\s#]+)(?:##)?")  # the closing marks are often left off
_MEDIA_PLACE = "\N{OBJECT REPLACEMENT CHARACTER}"  # holds a figure's place while text is escaped
_VARIABLE = re.compile(r"@\{([^{}]*)\}")
# A backslash and an n break the line, unless they start a LaTeX command.
_LINE_BREAK = re.compile(r"(?<!\\)\\n(?!(?:eq?|u|abla|otin|leq|geq)(?![a-zA-Z]))")
_LOCALES = {"se": "sv"}  # OATutor calls Swedish by its country's code


class _Lesson(SourceRecord):
    id: str = ""
    name: str = ""
    topics: str = ""
    learning_objectives: dict[str, float] = Field(default_factory=dict)  # each skill's threshold
    keep_order: bool = Field(False, alias="keepMCOrder")


class _Plan(SourceRecord):
    course_name: str
    language: str = "en"
    source: Any = Field(None, alias="courseOER")  # an empty cell was exported as 0.0
    license: Any = Field(None, alias="courseLicense")
    lessons: list[_Lesson]


class _SkillParameters(SourceRecord):
    prior: float = Field(alias="probMastery")
    learn: float = Field(alias="probTransit")
    slip: float = Field(alias="probSlip")
    guess: float = Field(alias="probGuess")


class _Template(SourceRecord):
    """Anything whose text may hold `@{name}`. The lists of values run in parallel."""

    variabilization: dict[str, list[str]] | None = None

    def first_values(self) -> dict[str, str]:
        return {name: values[0] for name, values in (self.variabilization or {}).items() if values}


class _Problem(_Template):
    title: str = ""
    body: str = ""
    oer: str = ""
    license: str = ""
    lesson_id: str = ""
    course_name: str = ""


class _Step(_Template):
    step_title: str = ""
    step_body: str = ""
    step_answer: list[str] = Field(min_length=1)
    problem_type: str = "TextBox"
    answer_type: str = "string"
    choices: list[str] | None = None


class _Hint(_Template):
    id: str = ""
    title: str = ""
    text: str = ""
    oer: str = ""
    license: str = ""
    dependencies: list[str] | None = None
    choices: list[str] | None = None
    hint_answer: list[str] | None = None
    sub_hints: "list[_Hint] | None" = None


_PLANS, _SKILLS = TypeAdapter(list[_Plan]), TypeAdapter(dict[str, list[str]])
_PARAMETERS = TypeAdapter(dict[str, _SkillParameters])
_PROBLEM, _STEP, _PATHWAY = TypeAdapter(_Problem), TypeAdapter(_Step), TypeAdapter(list[_Hint])


def read_oatutor(path: Path, only: str | None, progress: Callable[[float], object]) -> Conversion:
    """The whole library as one course, or the one course that `only` names."""
    folder = _Folder(path, path.resolve())
    if "content-pool" not in folder.folders:
        raise DataError(
            f"{path} has no content-pool folder of its own, so it is not OATutor content. "
            "Name the folder that holds coursePlans.json, or a CASE or spreadsheet file."
        )
    plans = read_json(folder.file("coursePlans.json"), _PLANS)
    if only is not None:
        plans = [_plan_named(only, plans)]
    library = _Library(folder, plans, is_one_course=only is not None)
    pool = folder.folder("content-pool")
    for name in sorted(pool.outside):
        library.conversion.note("Links out of the source folder, not followed", name)
    for done, name in enumerate(sorted(pool.folders, key=_naturally)):
        progress(done / len(pool.folders))
        library.add_problem(name, pool)
    return library.finish()


class _Folder:
    """What a folder holds. Files are found only through this, so none outside the root is read."""

    def __init__(self, path: Path, root: Path) -> None:
        self.path, self._root = path, root
        self.files: set[str] = set()
        self.folders: set[str] = set()
        self.outside: set[str] = set()  # links that lead out of the root
        try:
            for entry in list(os.scandir(path)):
                if entry.name.startswith("."):
                    continue
                if entry.is_symlink() and not Path(os.path.realpath(entry)).is_relative_to(root):
                    self.outside.add(entry.name)
                elif entry.is_file():
                    self.files.add(entry.name)
                elif entry.is_dir():
                    self.folders.add(entry.name)
        except OSError as error:
            raise DataError(f"Cannot read {path}: {error.strerror}.") from error

    @property
    def names(self) -> set[str]:
        return self.files | self.folders | self.outside

    def file(self, name: str) -> Path:
        return self._among(self.files, name)

    def folder(self, name: str) -> "_Folder":
        return _Folder(self._among(self.folders, name), self._root)

    def _among(self, names: set[str], name: str) -> Path:
        if name not in names:
            fault = "leads out of the source folder" if name in self.outside else "is missing"
            raise DataError(f"{self.path / name} {fault}.")
        return self.path / name


class _Library:
    """Gathers problems, and then lays them out by the lessons that teach their skills."""

    def __init__(self, folder: _Folder, plans: list[_Plan], *, is_one_course: bool) -> None:
        self.conversion = Conversion()
        self._note = self.conversion.note
        self._folder, self._plans = folder, plans
        self._course = plans[0] if is_one_course else None
        self._skills = read_json(folder.file("skillModel.json"), _SKILLS)
        self._lessons = [lesson for plan in plans for lesson in plan.lessons]
        self._unshuffled = {lesson.id for lesson in self._lessons if lesson.keep_order}
        self._hint_credits: set[str] = set()
        self._problems: list[dict[str, Any]] = []

    def add_problem(self, name: str, pool: _Folder) -> None:
        try:
            folder = pool.folder(name)
            problem = read_json(folder.file(f"{name}.json"), _PROBLEM)
            if self._course and problem.course_name != self._course.course_name:
                return
            reader = _ProblemReader(name, problem, folder, self.conversion)
            converted = reader.read(self._skills, shuffle=problem.lesson_id not in self._unshuffled)
        except DataError as error:
            self._note("Problems that cannot be read, left out", f"{name} ({error})")
        else:
            self._problems.append(converted)
            self._hint_credits |= reader.hint_credits

    def finish(self) -> Conversion:
        disguise_word_answers(self._problems)
        practised = dict.fromkeys(
            skill for problem in self._problems for skill in _skills_of(problem)
        )
        thresholds: dict[str, float] = {}
        for lesson in self._lessons:
            for skill, threshold in lesson.learning_objectives.items():
                if thresholds.setdefault(skill, threshold) != threshold:
                    self._note("Skills whose lessons differ in threshold, given the first", skill)
        taught = [skill for skill in thresholds if skill in practised]
        place = {skill: n for n, skill in enumerate(dict.fromkeys([*taught, *practised]))}
        self._problems.sort(key=lambda problem: max(map(place.__getitem__, _skills_of(problem))))
        concepts: dict[str, dict[str, Any]] = {
            skill: {"id": skill, "name": _concept_name(skill)} for skill in place
        }
        settings = {"bkt": self._bkt(place), "mastery": self._mastery(taught, thresholds)}
        # The values that most skills share become the policy. On a concept, they would take
        # priority over a fitted model.
        policy = {key: _commonest(by_skill.values()) for key, by_skill in settings.items()}
        for key, by_skill in settings.items():
            for skill, own in by_skill.items():
                if own != policy[key]:
                    concepts[skill][key] = own
        self.conversion.file = filled(
            {
                "course": self._header(),
                "policy": filled(policy),
                "goals": list(self._goals(place)),
                "concepts": list(concepts.values()),
                "problems": self._problems,
            }
        )
        return self.conversion

    def _header(self) -> dict[str, Any]:
        shared = {
            "textFormat": "markdown",
            "sourceDocument": "OATutor content, by the OATutor project (oatutor.io)",
            "x-hintSources": sorted(self._hint_credits - {""}),  # once, and not on each hint
        }
        if not (plan := self._course):
            for other in self._plans:
                if other.language != "en":
                    what = "Courses whose language is kept only if they are imported alone"
                    self._note(what, other.course_name)
            return filled({"id": "oatutor", "name": "OATutor"} | shared)
        locale = None if plan.language == "en" else _LOCALES.get(plan.language, plan.language)
        header = {"id": slug(plan.course_name), "name": plan.course_name, "locale": locale}
        return filled(header | shared | _credit(plan.source, plan.license))

    def _goals(self, concepts: Mapping[str, int]) -> Iterator[dict[str, Any]]:
        """Ids come from names, as OATutor's own are random and repeat between courses."""
        ids = FreeIds(concepts)
        for plan in self._plans:
            names = Counter(lesson.name for lesson in plan.lessons)
            for lesson in plan.lessons:
                title = " ".join(f"{lesson.name} {lesson.topics}".split())
                name = slug(lesson.name if names[lesson.name] == 1 else title)
                if not self._course:
                    name, title = f"{slug(plan.course_name)}/{name}", f"{plan.course_name}, {title}"
                for skill in lesson.learning_objectives:
                    if skill not in concepts:
                        self._note("Skills with no problem, left out", f"{quoted(skill)} in {name}")
                if skills := [skill for skill in lesson.learning_objectives if skill in concepts]:
                    goal = {"id": ids.take(name), "name": title, "concepts": skills}
                    yield filled(goal | {"x-lessonId": lesson.id})
                else:
                    self._note("Lessons with no problem, left out", title)

    def _bkt(self, skills: Iterable[str]) -> dict[str, dict[str, float]]:
        given: dict[str, _SkillParameters] = {}
        if "bkt-params" in self._folder.names:
            folder = self._folder.folder("bkt-params")
            for name in sorted(folder.names):
                if name == "defaultBKTParams.json" or len(folder.names) == 1:
                    given = read_json(folder.file(name), _PARAMETERS)
                else:
                    self._note("Parameter files other than the default, left out", name)
        usable = {}
        for skill in skills:
            if (own := given.get(skill)) and _can_teach(own):
                usable[skill] = {"pL0": own.prior, "pT": own.learn, "pS": own.slip, "pG": own.guess}
            else:
                self._note("Skills with no usable parameters, given the course's", skill)
        return usable

    def _mastery(
        self, skills: Iterable[str], thresholds: Mapping[str, float]
    ) -> dict[str, dict[str, float]]:
        usable = {}
        for skill in skills:
            if 0 < thresholds[skill] < 1:
                usable[skill] = {"threshold": thresholds[skill]}
            else:
                self._note("Skills with no usable threshold, given the course's", skill)
        return usable


class _ProblemReader:
    """Converts one problem's folder."""

    def __init__(
        self, name: str, problem: _Problem, folder: _Folder, conversion: Conversion
    ) -> None:
        self._name, self._problem, self._folder = name, problem, folder
        self._conversion, self._note = conversion, conversion.note
        self.hint_credits: set[str] = set()

    def read(self, skills: Mapping[str, list[str]], *, shuffle: bool) -> dict[str, Any]:
        problem, folder = self._problem, self._folder.folder("steps")
        steps = []
        for name in sorted(folder.names - folder.files, key=_naturally):
            listed = skills.get(name, [])
            concepts = list(dict.fromkeys(skill for skill in listed if skill.strip()))
            if not all(map(str.strip, listed)):
                self._note("Steps with a blank skill, which is left out", name)
            if concepts:
                step = self._step(name, folder.folder(name), shuffle)
                steps.append({"concepts": concepts, **step})
            else:
                self._note("Steps with no skill, left out", name)
        if not steps:
            raise DataError("It has no step with a skill.")
        if not problem.license.strip():
            self._note("Problems that name no licence", self._name)
        question = self._question(problem.title, problem.body, problem.first_values())
        credit = _credit(problem.oer, problem.license)
        return {"id": self._name, **question, "steps": steps, **credit}

    def _step(self, name: str, folder: _Folder, shuffle: bool) -> dict[str, Any]:
        step = read_json(folder.file(f"{name}.json"), _STEP)
        if values := self._problem.first_values() | step.first_values():
            self._note("Problems with variables, kept with their first values only", self._name)
        question = self._question(step.step_title, step.step_body, values)
        if step.problem_type == "MultipleChoice":
            marking = self._choice(name, step, values, shuffle)
        else:
            marking = self._typed(name, step, values)
        asked = (self._problem.title, self._problem.body, step.step_title, step.step_body)
        self._check_key(name, marking, asked, values)
        answer = StepAnswer(marking, _text("\n".join(asked), values))
        hints = self._hints(name, folder, values, answer)
        return question | self._shown_as_markdown(marking) | filled({"hints": hints})

    def _check_key(
        self,
        name: str,
        marking: Mapping[str, Any],
        texts: tuple[str, ...],
        values: Mapping[str, str],
    ) -> None:
        """`texts` are the title and body of the problem, and then those of the step."""
        stem, question = (_text("\n".join(pair), values) for pair in (texts[:2], texts[2:]))
        asked = expression_to_rewrite(stem, question)
        if not asked or "correct" not in marking:
            return
        key = marking["options"][marking["correct"]] if "options" in marking else marking["correct"]
        if differs_from_all(asked, [key, *marking.get("accept", ())]):
            self._note("Steps whose key is not equal to the expression asked, kept to check", name)

    def _shown_as_markdown(self, marking: Mapping[str, Any]) -> dict[str, Any]:
        """Convert the keys that a learner is shown to Markdown.

        A typed key is not shown, so it is not converted.
        """
        keys = dict(marking)
        if "options" in keys:
            keys["options"] = [self._markdown(text, inline=True) for text in keys["options"]]
        if "explanation" in keys:
            keys["explanation"] = self._markdown(keys["explanation"])
        return keys

    def _choice(
        self, name: str, step: _Step, values: Mapping[str, str], shuffle: bool
    ) -> dict[str, Any]:
        key, *others = (_text(answer, values) for answer in step.step_answer)
        options = list(dict.fromkeys(_text(choice, values) for choice in step.choices or ()))
        if len(options) < 2 or key not in options:
            self._note("Choices with one option or no right one, left to be marked by hand", name)
            return filled({"options": options if len(options) > 1 else None, "explanation": key})
        if len(options) < len(step.choices or ()):
            self._note("Choices that repeat an option, which is kept once", name)
        if others:
            self._note("Choices with several right options, given the first", name)
        marking = {"type": "multiple_choice", "options": options, "correct": options.index(key)}
        return marking if shuffle else marking | {"shuffle": False}

    def _typed(self, name: str, step: _Step, values: Mapping[str, str]) -> dict[str, Any]:
        keys = [_substituted(answer, values) for answer in step.step_answer]
        texts = (step.step_title, step.step_body, self._problem.body)
        asked = [_substituted(text, values) for text in texts]
        if step.choices:
            self._note("Typed steps that also list options, which are left out", name)
        try:
            marking, *alternatives = (
                infer_marking(key, *asked, is_math=step.answer_type != "string") for key in keys
            )
        except ValueError:
            self._note("Typed steps with no usable key, left to be marked by hand", name)
            return filled({"explanation": keys[0].strip()})
        for other in alternatives:
            if other["type"] == marking["type"]:
                marking.setdefault("accept", []).append(other["correct"])
            else:
                self._note("Further keys of another type than the first, left out", name)
        return marking

    def _hints(
        self, step: str, folder: _Folder, values: Mapping[str, str], answer: StepAnswer
    ) -> list[str | dict[str, str]]:
        if "tutoring" not in folder.names:
            return []
        try:
            tutoring, default = folder.folder("tutoring"), f"{step}DefaultPathway.json"
            for other in sorted(tutoring.files - {default}):
                self._note("Hint pathways other than the default, left out", other)
            pathway = read_json(tutoring.file(default), _PATHWAY)
        except DataError as error:
            self._note("Steps whose hints cannot be read, kept without", f"{step} ({error})")
            return []
        earlier: set[str] = set()
        for hint in pathway:
            if not earlier.issuperset(hint.dependencies or ()):
                self._note("Hints that depend on a later or missing one, kept in place", hint.id)
            earlier.add(hint.id)
            self.hint_credits.add(f"{hint.oer} {hint.license}".strip())
        return [
            text if level == "hint" else {"text": text, "assistance": level}
            for hint in pathway
            for text, level in self._hints_of(hint, values, answer)
            if text
        ]

    def _hints_of(
        self, hint: _Hint, inherited: Mapping[str, str], step_answer: StepAnswer
    ) -> Iterator[tuple[str, str]]:
        """Texts and their levels. A scaffold gives its question, its own hints, then its answer."""
        values = {**inherited, **hint.first_values()}
        prose = _text(f"{hint.title}\n{hint.text}", values)
        choices = [self._markdown(_substituted(text, values)) for text in hint.choices or ()]
        title, body = (self._markdown(_text(text, values)) for text in (hint.title, hint.text))
        lines = [_titled(title, body), *(f"- {choice}" for choice in choices if choice)]
        level = "answer" if step_answer.is_stated_in(prose) else "hint"
        yield "\n".join(filter(None, lines)), level

        answers = [_text(answer, values) for answer in hint.hint_answer or ()]
        answers = list(filter(None, answers))
        is_the_steps_own = any(
            step_answer.matches(answer) or step_answer.is_stated_in(answer) for answer in answers
        )
        answer_level = "answer" if is_the_steps_own else "example"
        own_answers = [StepAnswer.of_text(answer) for answer in answers if hint.sub_hints]
        for inner in hint.sub_hints or ():
            for text, level in self._hints_of(inner, values, step_answer):
                # Often a scaffold's last hint is "The answer is ...".
                if level != "answer" and any(own.is_stated_in(text) for own in own_answers):
                    level = answer_level
                yield text, level
        if answers:
            yield self._markdown("\n".join(f"Answer: {text}" for text in answers)), answer_level

    def _question(self, title: str, body: str, values: Mapping[str, str]) -> dict[str, Any]:
        whole = _substituted(f"{title}\n{body}", values)
        blocks = filter(None, map(self._block, _MEDIA.findall(whole)))
        question = self._markdown(_MEDIA.sub("", whole))
        return filled({"question": question, "content": list(blocks)})

    def _markdown(self, text: str, *, inline: bool = False) -> str:
        """OATutor's text is plain, but a hint or an option needs Markdown to hold a figure."""
        text = text.replace(_MEDIA_PLACE, "")
        markdown = as_markdown(_tidied(_MEDIA.sub(_MEDIA_PLACE, text)), inline=inline)
        for name in _MEDIA.findall(text):
            markdown = markdown.replace(_MEDIA_PLACE, self._media(name), 1)
        return markdown.strip()

    def _media(self, name: str) -> str:
        """A figure as a Markdown picture, a video as a link, and a missing file as nothing."""
        block = self._block(name)
        if block is None:
            return ""
        if block["type"] == "video":
            return f"[Video]({quote(block['url'], safe=':/?&=%')})"
        return f"![{block['alt']}]({quote(block['url'])})"

    def _block(self, name: str) -> dict[str, str] | None:
        if name.startswith("https://"):
            return {"type": "video", "url": name, "title": "Video"}
        try:
            figure = self._folder.folder("figures").file(name)
        except DataError:
            self._note(
                "Figures that the source lacks, so their problems go without",
                f"{self._name}/{name}",
            )
            return None
        url = f"{_FIGURES_FOLDER}/{self._name}-{name}"
        self._conversion.figures[url] = figure
        return {"type": "image", "url": url, "alt": f"Figure {figure.stem.removeprefix('figure')}"}


def _plan_named(name: str, plans: list[_Plan]) -> _Plan:
    wanted = slug(name)
    exact = [plan for plan in plans if slug(plan.course_name) == wanted]
    found = exact or [plan for plan in plans if wanted in slug(plan.course_name)]
    if len(found) != 1:
        names = ", ".join(quoted(plan.course_name) for plan in found or plans)
        fault = "More than one course has" if found else "No course has"
        raise InputError(f"{fault} {quoted(name)} in its name. Name one of {names}.")
    return found[0]


def _substituted(text: str, values: Mapping[str, str]) -> str:
    return _VARIABLE.sub(lambda found: values.get(found[1], found[0]), text) if values else text


def _tidied(text: str) -> str:
    """Text as OATutor shows it: with its line breaks, and `**` in mathematics as a power."""
    parts = _LINE_BREAK.sub("\n", text).split("$$")
    parts[1::2] = [part.replace("**", "^") for part in parts[1::2]]
    return "\n".join(filter(None, map(str.strip, "$$".join(parts).splitlines())))


def _text(text: str, values: Mapping[str, str]) -> str:
    return _tidied(_substituted(text, values))


def _titled(title: str, body: str) -> str:
    """Markdown with the title as a paragraph of its own, in bold if it has a body."""
    if not title or not body or title == body:
        return title or body
    can_be_bold = not re.search(r"[*\n]|\\$", title)
    return f"**{title}**\n\n{body}" if can_be_bold else f"{title}\n\n{body}"


def _naturally(name: str) -> tuple[list[str], str]:
    """A sort key that puts slope2 before slope10."""
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", name)], name


def _skills_of(problem: Mapping[str, Any]) -> list[str]:
    return [skill for step in problem["steps"] for skill in step["concepts"]]


def _concept_name(skill: str) -> str:
    words = " ".join(skill.replace("_", " ").split())
    return words[:1].upper() + words[1:]


def _credit(source: object, license: object) -> dict[str, str]:
    keys = {"x-source": source, "x-license": license}
    return {key: text for key, text in keys.items() if isinstance(text, str) and text.strip()}


def _can_teach(own: _SkillParameters) -> bool:
    chances = (own.prior, own.learn, own.slip, own.guess)
    return (
        all(0 <= chance <= 1 for chance in chances)
        and own.guess > 0
        and own.prior + own.learn > 0
        and not degeneracy(BktParameters(*chances))
    )


def _commonest(settings: Iterable[Mapping[str, float]]) -> dict[str, float]:
    counts = Counter(tuple(setting.items()) for setting in settings)
    return dict(counts.most_common(1)[0][0]) if counts else {}
