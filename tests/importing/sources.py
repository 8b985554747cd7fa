"""Small sources in the formats that can be imported, each as data that a test may spoil."""

import json

PARAMETERS = {"probMastery": 0.2, "probTransit": 0.15, "probSlip": 0.1, "probGuess": 0.05}


def problem(name, course, *steps, **keys):
    """The files of an OATutor problem. Its steps are named by letter, and may have `hints`."""
    own = {"id": name, "title": f"Title of {name}", "body": "", "courseName": course}
    files = {f"content-pool/{name}/{name}.json": own | {"license": "CC BY 4.0"} | keys}
    for letter, step in zip("abc", steps, strict=False):
        folder, sid = f"content-pool/{name}/steps/{name}{letter}", name + letter
        files[f"{folder}/{sid}.json"] = {k: v for k, v in step.items() if k != "hints"}
        files[f"{folder}/tutoring/{sid}DefaultPathway.json"] = step.get("hints", [])
    return files


def typed(title, key, **keys):
    kind = {"problemType": "TextBox", "answerType": "arithmetic"}
    return {"stepTitle": title, "stepAnswer": [key]} | kind | keys


def choice(key, *choices):
    kind = {"problemType": "MultipleChoice", "answerType": "string"}
    return {"stepTitle": "Pick.", "stepAnswer": [key], "choices": list(choices)} | kind


def lesson(name, objectives, **keys):
    return {"id": name, "name": name, "topics": "Topic", "learningObjectives": objectives} | keys


def library():
    hints = [
        {"id": "h1", "title": "Look", "text": "At this.\\n##figure2.gif##", "oer": "Us"},
        {
            "id": "h2",
            "type": "scaffold",
            "dependencies": ["h1"],
            "title": "Halve",
            "text": "What is half of $$6$$?",
            "choices": ["2", "3"],
            "hintAnswer": ["3"],
            "subHints": [{"title": "", "text": "Divide by two."}],
        },
    ]
    return {
        "coursePlans.json": [
            {
                "courseName": "Book: Algebra",
                "courseOER": 0.0,
                "lessons": [
                    lesson("Lesson 1.1", {"divide": 0.9, "": 0.9}, keepMCOrder=True),
                    lesson("Lesson 1.2", {"divide": 0.9, "factor_it": 0.7}),
                ],
            },
            {
                "courseName": "Algebra på svenska",
                "language": "se",
                "lessons": [lesson("Lesson 1.2", {"bråk": 0.9})],
            },
        ],
        "skillModel.json": {
            "half2a": ["divide", ""],
            "half2b": ["divide", "factor_it"],
            "half10a": ["divide"],
            "factor1a": ["factor_it"],
            "del1a": ["bråk"],
        },
        "bkt-params/defaultBKTParams.json": {
            "divide": dict(PARAMETERS),
            "bråk": dict(PARAMETERS),
            "factor_it": PARAMETERS | {"probSlip": 0.3},
        },
        "content-pool/half2/figures/figure1.gif": b"GIF one",
        "content-pool/half2/figures/figure2.gif": b"GIF two",
        **problem(
            "half2",
            "Book: Algebra",
            typed("Find $$\\frac{6}{8}$$ of one.", "$$0.25$$", hints=hints),
            choice("$$x$$", "$$y$$", "$$y$$", "$$x$$"),
            body="Say $$a**2\\neq b$$.\\nthen look: ##figure1.gif",
            oer="https://example.org/book",
            lessonId="Lesson 1.1",
        ),
        **problem(
            "half10",
            "Book: Algebra",
            typed("Halve @{n}.", "@{half}"),
            variabilization={"n": ["8", "12"], "half": ["4", "6"]},
            license="",
        ),
        **problem("factor1", "Book: Algebra", typed("$$x^2+5x+6$$", "$$(x+2)(x+3)$$")),
        **problem("del1", "Algebra på svenska", typed("Halva tre?", "$$1.5$$")),
    }


def write(folder, files):
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
    return folder


def package(*links, items="unit topic add carry times"):
    """A CASE package. A link is "origin type destination", and may end in a sequence number."""

    def node(name):
        return {"identifier": f"id-{name}", "uri": f"https://example.org/{name}", "title": name}

    def association(origin, kind, destination, number=None):
        return {
            "identifier": f"{origin}-{destination}",
            "associationType": kind,
            "originNodeURI": node(origin),
            "destinationNodeURI": node(destination),
            "sequenceNumber": number and int(number),
        }

    return {
        "CFDocument": node("doc") | {"title": "Sums & Products"},
        "CFItems": [
            node(name) | {"humanCodingScheme": name, "fullStatement": f"Can {name}."}
            for name in items.split()
        ],
        "CFAssociations": [association(*link.split()) for link in links],
    }


TREE = (
    "unit isChildOf doc",
    "topic isChildOf unit 1",
    "times isChildOf unit 2",
    "carry isChildOf topic 2",
    "add isChildOf topic 1",
    "add precedes carry",
    "carry precedes times",
)
