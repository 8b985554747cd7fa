"""Generated problem pools of several families, for tests and benchmarks."""

import json
from random import Random

from graspkit.course import parse_course
from graspkit.simulation import AfmLearners

FAMILIES = ("plain", "mixed", "dense", "skewed", "recursive", "gated", "hub", "scarce")
# The policy of the Fast-Forwarding paper.
LYNNETTE = {
    "bkt": {"pL0": 0.25, "pT": 0.2, "pG": 0.2, "pS": 0.1},
    "mastery": {"threshold": 0.95, "consecutiveCorrect": 0, "lapseAfter": 0},
    "review": {"model": "none"},
}


def course_of(problems, *, policy=LYNNETTE, prerequisites=None):
    """A course from {id: "a bc"}: steps are separated by spaces, and a letter is a concept."""
    steps = {name: [list(step) for step in text.split()] for name, text in problems.items()}
    gates = prerequisites or {}
    letters = {*"".join(problems.values()).replace(" ", ""), *gates, *"".join(gates.values())}
    return _course({name: list(gates.get(name, "")) for name in sorted(letters)}, steps, policy)


def generated(family, seed, *, concepts=None, problems=None):
    """A pool of the family. The seed also picks its size and one of two policies."""
    rng = Random(f"{family} {seed}")
    names = [f"c{number}" for number in range(concepts or rng.randint(5, 16))]
    below = {name: rng.sample(names[:n], min(n, rng.randint(0, 2))) for n, name in enumerate(names)}
    weights = [1 / (n + 1) if family == "skewed" else 1 for n in range(len(names))]

    def path(concept):
        """A hard problem ends in the steps of an easier one."""
        rest = below[concept] and rng.random() < 0.85
        return [[concept], *(path(rng.choice(below[concept])) if rest else ())]

    def problem(concept):
        if family == "recursive":
            setup = [[rng.choice(below[concept])]] if below[concept] and rng.random() < 0.6 else []
            return setup + path(concept)
        if family == "hub":
            own = list(dict.fromkeys((concept, rng.choice(names))))
            return [names[:1]] * rng.randint(0, 2) + [own] + [names[:1]] * rng.randint(0, 3)
        near = names[: names.index(concept) + 1] if family == "gated" else names
        least, most = {"plain": (1, 1), "dense": (2, 3)}.get(family, (1, 2))
        steps = [
            rng.choices(near, weights[: len(near)], k=rng.randint(least, most))
            for _ in range(rng.randint(least, 5))
        ]
        rng.choice(steps)[0] = concept
        return [list(dict.fromkeys(step)) for step in steps]

    count = problems or len(names) * (1 if family == "scarce" else rng.choice((4, 8, 20)))
    pool = {f"p{number}": problem(names[number % len(names)]) for number in range(count)}
    is_gated = family == "gated" or (family == "recursive" and rng.random() < 0.5)
    gates = {name: below[name] if is_gated else [] for name in names}
    return _course(gates, pool, rng.choice((LYNNETTE, {})))


def afm_learners(course, seed=0):
    rng = Random(seed)
    return AfmLearners({c: (rng.uniform(-0.5, 2), rng.uniform(0.05, 0.3)) for c in course.concepts})


def _course(gates, pool, policy):
    document = {
        "course": {"id": "pool"},
        "policy": policy,
        "concepts": [{"id": name, "prerequisites": before} for name, before in gates.items()],
        "problems": [
            {"id": name, "steps": [{"concepts": step} for step in steps]}
            for name, steps in pool.items()
        ],
    }
    return parse_course(json.dumps(document))
