"""Teaches a simulated learner on SQLite. Run it with `make demo`."""

import tempfile
from datetime import UTC, datetime, timedelta
from pathlib import Path
from random import Random
from textwrap import fill

import graspkit as gk

COURSES = Path(__file__).parent / "courses"
FACTORISE = """
course: {id: algebra}
concepts: [{id: factorise}]
problems:
  - id: p
    steps:
      - {concepts: [factorise], type: expression, question: Factorise x^2+5x+6.,
         correct: (x+2)(x+3), requireForm: true}
"""


class Clock:
    """Demo time: it moves only when told to."""

    def __init__(self) -> None:
        self.now = datetime(2026, 3, 2, 9, 0, tzinfo=UTC)

    def __call__(self) -> datetime:
        return self.now

    def wait(self, **span: float) -> None:
        self.now += timedelta(**span)


def say(text: object) -> None:
    print(fill(str(text), 96, initial_indent="   ", subsequent_indent="   "))


def study(tutor: gk.Tutor, clock: Clock, rng: Random, *, goal: str | None = None) -> None:
    """Ada is right nine times in ten, and works until she is done."""
    while (task := tutor.next("ada", goal=goal)).kind != "done":
        clock.wait(seconds=30)
        result = tutor.record("ada", task=task.id, correct=rng.random() < 0.9, assistance="none")
        for change in result.transitions:
            if change.to_state == "mastered":
                say(f"{task.kind}: {change.concept} is mastered ({change.basis})")
        if result.skipped and task.problem:
            say(f"fast-forward: {task.problem.id} skips the mastered steps {list(result.skipped)}")


def main(database: str) -> None:
    clock, rng = Clock(), Random(1)
    circuits = gk.load_course(COURSES / "circuits.yaml")

    with gk.Tutor(circuits, store=database, clock=clock) as tutor:
        print("1. Gating. Ada is a simulated learner, and new to the course.")
        say(f"open: {', '.join(tutor.frontier('ada'))}")
        say(f"ohms-law waits for: {', '.join(tutor.explain('ada', 'ohms-law').blocked_by)}")

        print("2. Right answers that took a hint earn no mastery.")
        for _ in range(3):
            task = tutor.next("ada")
            tutor.record("ada", task=task.id, correct=True, assistance="hint")
            state = tutor.state("ada", task.concepts[0])
            say(f"{state.concept}: {state.mastery_state}, P(learned) {state.p_learned:.2f}")

    print("3. The tutor is closed and built again. Ada works to a goal, without help.")
    with gk.Tutor(circuits, store=database, clock=clock) as tutor:
        study(tutor, clock, rng, goal="quantities")
        earned = [tutor.progress("ada", goal=goal).earned_share for goal in ("quantities", None)]
        say("earned: {:.0%} of the goal, and {:.0%} of the course".format(*earned))

        print("4. She carries on to the end.")
        study(tutor, clock, rng)
        say(f"exams passed: {dict(tutor.progress('ada').exams)}")

        print("5. Three days later, reviews are due.")
        clock.wait(days=3)
        say(f"voltage: retention {tutor.state('ada', 'voltage').retention:.2f}")
        say(f"next: {tutor.next('ada').reason}")
        study(tutor, clock, rng)

        print("6. What the claim rests on, and what it is worth.")
        say(tutor.explain("ada", "voltage"))

    print("7. In the equations course, problems end once only mastered steps remain.")
    with gk.Tutor(gk.load_course(COURSES / "equations.yaml"), store=database, clock=clock) as tutor:
        study(tutor, clock, rng)

    print("8. Typed mathematics is marked by its value, and here by its form too.")
    problem = gk.parse_course(FACTORISE).problems["p"]
    say(problem.steps[0].question)
    for typed in ("(3+x)(x+2)", "x^2+5x+6", "(x+1)(x+6)"):
        say(f"{typed} is {'right' if gk.grade(problem, typed).correct else 'wrong'}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(f"sqlite:///{folder}/demo.db")
