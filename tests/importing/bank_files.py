"""Small banks in Moodle XML and in Canvas's QTI 1.2, and a way to answer their questions."""

import base64
import zipfile
from html import escape

import graspkit as gk

PNG = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=="
)
LEFT_OUT = "Questions that a course cannot hold, left out"


def is_right(problem, answer):
    return gk.grade(problem, answer).correct


def zipped(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


def quiz(*questions):
    return '<?xml version="1.0" encoding="UTF-8"?>\n<quiz>\n' + "\n".join(questions) + "\n</quiz>"


def category(path):
    text = f"<text>$course$/top/{path}</text>"
    return f'<question type="category"><category>{text}</category></question>'


def question(kind, text, *parts, name="Q", files="", format="html"):
    return (
        f'<question type="{kind}"><name><text>{name}</text></name><questiontext format="{format}">'
        f"<text>{escape(text)}</text>{files}</questiontext>{''.join(parts)}</question>"
    )


def answer(text, percent=0, more=""):
    return f'<answer fraction="{percent}"><text>{escape(text)}</text>{more}</answer>'


def choice(text, right, *wrong, name="Q"):
    return question("multichoice", text, *map(answer, wrong), answer(right, 100), name=name)


def embedded(name, content=PNG):
    return f'<file name="{name}" encoding="base64">{base64.b64encode(content).decode()}</file>'


def metadata(**fields):
    entries = "".join(
        f"<qtimetadatafield><fieldlabel>{label}</fieldlabel><fieldentry>{entry}</fieldentry>"
        "</qtimetadatafield>"
        for label, entry in fields.items()
    )
    return f"<qtimetadata>{entries}</qtimetadata>"


def material(text, kind="html"):
    return f'<material><mattext texttype="text/{kind}">{escape(text)}</mattext></material>'


def item(kind, text, inputs="", *rules, ident="i1", feedback="", **fields):
    return (
        f'<item ident="{ident}" title="Question"><itemmetadata>'
        f"{metadata(question_type=f'{kind}_question', **fields)}</itemmetadata>"
        f"<presentation>{material(text)}{inputs}</presentation>"
        f"<resprocessing>{''.join(rules)}</resprocessing>{feedback}</item>"
    )


def labels(*options, ident="r", cardinality="Single", left=""):
    """An input with options, whose idents are 0, 1 and so on."""
    shown = "".join(
        f'<response_label ident="{n}">{material(text, "plain")}</response_label>'
        for n, text in enumerate(options)
    )
    return (
        f'<response_lid ident="{ident}" rcardinality="{cardinality}">{left and material(left)}'
        f"<render_choice>{shown}</render_choice></response_lid>"
    )


def box(kind="String"):
    return f'<response_str ident="r"><render_fib fibtype="{kind}"/></response_str>'


def compare(value, tag="varequal", ident="r"):
    return f'<{tag} respident="{ident}">{value}</{tag}>'


def rule(*conditions, points=100):
    score = f'<setvar action="Set" varname="SCORE">{points}</setvar>'
    return (
        f"<respcondition><conditionvar>{''.join(conditions)}</conditionvar>{score}</respcondition>"
    )


def qti(*items, ident="quiz", title="Quiz", is_bank=False):
    body = "\n".join(items)
    if is_bank:
        body = f'<objectbank ident="{ident}">{metadata(bank_title=title)}\n{body}</objectbank>'
    else:
        body = (
            f'<assessment ident="{ident}" title="{title}"><section>\n{body}</section></assessment>'
        )
    space = "http://www.imsglobal.org/xsd/ims_qtiasiv1p2"
    return f'<questestinterop xmlns="{space}">{body}</questestinterop>'
