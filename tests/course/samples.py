"""A valid course that uses every key, and ways to write and spoil it."""

from graspkit.course import CourseError, parse_course

WHOLE = """\
formatVersion: 1
course:
  id: demo
  name: Démo 電気 🔌
  version: 2026.10
  description: All of the format.
  estimatedHours: 1.5
  sourceDocument: A book
  locale: en-GB
  diagnostic:
    enabled: true
    minQuestions: 2
    maxQuestions: 9
    convergenceThreshold: 0.3
    skipForBeginners: false
  x-owner: {team: maths, seats: 3, open: true, until: null}
lint: {few-problems: "off"}
policy:
  bkt: {pL0: 0.2, pT: 0.15, pS: 0.05, pG: 0.3, pF: 0.01}
  mastery: {threshold: 0.9, consecutiveCorrect: 3, lapseAfter: 1, accuracy: 0.7}
  evidence: {name: tempered, options: {hint: 0.4}}
  review: {model: half-life, threshold: 0.5, maxShare: 0.4}
  passScore: 0.8
  selector: guided
  fastForward: remaining-mastered
  checks: {share: 0.1, afterDays: 7}
  remediation: {stuckAfter: 4, wheelSpinningAfter: 12}
sections:
  - id: basics
    name: Basics
    description: First.
    sectionExam:
      enabled: true
      passingScore: 0.5
      timeLimitMinutes: 5
      questionCount: 2
      instructions: Alone.
      blueprint:
        - {conceptId: voltage, minQuestions: 1}
  - id: later
goals:
  - {id: week, name: Week 1, description: To start, concepts: ["ohms-law"]}
concepts:
  - id: voltage
    name: Voltage
    section: basics
    difficulty: 2
    estimatedMinutes: 10
    tags: [core]
    sourceRef: p. 3
    knowledgePoints:
      - id: unit
        instruction: Energy for each charge.
        instructionContent:
          - {type: image, url: /v.png, alt: A cell, caption: One cell, width: 200}
          - {type: video, url: v.mp4, title: Cells, caption: Watch}
          - {type: link, url: v.html, title: More, description: Read}
        workedExample: 18 J over 2 C is 9 V.
        workedExampleContent:
          - {type: callout, title: Note, body: Mind the unit.}
        problems:
          - id: name-it
            type: fill_blank
            question: Its unit?
            correct: volt
            explanation: After Volta.
            hints: [An Italian.]
            difficulty: 1
          - id: pick-it
            type: multiple_choice
            question: Its symbol?
            options: [A, V, W, J]
            correct: 1
  - id: ohms-law
    section: later
    prerequisites: [voltage]
    renamedFrom: [ohm]
    encompassing:
      - {concept: voltage, weight: 0.5}
    bkt: {pL0: 0.05}
    mastery: {threshold: 0.95}
    review: {model: none}
problems:
  - id: current
    question: 12 V across 4 Ω.
    type: fill_blank
    correct: 3
    steps:
      - {concepts: [voltage], question: The voltage, type: fill_blank, correct: 12}
      - {concepts: [ohms-law, voltage]}
"""


def spoiled(*swaps, text=WHOLE):
    for old, new in swaps:
        assert text.count(old) == 1, old
        text = text.replace(old, new)
    return text


def faults(text):
    try:
        parse_course(text)
    except CourseError as error:
        return error.findings
    return ()


def position(text, needle):
    """The line and column, from 1, at which a piece of text starts."""
    assert text.count(needle) == 1, needle
    before = text[: text.index(needle)]
    return before.count("\n") + 1, len(before) - before.rfind("\n")


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    return folder / next(iter(files))


ACADEMY = {
    "academy.yaml": """\
academy: {id: school, name: School}
policy: {mastery: {threshold: 0.9}}
lint: {few-problems: "off", no-problems: "off"}
parts: [{id: year-1}]
courses:
  - {id: maths, file: courses/maths.yaml, part: year-1}
  - {id: physics, file: courses/physics.yaml}
""",
    "courses/maths.yaml": """\
course: {id: maths}
concepts: [{id: add}, {id: divide, prerequisites: [add]}]
problems: [{id: share, steps: [{concepts: [divide]}]}]
""",
    "courses/physics.yaml": """\
course: {id: physics}
policy: {bkt: {pT: 0.3}}
concepts: [{id: speed, prerequisites: ["maths:divide"]}, {id: add, prerequisites: [speed]}]
problems: [{id: trip, steps: [{concepts: ["maths:divide", speed]}]}]
""",
}


def chain(size, problems=0):
    """A course in which each concept needs the one before it."""
    lines = ["course: {id: chain}", "concepts:"]
    for n in range(size):
        lines += [f"  - id: c{n}", f"    name: Concept {n}", "    difficulty: 3"]
        lines += ["    estimatedMinutes: 10"] + [f"    prerequisites: [c{n - 1}]"] * (n > 0)
        if problems:
            lines += ["    knowledgePoints:", "      - id: only", "        problems:"]
            lines += [
                f"          - {{id: p{n}-{k}, type: fill_blank, question: {n} + {k} makes, "
                f"correct: {n + k}, difficulty: {k % 5 + 1}}}"
                for k in range(problems)
            ]
    return "\n".join(lines) + "\n"
