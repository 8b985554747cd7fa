"""Reads QTI 1.2 as Canvas writes it. A question bank or a quiz is a concept.

Canvas names each item's type in its metadata (lib/cc/qti/qti_items.rb in its source). Items from
other tools have no such name, and their type follows from the inputs that they show.
"""

import html
from collections.abc import Iterator
from pathlib import PurePosixPath

from graspkit.importing.banks import keys, markup
from graspkit.importing.banks.bank import Bank, BankQuestion, Topic
from graspkit.importing.banks.keys import GAP, CannotHold, Keys
from graspkit.importing.banks.qti_scoring import Scoring
from graspkit.importing.banks.xml import Element, text_at

_INPUTS = ("response_lid", "response_str", "response_num", "response_xy", "response_grp")
_WITH_GAPS = ("fill_in_multiple_blanks_question", "multiple_dropdowns_question")
_TYPES = (
    *("", "multiple_choice_question", "true_false_question", "multiple_answers_question"),
    *("short_answer_question", "numerical_question", "matching_question", "ordering_question"),
    *_WITH_GAPS,
)
# How New Quizzes may compare typed text, where a course can do the same.
_EXACT = ("Equivalence", "TextEquivalence", "TextInChoices")
_RESULTS = {"correct_fb": "right", "general_incorrect_fb": "wrong"}


def read_qti(documents: dict[str, Element], bank: Bank, find: markup.FindFile) -> None:
    """Add the questions of a package's files, which are given by name.

    Canvas writes a quiz twice, and its `.qti` file has more types than the other. A quiz also
    holds a copy of each question that it took from a bank. Each question is read once.
    """
    groups: dict[str, tuple[str, Element]] = {}
    for file in sorted(documents, key=lambda name: not name.endswith(".qti")):
        root = documents[file]
        for group in root.xpath("objectbank | assessment") or [root]:
            groups.setdefault(group.get("ident") or file, (file, group))
    banks = [group for _, group in groups.values() if group.tag == "objectbank"]
    in_banks = {item.get("ident", ""): item for group in banks for item in group.iter("item")}
    for ident, (file, group) in groups.items():
        title = group.get("title") or _metadata(group, "bank_title") or PurePosixPath(file).stem
        topic = Topic(title.strip(), identifier=ident)
        for source in group.xpath(".//sourcebank_ref/text() | .//@sourcebank_ref"):
            if source.strip() not in groups:
                bank.note("Banks that a quiz draws on but the export lacks", f"{source} ({file})")
        items = {item.get("ident", ""): item for item in group.iter("item")}
        if not items:
            bank.note("Quizzes and banks with no questions of their own, left out", topic.name)
        for item in group.iter("item"):
            place = f"{file}, line {item.sourceline}"
            question = BankQuestion(
                topic, file, place, item.get("title", ""), item.get("ident", "")
            )
            original = in_banks.get(_metadata(item, "assessment_question_identifierref") or "?")
            if original not in (None, item) and _wording(original) == _wording(item):
                bank.note("Questions of a quiz that a bank has too, kept once", question.label)
            elif _metadata(item, "question_type") == "text_only_question":
                bank.note("Texts that ask nothing, left out", question.label)
            else:
                bank.add(question, _ItemReader(item, items, question, bank, find).read)


def _metadata(element: Element, label: str) -> str:
    path = "(. | itemmetadata)/qtimetadata/qtimetadatafield[fieldlabel = $label]/fieldentry"
    return str(element.xpath(f"string({path})", label=label)).strip()


def _wording(item: Element | None) -> list[str]:
    return (
        [] if item is None else [text_at(text) for text in item.iterfind("presentation//mattext")]
    )


