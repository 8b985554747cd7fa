"""Reads Moodle XML. A category is a concept, and the categories above it are its section.

Defaults for missing elements are those of Moodle's own importer, question/format/xml/format.php.
"""

import html
import re
from collections.abc import Callable
from pathlib import PurePosixPath

from markdown_it import MarkdownIt

from graspkit.importing.banks import keys, markup, moodle_answers
from graspkit.importing.banks.bank import Bank, BankQuestion, Topic
from graspkit.importing.banks.keys import GAP, CannotHold, Keys, number
from graspkit.importing.banks.moodle_answers import GAP_CODE, MoodleAnswer
from graspkit.importing.banks.xml import Element, text_at
from graspkit.importing.conversion import filled

_BETWEEN_CATEGORIES = re.compile(r"(?<!/)/(?!/)")  # a slash within a name is doubled
_NUMBERED_GAP = re.compile(r"\[\[(\d{1,4})\]\]")
_FORMULA = re.compile(r"\$\$.+?\$\$|\\\(.{1,2000}?\\\)", re.S)
_MARKDOWN = MarkdownIt("commonmark").enable("table")
_RESULTS = {
    "correctfeedback": "right",
    "partiallycorrectfeedback": "partlyRight",
    "incorrectfeedback": "wrong",
}
# Moodle's editor fills in "Your answer is correct." and the like, which a tutor says anyway.
_IS_STOCK_FEEDBACK = re.compile(r"(?i)((\w+ ){0,4}(in)?correct[aeo]?[.!]?)?").fullmatch


def read_moodle(quiz: Element, file: str, bank: Bank) -> None:
    """Add the questions of one file to the bank."""
    topic = Topic(PurePosixPath(file).stem)
    for element in quiz.iterfind("question"):
        if element.get("type") == "category":
            topic = _category(element) or topic
            continue
        place = f"{file}, line {element.sourceline}"
        name = " ".join(text_at(element, "name/text").split())
        question = BankQuestion(topic, file, place, name, text_at(element, "idnumber"))
        if element.get("type") == "description":
            bank.note("Texts that ask nothing, left out", question.label)
        else:
            bank.add(question, _QuestionReader(element, question, bank).read)


def _category(element: Element) -> Topic | None:
    """A path such as `$course$/top/Algebra/Fractions` starts with two parts that name nothing."""
    path = _BETWEEN_CATEGORIES.split(text_at(element, "category/text"))
    names = [name.replace("//", "/").strip() for name in path if name.strip()]
    if names and re.fullmatch(r"\$\w+\$", names[0]):
        del names[0]
    if names[:1] == ["top"]:
        del names[0]
    if not names:
        return None
    return Topic(
        name=names[-1],
        section=" / ".join(names[:-1]),
        identifier="/".join(names),
        wanted_id=text_at(element, "idnumber"),
        description=text_at(element, "info/text"),
    )


