"""Turns the HTML of Moodle and Canvas into a course's HTML: its maths, pictures and feedback."""

import base64
import binascii
import html
import re
from collections.abc import Callable, Iterable
from urllib.parse import unquote

from graspkit.importing.banks.bank import MISSING_PICTURE, Bank, BankQuestion

PART_MARKS = "Questions with part marks for an answer, which now counts as wrong"
CONDITIONAL_FEEDBACK = "Questions with feedback for only a right or a wrong result, in x-feedback"

_PICTURE = re.compile(r"""<img\s(?:"[^"<]*"|'[^'<]*'|"[^"]{0,2000}"|[^"'<>])*+>""", re.I)
_SOURCE = re.compile(r"""(?<=\s)src\s*=\s*("[^"]*"|'[^']*'|[^\s>]+)""", re.I)
_EQUATION = re.compile(r'\sdata-equation-content="([^"]+)"')
_DATA_URL = re.compile(r"data:image/(\w+)[^,]*;base64,(.*)", re.S)
_IS_ON_THE_WEB = re.compile(r"(https?:)?//", re.I).match
_MEDIA = re.compile(
    r"<(audio|video|iframe|object|embed|svg|script)\b|href=.(@@PLUGINFILE|\$IMS|%24IMS)", re.I
)
_FORMULA = re.compile(r"\\\(((?:(?!\\[()]).)+)\\\)|\\\[((?:(?!\\[\[\]]).)+)\\\]", re.S)
_WRAPPED = re.compile(r"<(p|div)(?:\s[^<>]*)?>((?:(?!<\1\b).)*?)(?:<br\s*/?>)?</\1>", re.S)
_INDENT = re.compile(r"\n\s+")

# Gives the content of the file that a picture's address names, or None if there is none.
FindFile = Callable[[str], bytes | None]


def from_plain(text: str) -> str:
    return html.escape(text, quote=False).replace("\n", "<br>\n")


def converted(text: str, bank: Bank, question: BankQuestion, find: FindFile) -> str:
    """HTML with its maths between `$$`, and its pictures copied beside the course."""
    text = text.strip()
    if "<pre" not in text:
        text = _INDENT.sub("\n", text)
    if _MEDIA.search(text):
        question.losses.append("Questions with media, scripts or attached files, which do not show")
    text = _FORMULA.sub(lambda found: f"$${found[1] or found[2]}$$", text)
    return _PICTURE.sub(lambda tag: _copied_picture(tag[0], bank, question, find), text)


def unwrapped(text: str) -> str:
    """An option without the paragraph that an editor puts around it."""
    while whole := _WRAPPED.fullmatch(text):
        text = whole[2].strip()
    return text


def explanation(general: Iterable[str], by_answer: Iterable[tuple[str, str]]) -> str:
    """The general feedback, and then each answer that has feedback of its own."""
    items = [
        f"<li><b>{answer}</b>: {unwrapped(text)}</li>" if answer else f"<li>{unwrapped(text)}</li>"
        for answer, text in dict.fromkeys(by_answer)
        if unwrapped(text)
    ]
    parts = [text for text in dict.fromkeys(general) if unwrapped(text)]
    return "\n".join([*parts, "<ul>", *items, "</ul>"] if items else parts)


def _copied_picture(tag: str, bank: Bank, question: BankQuestion, find: FindFile) -> str:
    source = _SOURCE.search(tag)
    address = html.unescape(source[1].strip("\"'")) if source else ""
    if "equation_image" in tag and (latex := _EQUATION.search(tag)):  # Canvas's formula editor
        return f"$${html.escape(html.unescape(latex[1]), quote=False)}$$"
    if _IS_ON_THE_WEB(address):
        question.losses.append("Questions with a picture on the web, which may need a login")
        return tag
    if embedded := _DATA_URL.fullmatch(address):
        name, content = f"picture.{embedded[1]}", decoded(embedded[2])
    else:
        name = unquote(address.partition("?")[0])
        content = find(name)
    url = bank.picture(name, content) if content else None
    if not (source and url):
        question.losses.append(MISSING_PICTURE)
        return tag
    return f'{tag[: source.start(1)]}"{url}"{tag[source.end(1) :]}'


def decoded(text: str) -> bytes | None:
    """The bytes that base 64 text stands for, or None if it is damaged."""
    try:
        return base64.b64decode(text)
    except (binascii.Error, ValueError):
        return None