class _ItemReader:
    """Reads one item."""

    def __init__(
        self,
        item: Element,
        neighbours: dict[str, Element],
        question: BankQuestion,
        bank: Bank,
        find: markup.FindFile,
    ) -> None:
        self._item, self._neighbours, self._question = item, neighbours, question
        self._bank, self._find = bank, find
        self._type = _metadata(item, "question_type")
        self._inputs = list(item.iter(*_INPUTS))

    def read(self) -> Keys:
        if self._type not in _TYPES:
            raise CannotHold(f"its type is {self._type}")
        if _metadata(self._item, "cc_profile").startswith("cc.essay"):
            raise CannotHold("its type is essay")
        if not self._inputs:
            raise CannotHold("it has nothing to answer")
        scoring = Scoring(self._item, self._question)
        text = self._text(self._item)
        if self._type == "matching_question":
            key = self._matching(text.replace(GAP, ""), scoring)
        elif self._type in _WITH_GAPS:
            key = self._named_gaps(text.replace(GAP, ""), scoring)
        elif len(self._inputs) > 1 or not text.endswith(GAP):
            key = keys.with_gaps(text, [self._key(each, scoring) for each in self._inputs])
        else:
            key = {"question": text.removesuffix(GAP).strip()} | self._key(self._inputs[0], scoring)
        key["question"] = self._passage() + key["question"]
        return key | self._feedback(scoring)

    def _key(self, entry: Element, scoring: Scoring) -> Keys:
        """The key of one input."""
        ident = entry.get("ident", "")
        if entry.tag in ("response_xy", "response_grp") or entry.xpath("render_hotspot"):
            raise CannotHold("it is answered by pointing or grouping")
        if entry.tag == "response_num" or entry.xpath("*[@fibtype and @fibtype != 'String']"):
            return keys.numeric(scoring.ranges(ident))
        if entry.tag == "response_str":
            return keys.typed(scoring.right(ident), case_sensitive=scoring.minds_case(ident))
        several = entry.get("rcardinality") in ("Multiple", "Ordered")
        key = self._choice(entry, scoring, several=several)
        words = [text.lower() for text in key["options"]]
        if words == ["true", "false"] and not several and len(self._inputs) == 1:
            return keys.truth(key["correct"] == 0)
        return key

    def _matching(self, text: str, scoring: Scoring) -> Keys:
        """Each left side is an input, which offers all the right sides."""
        pairs, offered = [], list[str]()
        for entry in self._inputs:
            if not (left := markup.unwrapped(self._material(entry.iterfind("material")))):
                continue  # a row that the author left empty
            key = self._choice(entry, scoring)
            pairs.append((left, key["options"][key["correct"]]))
            offered += key["options"]
        return keys.matching(text, pairs, offered)

    def _named_gaps(self, text: str, scoring: Scoring) -> Keys:
        """The text has `[colour]` where the input `response_colour` goes."""
        by_position = {}
        for entry in self._inputs:
            marker = f"[{entry.get('ident', '').removeprefix('response_')}]"
            if text.count(marker) != 1:
                raise CannotHold(f"its text does not have the gap {marker} exactly once")
            by_position[text.index(marker)] = marker, self._gap(entry, scoring)
        gaps = [by_position[position] for position in sorted(by_position)]
        for marker, _ in gaps:
            text = text.replace(marker, GAP)
        return keys.with_gaps(text, [key for _, key in gaps])

    def _gap(self, entry: Element, scoring: Scoring) -> Keys:
        """A typed gap lists its right answers as if they were options."""
        labels = entry.findall(".//response_label")
        is_chosen = any(label.get("answer_type") in ("dropdown", "wordbank") for label in labels)
        if is_chosen or self._type == "multiple_dropdowns_question":
            return self._choice(entry, scoring)
        for label in labels:
            if (rule := label.get("scoring_algorithm", _EXACT[0])) not in _EXACT:
                raise CannotHold(f"a gap is marked by the rule {rule}")
        return keys.typed([text_at(label, ".//mattext") for label in labels], case_sensitive=False)

    def _choice(self, entry: Element, scoring: Scoring, *, several: bool = False) -> Keys:
        options = self._options(entry)
        right = scoring.right(entry.get("ident", ""), several=several)
        if not set(right) <= set(options):
            raise CannotHold("its key names an option that it does not have")
        texts, indices = list(options.values()), [list(options).index(each) for each in right]
        if several and entry.get("rcardinality") == "Ordered":
            return keys.ordering(texts, indices)
        order = {"shuffle": False} if entry.xpath("*[@shuffle = 'No']") else {}
        return keys.choice(texts, sorted(indices), several=several) | order

    def _options(self, entry: Element) -> dict[str, str]:
        return {
            label.get("ident", ""): markup.unwrapped(self._material(label.iter("material")))
            for label in entry.iter("response_label")
        }

    def _passage(self) -> str:
        """The text that New Quizzes shows beside several questions."""
        ident = _metadata(self._item, "parent_stimulus_item_ident")
        if ident and ident not in self._neighbours:
            raise CannotHold("it is about a passage that the file does not hold")
        return f"{self._text(self._neighbours[ident])}\n" if ident else ""

    def _feedback(self, scoring: Scoring) -> Keys:
        options = {i: text for each in self._inputs for i, text in self._options(each).items()}
        general, by_answer, by_result = [], [], {}
        hints = [self._material(hint.iter("material")) for hint in self._item.iter("hint")]
        for feedback in self._item.xpath("itemfeedback[not(hint)]"):
            ident, text = feedback.get("ident", ""), self._material(feedback.iter("material"))
            answer = scoring.answer_with_feedback(ident)
            if ident not in _RESULTS and answer is not None:
                by_answer.append((options.get(answer) or html.escape(answer), text))
            elif ident == "general_fb" or feedback.find("solution") is not None:
                general.append(text)
            elif text:
                by_result[_RESULTS.get(ident, ident)] = text
                self._question.losses.append(markup.CONDITIONAL_FEEDBACK)
        explanation = markup.explanation(general, by_answer)
        return {"explanation": explanation, "hints": hints, "x-feedback": by_result}

    def _text(self, item: Element) -> str:
        """What an item shows, with a `GAP` where each input stands."""
        parts = []
        for part in item.xpath("(presentation | presentation//flow)/*"):
            if part.tag == "material":
                parts.append(self._material(iter([part])))
            elif part.tag in _INPUTS:
                parts.append(GAP)
        return " ".join(parts)

    def _material(self, materials: Iterator[Element]) -> str:
        parts = []
        for part in (part for material in materials for part in material):
            if part.tag in ("mattext", "matemtext"):
                is_html = part.get("texttype") == "text/html" or len(part)
                parts.append(text_at(part) if is_html else markup.from_plain(text_at(part)))
            elif part.tag == "matimage":
                address = part.get("uri") or f"data:image/png;base64,{text_at(part)}"
                parts.append(f'<img src="{html.escape(address)}">')
            elif part.tag == "math":
                parts.append(f"<math>{text_at(part)}</math>")
            elif part.tag == "matbreak":
                parts.append("<br>")
            elif part.tag not in ("qticomment", "altmaterial"):
                raise CannotHold(f"it shows a <{part.tag!s}>")
        return markup.converted(" ".join(parts), self._bank, self._question, self._find)
