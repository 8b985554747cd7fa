"""Reads a table that has a row for each question."""

import re
from functools import partial
from itertools import chain
from pathlib import Path
from unicodedata import normalize

from graspkit.core import quoted
from graspkit.core.marking import read_quantity
from graspkit.errors import DataError, UnreadableError
from graspkit.importing.banks import keys, markup
from graspkit.importing.banks.bank import MISSING_PICTURE, Bank, BankQuestion, Topic
from graspkit.importing.banks.key_columns import Choices, KeyColumns
from graspkit.importing.banks.keys import CannotHold, Keys
from graspkit.importing.conversion import Conversion, filled, slug
from graspkit.importing.source_files import SourceFiles
from graspkit.tables import Row, Table, folded
from graspkit.tables.roles import ChosenColumns, column_option, find_roles

USUAL_HEADERS = {
    "question": ("question", "question text", "stem", "prompt", "item text"),
    "correct": (
        *("correct", "correct answer", "correct answers", "correct option", "correct letter"),
        *("correct choice", "correct index", "right answer", "answer key", "answer", "key"),
    ),
    "options": ("options", "choices"),
    "wrong": ("distractors", "wrong answers", "incorrect answers"),
    "hints": ("hints",),
    "id": ("id", "question id", "item id", "qid", "identifier"),
    "concept": ("concept", "skill", "kc", "subtopic", "topic", "category", "objective", "standard"),
    "section": ("section", "unit", "module", "chapter", "subject", "topic", "category"),
    "type": ("type", "question type"),
    "explanation": ("explanation", "feedback", "rationale", "solution"),
    "picture": ("picture", "image", "figure", "image url"),
    "difficulty": ("difficulty",),
    "tolerance": ("tolerance",),
}
# These roles are lists. Each item may have a column of its own, with a (folded) header like this.
_ITEM_HEADERS = {
    "options": re.compile(r"(option|opt|choice|answer|ans|alternative)([a-z]|\d\d?)(?<!s)|[a-j]"),
    "wrong": re.compile(r"(distractor|wrong|incorrect)(answer|option)?([a-j]|\d{0,2})"),
    "hints": re.compile(r"hint\d{0,2}"),
}
_TYPES = {
    "multiple_choice": ("multiplechoice", "multichoice", "singlechoice", "single", "mc", "mcq"),
    "multi_select": ("multiselect", "multipleresponse", "multipleanswers", "checkbox", "mr", "ma"),
    "true_false": ("truefalse", "boolean", "tf"),
    "fill_blank": ("fillblank", "fillintheblank", "shortanswer", "text", "fib", "sa"),
    "number": ("number", "numeric", "numerical"),
    "expression": ("expression",),
}
_UNMARKED_TYPES = ("essay", "openended", "matching", "ordering", "poll", "fileupload")
_TRUTHS = {"true": True, "false": False, "t": True, "f": False, "yes": True, "no": False}
_BETWEEN_ITEMS = re.compile(r"[|\r\n\x1f]")
_IS_PLAIN_NUMBER = re.compile(r"-?(0|[1-9]\d*)(\.\d+)?").fullmatch
_HAS_COMMA_IN_DIGITS = re.compile(r"-?\d+,\d+").fullmatch
_IS_HTML = re.compile(r"(?is)<(p|div)\b[^<>]*>.*</\1>").fullmatch
_HAS_TAGS = re.compile(r"(?i)</[a-z]+>|<(br|img)\b").search


def holds_questions(table: Table, chosen: ChosenColumns, *, is_graph: bool) -> bool:
    """Whether a table is meant as a bank, even if it lacks a column that a bank needs.

    `is_graph` says that it has prerequisites. Such a table may give each concept a question.
    """
    if "question" in chosen or "prerequisites" in chosen:
        return bool(chosen.get("question"))
    has_question = any(map(table.all_named, USUAL_HEADERS["question"]))
    has_key = any(map(table.all_named, USUAL_HEADERS["correct"])) or "correct" in chosen
    has_options = len(_item_columns(table, "options", chosen)) > 1
    return (has_question and not is_graph) or (has_key and (has_question or has_options))


def read_rows(path: Path, table: Table, chosen: ChosenColumns) -> Conversion:
    """A course of the table's questions."""
    return _Sheet(path, table, chosen).convert()


def _item_columns(table: Table, role: str, chosen: ChosenColumns) -> list[str]:
    """The columns of a list's items. The user names them with commas, as in `options=A,B,C`."""
    if role in chosen:
        names = chosen[role] or ""
        is_list = "," in names and names not in table.columns
        return [table.require(name.strip()) for name in names.split(",")] if is_list else []
    free = (column for column in table.columns if column not in chosen.values())
    found = [column for column in free if _ITEM_HEADERS[role].fullmatch(folded(column))]
    if role == "options" and len(letters := [c for c in found if len(folded(c)) == 1]) > 1:
        found = letters  # beside A to D, "Answer 1" is not an option
    # A letter or number in the key refers to the column with that header, wherever that column is.
    return sorted(found, key=lambda column: (len(folded(column)), folded(column)))


