"""Simulated learners for the diagnostic, and Graspful's method as a baseline.

Each population knows a set of concepts that is closed under prerequisites. The diagnostic's prior
has a family modelled on goal seekers, and none modelled on the others.
"""

import math
from random import Random
from statistics import fmean
from typing import NamedTuple

import networkx as nx

import graspkit as gk
from graspkit import analysis

SLIP, GUESS = 0.1, 0.2


def wanderer(course, random):
    """Learned a random number of concepts, each picked at random from those then open."""
    known = set()
    for _ in range(random.randint(0, len(course.order))):
        ready = [
            name
            for name in course.order
            if name not in known and known.issuperset(course.concepts[name].prerequisites)
        ]
        known.add(random.choice(ready))
    return known


def goal_seeker(course, random):
    """Learned some random concepts, and exactly what those need."""
    goals = random.sample(course.order, random.randint(1, len(course.order) // 3))
    return set(goals).union(*(nx.ancestors(course.graph, goal) for goal in goals))


def gappy(course, random):
    """Knows everything but a few random concepts, and all that builds on those."""
    gaps = random.sample(course.order, random.randint(1, len(course.order) // 5))
    return set(course.order).difference(gaps, *(nx.descendants(course.graph, gap) for gap in gaps))


def by_chapter(course, random):
    """Studied some runs of five concepts, and knows those whose prerequisites they know."""
    share, known = random.uniform(0.5, 1.0), set()
    for start in range(0, len(course.order), 5):
        if random.random() < share:
            for name in course.order[start : start + 5]:
                if known.issuperset(course.concepts[name].prerequisites):
                    known.add(name)
    return known


def drifter(course, random):
    """Went on learning open concepts and forgetting outermost ones, at their own two rates."""
    keenness, known = random.uniform(0.3, 0.9), set()
    for name in random.choices(course.order, k=30 * len(course.order)):
        if random.random() < keenness:
            if known.issuperset(course.concepts[name].prerequisites):
                known.add(name)
        elif known.isdisjoint(course.graph.successors(name)):
            known.discard(name)
    return known


POPULATIONS = {
    "wanderers": wanderer,
    "with gaps": gappy,
    "by chapter": by_chapter,
    "drifters": drifter,
    "goal seekers": goal_seeker,
}


def generated_course(size, seed):
    """Each concept needs up to two of the twenty before it. There are no problems."""
    random, lines = Random(seed), ["course: {id: generated}", "concepts:"]
    for number in range(size):
        before = {
            f"c{random.randrange(max(0, number - 20), number)}" for _ in range(min(number, 2))
        }
        lines.append(f"  - {{id: c{number}, prerequisites: {sorted(before)}}}")
    return gk.parse_course("\n".join(lines))


def answers_rightly(knows, random):
    return random.random() < (1 - SLIP if knows else GUESS)


def run_diagnostic(tutor, learner, known, random):
    """Each concept's state at the end, and the number of questions."""
    tutor.start_diagnostic(learner)
    asked = 0
    while (task := tutor.next(learner)).kind == "diagnostic":
        right = answers_rightly(task.concepts[0] in known, random)
        tutor.record(learner, task=task.id, correct=right, assistance="none")
        asked += 1
    return tutor.progress(learner).concepts, asked


class Score(NamedTuple):
    """Means per learner. A concept is classified as known where P is a half or more."""

    questions: float
    classified: float  # share of concepts classified rightly
    decided: float  # share of concepts rightly placed or rightly left unplaced
    precision: float  # share of placements that are truly known


def score(runs, knowledge, places_at):
    pairs = [
        (p, name in known)
        for (estimates, _), known in zip(runs, knowledge, strict=True)
        for name, p in estimates.items()
    ]
    return Score(
        fmean(asked for _, asked in runs),
        fmean((p >= 0.5) == knows for p, knows in pairs),
        fmean((p >= places_at) == knows for p, knows in pairs),
        fmean(knows for p, knows in pairs if p >= places_at),
    )


def measure_tutor(tutor, knowledge, random):
    runs = []
    for number, known in enumerate(knowledge):
        states, asked = run_diagnostic(tutor, str(number), known, random)
        runs.append(({name: state.p_learned for name, state in states.items()}, asked))
    return score(runs, knowledge, tutor.course.policy.mastery.threshold)


def compare(course, population, learners, seed=0):
    """Our score, through a real tutor, and Graspful's, on the same learners."""
    random = Random(seed)
    knowledge = [population(course, random) for _ in range(learners)]
    ours, baseline = measure_tutor(gk.Tutor(course), knowledge, random), Graspful(course)
    theirs = [baseline.run(known, random) for known in knowledge]
    return ours, score(theirs, knowledge, Graspful.PLACES_AT)


def model_of_others(course, practice):
    """Fitted to 150 learners who either sat a test on every concept, or were taught in order."""
    random, rows = Random(99), []
    for learner, population in enumerate([*POPULATIONS.values()] * 30):
        known = population(course, random)
        for name in course.order[: random.randint(10, 80)] if practice else course.order:
            knows = name in known or (practice and random.random() < 0.4)
            for _ in range(4 if practice else 1):
                right = answers_rightly(knows, random)
                rows.append({"learner": learner, "concept": name, "correct": right})
                knows = knows or random.random() < 0.3
    return analysis.fit(rows, "extended")


def entropy(p):
    return -p * math.log2(p) - (1 - p) * math.log2(1 - p) if 0 < p < 1 else 0.0


class Graspful:
    """Graspful's diagnostic: a separate estimate for each concept, spread along prerequisites.

    Every answer is taken to be quick, and every guess to work 20% of the time, as simulated.
    """

    PLACES_AT = 0.8

    def __init__(self, course):
        self.concepts = course.order
        self.after = dict(nx.all_pairs_shortest_path_length(course.graph))
        self.before = dict(nx.all_pairs_shortest_path_length(course.graph.reverse()))

    def changes(self, p, concept, right):
        was = p[concept]
        if right:
            now = 0.9 * was / (0.9 * was + 0.2 * (1 - was))
            return {c: max(p[c], now * 0.85**hops) for c, hops in self.before[concept].items()}
        now = 0.1 * was / (0.1 * was + 0.8 * (1 - was))
        return {c: min(p[c], 1 - (1 - now) * 0.85**hops) for c, hops in self.after[concept].items()}

    def gain(self, p, concept):
        right = 0.9 * p[concept] + 0.2 * (1 - p[concept])
        return sum(
            chance * (entropy(p[changed]) - entropy(now))
            for outcome, chance in ((True, right), (False, 1 - right))
            for changed, now in self.changes(p, concept, outcome).items()
            if now != p[changed]
        )

    def run(self, known, random):
        """Its estimates at the end, and the number of questions."""
        p = dict.fromkeys(self.concepts, 0.5)
        unasked, asked = list(self.concepts), 0
        while unasked and asked < 60:
            uncertain = sum(0.2 < estimate < 0.8 for estimate in p.values())
            if uncertain == 0 or (asked >= 20 and uncertain < 5):
                break
            concept = max(unasked, key=lambda candidate: self.gain(p, candidate))
            unasked.remove(concept)
            asked += 1
            p.update(self.changes(p, concept, answers_rightly(concept in known, random)))
        return p, asked