class _QuestionReader:
    """Reads one question."""

    def __init__(self, element: Element, question: BankQuestion, bank: Bank) -> None:
        self._element, self._question, self._bank = element, question, bank
        self._body = element.find("questiontext")
        self._format = "html" if self._body is None else self._body.get("format", "html")
        self._feedback: list[tuple[str, str]] = []  # an answer, and what is said about it

    def read(self) -> Keys:
        readers: dict[str, Callable[[], Keys]] = {
            "multichoice": self._multichoice,
            "truefalse": self._true_false,
            "shortanswer": self._short_answer,
            "numerical": self._numerical,
            "matching": self._matching,
            "match": self._matching,
            "ordering": self._ordering,
            "cloze": self._cloze,
            "multianswer": self._cloze,
            "gapselect": self._missing_words,
            "ddwtos": self._missing_words,
        }
        kind = self._element.get("type", "")
        if kind not in readers:
            raise CannotHold(f"its type is {kind or 'not given'}")
        if text_at(self._element, "hidden") == "1":
            raise CannotHold("it is hidden in Moodle")
        key = readers[kind]()
        text = key.pop("question", None) or self._text()
        general = self._html(self._element.find("generalfeedback"))
        hints = map(self._html, self._element.xpath("hint[text] | hint/hintcontent"))
        rest = {
            "explanation": markup.explanation([general], self._feedback),
            "hints": list(filter(None, hints)),
            "x-feedback": self._feedback_by_result(),
            "x-tags": [tag.text for tag in self._element.iterfind("tags/tag/text") if tag.text],
        }
        return {"question": text} | key | rest

    def _multichoice(self) -> Keys:
        several = not self._is_on("single", default=True)
        key = moodle_answers.choice(self._answers(as_html=True), self._question, several=several)
        return key if self._is_on("shuffleanswers", default=False) else key | {"shuffle": False}

    def _true_false(self) -> Keys:
        answers = self._answers()
        right = moodle_answers.fully_right(answers, self._question)
        if len(right) != 1:
            raise CannotHold("not exactly one answer is marked as right")
        # Old files have the two words in the site's language, and "true" first.
        word = answers[right[0]].text.lower()
        return keys.truth(word == "true" if word in ("true", "false") else right == [0])

    def _short_answer(self) -> Keys:
        counts = self._is_on("usecase", default=False)
        return moodle_answers.short_answer(self._answers(), self._question, case_sensitive=counts)

    def _numerical(self) -> Keys:
        key = moodle_answers.numerical(self._answers(), self._question)
        units = self._element.findall("units/unit")
        same = [
            text_at(u, "unit_name") for u in units if number(text_at(u, "multiplier") or "1") == 1
        ]
        if len(same) < len(units):
            self._question.losses.append("Questions whose answer is no longer converted to a unit")
        values = [key["correct"], *key.get("accept", ())]
        with_units = [f"{value} {unit}" for unit in same for value in values]
        is_required = self._is_on("unitgradingtype", default=False) and with_units
        first, *others = with_units if is_required else [*values, *with_units]
        return key | filled({"correct": first, "accept": others})

    def _matching(self) -> Keys:
        """Read a matching question.

        A pair with no left side adds a right side that matches nothing.
        """
        pairs = [
            (markup.unwrapped(self._html(pair)), self._plain(text_at(pair, "answer/text")))
            for pair in self._element.iterfind("subquestion")
        ]
        offered = [right for _, right in pairs if right]
        if any(left and not right for left, right in pairs):
            raise CannotHold("an item to match has no answer")
        return keys.matching(self._text(), [pair for pair in pairs if pair[0]], offered)

    def _ordering(self) -> Keys:
        """The items are written in their right order."""
        items = [answer.text for answer in self._answers(as_html=True)]
        if text_at(self._element, "selecttype") not in ("", "ALL", "0"):
            self._question.losses.append("Questions that drew some items to order, now all of them")
        return keys.ordering(items, range(len(items)))

    def _cloze(self) -> Keys:
        written, inputs = text_at(self._element, "questiontext/text"), []
        for position, (kind, code) in enumerate(GAP_CODE.findall(written), 1):
            answers = moodle_answers.gap_answers(code)
            if kind.startswith(("MULTI", "MC", "MR")):
                answers = [a._replace(text=self._converted(a.text, self._body)) for a in answers]
            inputs.append(moodle_answers.gap(kind, answers, self._question))
            for answer in answers:
                feedback = self._converted(answer.feedback, self._body)
                self._feedback.append((f"({position}) {_shown(answer.text)}", feedback))
        rest = GAP_CODE.sub(GAP, written)
        if not inputs or re.search(r"\{\d*:[A-Za-z_]{2,}[:}]", rest):
            raise CannotHold("a gap is missing, or is not written as Moodle requires")
        return keys.with_gaps(self._text(rest), inputs)

    def _missing_words(self) -> Keys:
        """`[[2]]` is a gap whose answer is the second choice. It offers that choice's group."""
        choices = [
            (self._converted(text_at(choice, "text"), None), text_at(choice, "group"))
            for choice in self._element.xpath("selectoption | dragbox")
        ]
        written, inputs = text_at(self._element, "questiontext/text"), []
        order = {} if self._is_on("shuffleanswers", default=True) else {"shuffle": False}
        for position in map(int, _NUMBERED_GAP.findall(written)):
            if not 1 <= position <= len(choices):
                raise CannotHold(f"the gap [[{position}]] names no choice")
            right, group = choices[position - 1]
            options = list(dict.fromkeys(text for text, other in choices if other == group))
            inputs.append(keys.choice(options, [options.index(right)]) | order)
        return keys.with_gaps(self._text(_NUMBERED_GAP.sub(GAP, written)), inputs)

    def _answers(self, *, as_html: bool = False) -> list[MoodleAnswer]:
        answers = []
        for element in self._element.iterfind("answer"):
            # Old files give a number with no <text> around it, and its share as an element.
            text = text_at(element, "text") or (element.text or "").strip()
            share = text_at(element, "fraction")
            percent = number(share) * 100 if share else number(element.get("fraction") or "0")
            shown = markup.unwrapped(self._html(element)) if as_html else markup.from_plain(text)
            self._feedback.append((_shown(shown), self._html(element.find("feedback"))))
            tolerance = text_at(element, "tolerance")
            answers.append(MoodleAnswer(shown if as_html else text, percent, tolerance=tolerance))
        return answers

    def _feedback_by_result(self) -> dict[str, str]:
        texts = {name: self._html(self._element.find(tag)) for tag, name in _RESULTS.items()}
        own = {
            n: text for n, text in texts.items() if not _IS_STOCK_FEEDBACK(markup.unwrapped(text))
        }
        if own:
            self._question.losses.append(markup.CONDITIONAL_FEEDBACK)
        return own

    def _is_on(self, tag: str, *, default: bool) -> bool:
        if self._element.find(tag) is None:
            return default
        return text_at(self._element, tag) not in ("", "0", "false")

    def _text(self, written: str | None = None) -> str:
        """The question's text, with the one picture that Moodle 1.9 kept beside it."""
        text = self._html(self._body, written)
        if name := text_at(self._element, "image"):
            content = markup.decoded(text_at(self._element, "image_base64"))
            tag = f'<img src="{html.escape(name)}">'
            text += markup.converted(tag, self._bank, self._question, lambda name: content)
        return text

    def _html(self, holder: Element | None, written: str | None = None) -> str:
        """The <text> of an element as HTML. One with no format has that of the question."""
        if holder is None or not (text := written or text_at(holder, "text")):
            return ""
        match holder.get("format", self._format).strip():
            case "plain_text":
                text = markup.from_plain(text)
            case "moodle_auto_format":  # HTML in which a line break counts, unless it is by a tag
                text = re.sub(r"(?<!>)\n(?![ \t]*<)", "<br>\n", text)
            case "markdown":
                text = _MARKDOWN.render(_FORMULA.sub(_kept_from_markdown, text))
        return self._converted(text, holder)

    def _plain(self, text: str) -> str:
        return self._converted(markup.from_plain(text), None)

    def _converted(self, text: str, holder: Element | None) -> str:
        def find(address: str) -> bytes | None:
            for file in () if holder is None else holder.iterfind("file"):
                if address == f"@@PLUGINFILE@@{file.get('path', '/')}{file.get('name')}":
                    return markup.decoded(file.text or "")
            return None

        return markup.converted(text, self._bank, self._question, find)


def _shown(answer: str) -> str:
    """An answer as a list of feedback names it. A lone `*` stands for every other answer."""
    return "…" if answer == "*" else answer


def _kept_from_markdown(formula: re.Match[str]) -> str:
    return re.sub(r"[\\*_`\[\]<]", r"\\\g<0>", formula[0])
