"""Small courses, a clock and scripted learners for the tutor's tests."""

from datetime import timedelta

import networkx as nx
import yaml

import graspkit as gk
from tests.support import START

SELECTORS = [
    "guided", "random", "fixed-order", "mastery-easy", "mastery-hard", "focused-practice",
    "least-overpractice", "target-success",
]  # fmt: skip


class Clock:
    def __init__(self):
        self.now = START

    def __call__(self):
        return self.now

    def wait(self, **span):
        self.now += timedelta(**span)


def day(number):
    return START + timedelta(days=number)


def course(*concepts, id="c", **rest):
    """A concept is an id or its mapping."""
    listed = [{"id": one} if isinstance(one, str) else one for one in concepts]
    return gk.parse_course(yaml.safe_dump({"course": {"id": id}, "concepts": listed, **rest}))


def taught(name, *sizes, **rest):
    """A concept with a knowledge point of each size. Its problems are named `a-0-1` and so on."""
    points = [
        {"id": f"k{k}", "problems": [{"id": f"{name}-{k}-{n}"} for n in range(size)]}
        for k, size in enumerate(sizes)
    ]
    return {"id": name, "knowledgePoints": points, **rest}


def steps(name, *concepts):
    """A multi-step problem. Each step is a string of one-letter concepts."""
    return {"id": name, "steps": [{"concepts": list(step)} for step in concepts]}


def practise(tutor, concept, outcomes, *, learner="ada", assistance="none", **rest):
    """Own sequencing. `outcomes` is a string of 1 and 0. Returns the last result."""
    for outcome in outcomes:
        result = tutor.record(
            learner, concept=concept, correct=outcome == "1", assistance=assistance, **rest
        )
    return result


def answer(tutor, task, correct=True, assistance="none", *, learner="ada", **rest):
    return tutor.record(learner, task=task.id, correct=correct, assistance=assistance, **rest)


def tasks(tutor, learner="ada"):
    """Each next task until `done`. The caller answers it."""
    while (task := tutor.next(learner)).kind != "done":
        yield task


def finish(tutor, limit=5000, **steering):
    """Answer everything rightly, until `done`. Returns the tasks served."""
    served = []
    while (task := tutor.next("ada", **steering)).kind != "done":
        answer(tutor, task)
        served.append(task)
        assert len(served) <= limit
    return served


def strays(tutor, goal, excluded):
    """Finish a goal. Returns the tasks whose problem was excluded, or has nothing on the way."""
    loaded = tutor.course
    wanted = set(loaded.goals[goal].concepts if goal in loaded.goals else [goal])
    way = set()
    while new := wanted - way:
        way |= new
        for name in new:
            wanted |= nx.ancestors(loaded.graph, name)
            if lock := tutor.explain("ada", name).locked_by:
                sections = list(loaded.sections)
                own = sections.index(loaded.concepts[name].section)
                for section in map(loaded.sections.get, sections[sections.index(lock) : own]):
                    wanted.update(section.concepts if section.exam else ())
    served = finish(tutor, goal=goal, exclude=excluded)
    assert tutor.progress("ada", goal=goal).mastered_share == 1
    return [
        task
        for task in served
        if way.isdisjoint((task.problem or task).concepts)
        or (task.problem and task.problem.id in excluded)
    ]


def states(tutor, learner="ada", **rest):
    return dict(tutor.progress(learner, **rest).concepts)


def quizzed(name, size, **rest):
    """A concept with a lesson and typed problems, whose answer is `yes`. Each has two hints."""
    hints = ["Think.", {"text": "It is yes.", "assistance": "answer"}]
    typed = {"type": "fill_blank", "correct": "yes", "hints": hints, "explanation": "It just is."}
    problems = [{"id": f"{name}{n}", "question": f"{name} {n}?", **typed} for n in range(size)]
    point = {"id": "k", "instruction": f"All about {name}.", "problems": problems}
    return {"id": name, "knowledgePoints": [point], **rest}


def until(tutor, kind, learner="ada"):
    """Answer rightly until a task of this kind is served, and return it."""
    while (task := tutor.next(learner)).kind != kind:
        answer(tutor, task, learner=learner)
    return task