class _Sheet:
    def __init__(self, path: Path, table: Table, chosen: ChosenColumns) -> None:
        self._table, self._files = table, SourceFiles(path, unpack=False)
        self._bank = Bank(path.stem, "text")
        self._default_topic = path.stem
        self._rows = [row for row in table.rows() if "".join(row.cells.values()) != "```"]
        self._lists = {role: _item_columns(table, role, chosen) for role in _ITEM_HEADERS}
        single = dict(chosen) | {role: None for role, columns in self._lists.items() if columns}
        self._roles = find_roles(table, USUAL_HEADERS, single, required=("question", "correct"))
        self._key_columns = [self._roles["correct"]]
        if "correct" not in chosen:  # some banks give the key twice, as a number and a letter
            usual = (c for name in USUAL_HEADERS["correct"] for c in table.all_named(name))
            self._key_columns += [column for column in usual if column not in self._roles.values()]
        used = {*self._roles.values(), *self._key_columns, *chain(*self._lists.values())}
        self._others = [column for column in table.columns if column not in used]
        self._topics_from_ids = "concept" not in {*self._roles, *chosen} and self._ids_group_rows()
        self._topics: dict[tuple[str, str], Topic] = {}

    def convert(self) -> Conversion:
        choices = [Choices(row.cells, self._items(row, "options")) for row in self._rows]
        with_options = [each for each in choices if any(each.options)]
        self._refuse_unread_options(with_options)
        first_option = "".join(self._lists["options"][:1])
        key = KeyColumns(
            self._table, self._key_columns, with_options, numbered_from_1=first_option.endswith("1")
        )
        seen: set[str] = set()
        for row, options in zip(self._rows, choices, strict=True):
            place, id = self._table.place(row.number), self._cell(row, "id")
            question = BankQuestion(self._topic(row), self._table.name, place, identifier=id)
            if id and id in seen:
                question.losses.append("Questions that repeat an id, now with a number added")
            if "concept" in self._roles and not self._cell(row, "concept"):
                question.losses.append(
                    "Questions with no concept, put in their section's or the file's"
                )
            seen.add(id)
            self._bank.add(question, partial(self._read, row, options, key, question))
        for column in self._others:
            if any(row.cells[column] for row in self._rows):
                self._bank.note("Columns with no role, kept as x- keys", column)
        if self._topics_from_ids:
            what = "Concepts made of the ids without their last number, as no column names one"
            for topic in self._topics.values():
                self._bank.note(what, topic.name)
        elif "concept" not in self._roles:
            how = "a concept for each section" if "section" in self._roles else "one concept"
            what = f"Tables with no column of concepts (see --column), read as {how}"
            self._bank.note(what, self._table.name)
        return self._bank.finish()

    def _refuse_unread_options(self, with_options: list[Choices]) -> None:
        """Refuse a table whose options were not found.

        Otherwise a choice would become a question whose answer is to type `B`.
        """
        answers = {self._cell(row, "correct").lower() for row in self._rows} - {""}
        are_labels = answers <= set("abcde") or answers <= set("012345")
        if not with_options and are_labels and len(self._others) > 1 and "type" not in self._roles:
            raise DataError(
                f"{self._table.name} seems to name options in {self._roles['correct']!r}, but no "
                f"column of options was found. Name them with "
                f"{column_option('options', ','.join(self._others[:4]))}. If the answers are "
                "typed, add a column 'type' that says 'text' or 'number'."
            )

    def _read(self, row: Row, choices: Choices, key: KeyColumns, question: BankQuestion) -> Keys:
        text = self._cell(row, "question")
        if not any(row.cells[column] for column in self._key_columns):
            raise CannotHold("no answer is marked as right")
        if is_html := _IS_HTML(text):
            text = markup.converted(text, self._bank, question, self._files.find)
        elif _HAS_TAGS(text):
            question.losses.append("Questions with HTML tags, shown as text (see textFormat)")
        rest = {
            "textFormat": "html" if is_html else None,
            "content": self._pictures(row, question),
            "explanation": self._cell(row, "explanation"),
            "hints": list(filter(None, self._items(row, "hints"))),
            "difficulty": self._difficulty(row),
        }
        others = {f"x-{slug(column)}": row.cells[column] for column in self._others}
        return {"question": text} | self._key(row, choices, key, question) | rest | others

    def _key(self, row: Row, choices: Choices, key: KeyColumns, question: BankQuestion) -> Keys:
        answer, written_type = self._cell(row, "correct"), folded(self._cell(row, "type"))
        if written_type in _UNMARKED_TYPES:
            raise CannotHold(f"its type is {self._cell(row, 'type')}")
        kind = next((kind for kind, names in _TYPES.items() if written_type in names), None)
        if written_type and not kind:
            question.losses.append("Questions of an unknown type, read by their options and key")
        if any(choices.options):
            right = key.right(choices)
            several = kind == "multi_select" or (len(right) > 1 and kind != "multiple_choice")
            return keys.choice(choices.options, right, several=several)
        if kind == "true_false" or (not kind and answer.lower() in ("true", "false")):
            if answer.lower() not in _TRUTHS:
                raise CannotHold(f"{quoted(answer)} is neither true nor false")
            return keys.truth(_TRUTHS[answer.lower()])
        if wrong := list(filter(None, self._items(row, "wrong"))):
            options = sorted([answer, *wrong])  # so that the first is not always the right one
            return keys.choice(options, [options.index(answer)])
        if kind in ("multiple_choice", "multi_select"):
            raise CannotHold("it has fewer than two options")
        tolerance = self._cell(row, "tolerance")
        if kind in ("number", "expression") or (
            not kind and (tolerance or _IS_PLAIN_NUMBER(answer))
        ):
            within = float(abs(keys.number(tolerance or "0"))) or None
            answer = answer if kind == "expression" else self._with_point(answer)
            return filled({"type": kind or "number", "correct": answer, "tolerance": within})
        if "|" in answer:  # It may list several answers, or be part of one, as in |x|.
            question.losses.append(
                "Answers with a |, kept as one answer (list others under 'accept' in the course)"
            )
        if not kind and _HAS_COMMA_IN_DIGITS(answer):  # It may be one number, or a list of two.
            question.losses.append(
                "Answers such as 1,5, marked as text (for a number, write 'number' in a column "
                "'type')"
            )
        return keys.typed([answer], case_sensitive=None)

    def _with_point(self, answer: str) -> str:
        """A key has a decimal point. In a table with commas between cells, 1,500 is 1500."""
        if not re.fullmatch(r"-?\d+,\d+( \D.*)?", answer):
            return answer
        if not re.match(r"-?[1-9]\d{0,2},\d{3}\b", answer):
            return answer.replace(",", ".", 1)
        if self._table.separator != ",":
            raise CannotHold(f"the comma in {quoted(answer)} may be decimal or mark thousands")
        return answer.replace(",", "", 1)

    def _cell(self, row: Row, role: str) -> str:
        return row.cells[self._roles[role]] if role in self._roles else ""

    def _items(self, row: Row, role: str) -> list[str]:
        if self._lists[role]:
            return [row.cells[column] for column in self._lists[role]]
        cell = self._cell(row, role)
        has_semicolons = role != "hints" and not _BETWEEN_ITEMS.search(cell)
        items = cell.split(";") if has_semicolons else _BETWEEN_ITEMS.split(cell)
        return list(filter(None, map(str.strip, items)))

    def _topic(self, row: Row) -> Topic:
        """Names that differ only in case or spaces are one concept."""
        name, section = self._cell(row, "concept"), self._cell(row, "section")
        if self._topics_from_ids:
            name = _without_number(self._cell(row, "id"))
        if not name:
            name, section = section or self._default_topic, ""
        name, section = normalize("NFC", name), normalize("NFC", section)  # macOS splits accents
        spelling = " ".join(name.casefold().split()), " ".join(section.casefold().split())
        own_id = "" if " " in name or name == self._default_topic else name  # such as 3.OA.1
        return self._topics.setdefault(spelling, Topic(name, section, wanted_id=own_id))

    def _ids_group_rows(self) -> bool:
        """Whether ids such as T1A01, T1A02 and T1B01 put the questions into groups."""
        ids = [self._cell(row, "id") for row in self._rows]
        groups = set(map(_without_number, ids))
        return "" not in groups and 1 < len(groups) <= len(ids) / 2

    def _pictures(self, row: Row, question: BankQuestion) -> list[Keys]:
        url = address = self._cell(row, "picture")
        if address and not re.match("https?://", address):
            content = self._files.find(address.replace("\\", "/"))
            url = self._bank.picture(address, content or b"") or address
            if url == address:
                question.losses.append(MISSING_PICTURE)
        return [{"type": "image", "url": url, "alt": f"Figure {Path(address).stem}"}] if url else []

    def _difficulty(self, row: Row) -> int | None:
        text = self._cell(row, "difficulty")
        try:
            if (value := read_quantity(text, None)[0]) in range(1, 6):
                return int(value)
        except UnreadableError:
            pass
        if text:
            place = self._table.place(row.number)
            self._bank.note("Difficulties other than 1 to 5, left out", f"{quoted(text)} ({place})")
        return None


def _without_number(id: str) -> str:
    return id.rstrip("0123456789").rstrip("-_./ ")
