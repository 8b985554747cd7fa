"""Replays the diagnostic on real tests, and scores it on the items that it did not ask."""

import csv
import json
from itertools import product
from random import Random

import numpy as np

import graspkit as gk
from graspkit import analysis
from graspkit.cli.output import table
from tests.support import DATA, START

TESTS = ("fractions", "ecpe")
LAYOUTS = ("items", "linked items", "skills")
SKILL_PREREQUISITES = {"skill1": ["skill2"], "skill2": ["skill3"]}  # of ecpe
ABILITIES = np.linspace(-4, 4, 41)  # in standard deviations


def read_test(name):
    """Each item's skills, and each learner's answers by item."""
    with (DATA / "tests" / f"{name}-skills.csv").open() as file:
        skills = {
            row[""]: {skill for skill, used in row.items() if used == "1"}
            for row in csv.DictReader(file)
        }
    with (DATA / "tests" / f"{name}.csv").open() as file:
        return skills, [{item: row[item] == "1" for item in skills} for row in csv.DictReader(file)]


def course_of(skills, layout):
    """A concept for each skill, or for each item. A linked item needs those with fewer skills."""
    if layout == "skills":
        tags = {item: sorted(needs) for item, needs in skills.items()}
        needs = {s: SKILL_PREREQUISITES.get(s, []) for s in sorted(set().union(*skills.values()))}
    else:
        tags = {item: [item] for item in skills}
        needs = {
            item: [other for other in skills if layout != "items" and skills[other] < skills[item]]
            for item in skills
        }
    document = {
        "course": {"id": "test", "diagnostic": {"minQuestions": len(skills) // 2}},
        "concepts": [{"id": name, "prerequisites": before} for name, before in needs.items()],
        "problems": [{"id": f"q-{item}", "steps": [{"concepts": tags[item]}]} for item in skills],
    }
    return gk.parse_course(json.dumps(document))


def fitted_model(course, learners):
    tutor = gk.Tutor(course, clock=lambda: START)
    for number, answers in enumerate(learners):
        for item, right in answers.items():
            tutor.record(str(number), problem=f"q-{item}", step=0, correct=right, assistance="none")
    return analysis.fit(analysis.read_log(tutor), "extended")


class Rasch:
    """Fitted by marginal maximum likelihood. It predicts from the whole posterior of ability."""

    def __init__(self, learners):
        self.items = list(learners[0])
        right = np.array([list(answers.values()) for answers in learners], float)
        self.ease, self.spread = np.zeros(len(self.items)), 1.0
        for _ in range(200):
            posterior, chances = self.posterior(right, 1 - right), self.chances()
            counts = posterior.sum(0)[:, None]
            surprise = posterior.T @ right - counts * chances
            information = counts * chances * (1 - chances)
            self.ease += surprise.sum(0) / information.sum(0)
            self.spread += ABILITIES @ surprise.sum(1) / (ABILITIES**2 @ information.sum(1))

    def chances(self):
        return 1 / (1 + np.exp(-self.spread * ABILITIES[:, None] - self.ease))

    def posterior(self, right, wrong):
        chances = self.chances().T
        weights = np.exp(right @ np.log(chances) + wrong @ np.log1p(-chances) - ABILITIES**2 / 2)
        return weights / weights.sum(-1, keepdims=True)

    def predict(self, asked):
        right, wrong = ([asked.get(item) is as_ for item in self.items] for as_ in (True, False))
        return dict(zip(self.items, self.posterior(right, wrong) @ self.chances(), strict=True))


def auc(scores, outcomes):
    scores, outcomes = np.array(scores), np.array(outcomes)
    wrong = np.sort(scores[~outcomes])
    beaten = sum(np.searchsorted(wrong, scores[outcomes], side) for side in ("left", "right"))
    return float(beaten.mean() / 2 / len(wrong))


def replay(tutor, rasch, learners):
    """The AUC of `predict`, of P(learned) and of the Rasch estimate, on the unasked items."""
    rows = []
    for number, answers in enumerate(learners):
        learner, asked = str(number), {}
        tutor.start_diagnostic(learner, max_questions=len(answers) // 2)
        while (task := tutor.next(learner)).kind == "diagnostic":
            item = task.problem.id.removeprefix("q-")
            asked[item] = answers[item]
            tutor.record(learner, task=task.id, correct=answers[item], assistance="none")
        states, peer = tutor.progress(learner).concepts, rasch.predict(asked)
        for item in (item for item in answers if item not in asked):
            problem = tutor.course.problems[f"q-{item}"]
            predicted = tutor.predict(learner, problem=problem.id, step=0)
            learned = np.prod([states[name].p_learned for name in problem.concepts])
            rows.append((predicted, learned, peer[item], answers[item]))
    *scores, outcomes = zip(*rows, strict=True)
    return [auc(each, outcomes) for each in scores]


def split(learners):
    """Learners to fit on, those that the method was developed on, and those to report on."""
    learners = Random(0).sample(learners, len(learners))
    half = len(learners) // 2
    return learners[:half], learners[half::2], learners[half + 1 :: 2]


def result(name, layout, fitted):
    skills, learners = read_test(name)
    fitting, _, reported = split(learners)
    course = course_of(skills, layout)
    model = fitted_model(course, fitting) if fitted else None
    return replay(gk.Tutor(course, model=model, clock=lambda: START), Rasch(fitting), reported)


if __name__ == "__main__":
    rows = [
        (*map(str, case), *(f"{value:.4f}" for value in result(*case)))
        for case in product(TESTS, LAYOUTS, (True, False))
    ]
    print(table(("test", "concepts", "model", "predict", "p_learned", "Rasch"), rows, left=3))
