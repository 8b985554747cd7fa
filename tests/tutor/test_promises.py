"""One learner, two workers and every write, in any order and on wrong clocks.

The test keeps its own notes of what was served and helped, and holds the tutor to what users rely
on: help is never lost, one step counts once, no test leaks, no assignment begins before it
opens, a day ends for a learner who is stuck, and a learner who is always right finishes. The
grade never falls unasked, and a gradebook that is kept from the feed alone equals `progress`.
"""

from contextlib import suppress
from datetime import timedelta

import pytest
import sqlalchemy as sa
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

import graspkit as gk
from graspkit.stores import SqlStore
from tests.tutor.builders import Clock, course, quizzed

LEVELS = list(gk.Assistance)
EXAM = {"questionCount": 3, "passingScore": 0.6, "timeLimitMinutes": 15}
EXAM |= {"maxSittings": 3, "retakeAfterHours": 1}
TWO_STEPS = [
    {"concepts": [name], "type": "fill_blank", "correct": "yes", "hints": ["Think."]}
    for name in "ab"
]


def version(threshold):
    return course(
        quizzed("a", 3, section="one"),
        quizzed(
            "b", 2, section="one", prerequisites=["a"], encompassing=[{"concept": "a", "weight": 1}]
        ),
        {"id": "own", "section": "two"},
        quizzed("free", 2),
        sections=[{"id": "one", "sectionExam": EXAM}, {"id": "two"}],
        problems=[{"id": "long", "steps": TWO_STEPS}],
        policy={"mastery": {"threshold": threshold}, "checks": {"share": 0.5, "afterDays": 2}},
    )


VERSIONS = [version(0.9), version(0.99)]
COURSE = VERSIONS[0]

workers = st.sampled_from([0, 1])
concepts = st.sampled_from(list(COURSE.concepts))
picks = st.integers(0, 3)  # how far back among the tasks served
device_errors = st.sampled_from([None, None, 0, 30, 16 * 60, 3600, 86400, 365 * 86400])


def step_of(task):
    return (task.problem.id, task.step) if task.problem else (task.concepts, task.kind == "check")


class School(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.clock = Clock()
        self.engine = sa.create_engine("sqlite://", poolclass=sa.StaticPool)
        self.start_workers(version=0)
        self.earned = set()  # the concepts that must stay earned
        self.cursor, self.book_concepts, self.book_exam = None, set(), gk.ExamStanding()
        self.served = []
        self.helped = {}  # by step: the most help that no answer has carried yet
        self.submitted = {}  # by task id: how many tries `submit` has stored

    def start_workers(self, version):
        """With empty caches. The second worker's clock is a little slow."""
        store = SqlStore(self.engine)
        clocks = self.clock, lambda: self.clock.now - timedelta(seconds=40)
        self.versions = [
            [gk.Tutor(each, store=store, clock=clock) for clock in clocks] for each in VERSIONS
        ]
        self.workers = self.versions[version]
        self.tutor = self.workers[0]

    def pick(self, back):
        return self.served[max(-1 - back, -len(self.served))]

    def device_time(self, slow_by):
        return None if slow_by is None else self.clock.now - timedelta(seconds=slow_by)

    def note_help(self, task, level):
        if task.problem or task.kind not in ("exam", "diagnostic", "check"):
            earlier = self.helped.get(step_of(task), "none")
            self.helped[step_of(task)] = max(earlier, level, key=LEVELS.index)

    def check_help_was_carried(self, task, event_id):
        if task.problem or task.kind not in ("exam", "diagnostic", "check"):
            stored = next(event for event in self.tutor.events("ada") if event.id == event_id)
            least = self.helped.pop(step_of(task), "none")
            assert LEVELS.index(stored.assistance) >= LEVELS.index(least)

    def is_under_test(self, task):
        """Whether the test that `next` serves could ask this task's problem."""
        now = self.tutor.next("ada", exclude=["long"])
        could_ask = task.problem and task.problem.id != "long" and task.concepts[0] in ("a", "b")
        return now.kind == "diagnostic" or (now.kind == "exam" and now.expires_at and could_ask)

    def total_attempts(self):
        return sum(self.tutor.state("ada", name).total_attempts for name in COURSE.concepts)

    @initialize(is_ready_for_the_exam=st.booleans())
    def enrol(self, is_ready_for_the_exam):
        if is_ready_for_the_exam:
            self.tutor.set_mastery("ada", "one", by="teacher")

    @rule(worker=workers, outcomes=st.lists(st.booleans(), min_size=1, max_size=3))
    def sit(self, worker, outcomes):
        for correct in outcomes:
            if (task := self.workers[worker].next("ada")).kind == "exam":
                self.served.append(task)
                self.record(worker, 0, correct, None)

    @rule(worker=workers, goal=st.none() | concepts)
    def serve(self, worker, goal):
        task = self.workers[worker].next("ada", goal=goal)
        if task.kind != "done":
            self.served.append(task)

    @rule(worker=workers, assigned=concepts, later=st.sampled_from(["own", "free"]))
    def serve_an_assignment(self, worker, assigned, later):
        tomorrow = self.clock.now + timedelta(days=1)
        work = [gk.Assignment(assigned, due=tomorrow), gk.Assignment(later, opens=tomorrow)]
        task = self.workers[worker].next("ada", assignments=work)
        if task.kind == "done":
            assert task.next_review_at <= tomorrow
        else:
            assert later == assigned or later not in task.concepts or task.kind == "diagnostic"
            self.served.append(task)

    @rule(worker=workers, skips=st.booleans())
    def get_stuck(self, worker, skips):
        tutor, practised = self.workers[worker], 0
        while (task := tutor.next("ada", goal="free")).kind != "done":
            self.served.append(task)
            if skips:
                self.skip(worker, 0, None)
            else:
                self.record(worker, 0, False, None)
            practised += task.kind not in ("diagnostic", "exam")
            # Up to two misses may leave the concept mastered, and those do not count.
            assert practised <= 32
        if tutor.state("ada", "free").mastery_state != "mastered":
            assert task.concepts == ("free",)
            assert self.clock.now < task.next_review_at < self.clock.now + timedelta(hours=13)

    @rule(worker=workers, count=st.integers(1, 8), slow_by=device_errors)
    def work_well(self, worker, count, slow_by):
        for _ in range(count):
            if (task := self.workers[worker].next("ada")).kind != "done":
                self.served.append(task)
                self.record(worker, 0, True, slow_by)

    @rule(minutes=st.sampled_from([1, 10, 200, 3 * 24 * 60]))
    def wait(self, minutes):
        self.clock.wait(minutes=minutes)

    @precondition(lambda self: self.served)
    @rule(worker=workers, back=picks)
    def hint(self, worker, back):
        task = self.pick(back)
        with suppress(gk.InputError, gk.ConflictError):
            hint = self.workers[worker].hint("ada", task=task.id)
            assert task.kind not in ("exam", "diagnostic", "check")
            assert not self.is_under_test(task)
            self.note_help(task, hint.assistance)

    @precondition(lambda self: self.served)
    @rule(worker=workers, back=picks)
    def chat(self, worker, back):
        self.workers[worker].record_help("ada", task=self.pick(back).id, assistance="example")
        self.note_help(self.pick(back), "example")

    @precondition(lambda self: self.served)
    @rule(back=picks, text=st.sampled_from(["yes", "no", "never"]))
    def submit(self, back, text):
        task = self.pick(back)
        if task.problem is None:
            return
        is_secret = task.kind in ("exam", "diagnostic") or self.is_under_test(task)
        before = self.total_attempts()
        try:
            result = self.tutor.submit("ada", task=task.id, answer=text)
        except gk.ConflictError:
            assert not self.tutor.show("ada", task.id).is_open
            return
        if is_secret:
            assert (result.grade, result.transitions, result.can_retry) == (None, (), False)
        assert not (result.can_retry and result.grade.expected)
        if result.duplicate:
            assert self.total_attempts() == before
        else:
            self.check_help_was_carried(task, result.event_id)
            self.submitted[task.id] = self.submitted.get(task.id, 0) + 1
            assert self.submitted[task.id] <= 2

    @precondition(lambda self: self.served)
    @rule(worker=workers, back=picks, correct=st.booleans(), slow_by=device_errors)
    def record(self, worker, back, correct, slow_by):
        task, at = self.pick(back), self.device_time(slow_by)
        own = {} if task.problem else {"problem": "item", "variant": str(len(self.served))}
        result = self.workers[worker].record(
            "ada", task=task.id, correct=correct, assistance="none", at=at, **own
        )
        self.check_help_was_carried(task, result.event_id)

    @rule(goal=concepts, other=concepts, correct=st.booleans())
    def two_tabs(self, goal, other, correct):
        first = self.workers[0].next("ada", goal=goal)
        if first.kind == "done" or other in first.concepts:
            return
        self.by_concept(other, correct, None)
        second = self.workers[1].next("ada", goal=goal)
        if (second.kind, second.problem, second.step, second.concepts) == (
            first.kind, first.problem, first.step, first.concepts
        ):  # fmt: skip
            before = self.total_attempts()
            for worker, task in enumerate([first, second]):
                self.served.append(task)
                self.record(worker, 0, correct, None)
            assert self.total_attempts() == before + 1

    @precondition(lambda self: self.served)
    @rule(worker=workers, back=picks, slow_by=device_errors)
    def skip(self, worker, back, slow_by):
        self.workers[worker].skip("ada", task=self.pick(back).id, at=self.device_time(slow_by))

    @precondition(lambda self: self.served)
    @rule(back=picks, slow_by=st.sampled_from([-86400, 0, 3600]))
    def sync(self, back, slow_by):
        task, sent_at = self.pick(back), self.device_time(slow_by)
        common = {"learner": "ada", "task": task.id, "at": sent_at}
        name = f"synced-{len(self.tutor.events('ada'))}"
        rows = [
            {"type": "help", "assistance": "hint", **common},
            {"correct": True, "assistance": "none", "event_id": name, **common},
        ]
        self.tutor.record_many(rows, sent_at=sent_at)
        self.note_help(task, "hint")
        self.check_help_was_carried(task, name)

    @rule(concept=concepts, correct=st.booleans(), slow_by=device_errors)
    def by_concept(self, concept, correct, slow_by):
        at = self.device_time(slow_by)
        self.tutor.record("ada", concept=concept, correct=correct, assistance="none", at=at)
        self.helped.pop(((concept,), False), None)

    @rule(worker=workers, concept=concepts, grants=st.booleans())
    def overrule(self, worker, concept, grants):
        tutor = self.workers[worker]
        (tutor.set_mastery if grants else tutor.reset)("ada", concept, by="teacher")
        if not grants:
            self.earned.discard(concept)

    @rule(version=workers, concept=concepts, correct=st.booleans())
    def deploy(self, version, concept, correct):
        if self.workers is not self.versions[version]:
            self.workers, self.earned = self.versions[version], set()
            self.tutor = self.workers[0]
            self.by_concept(concept, correct, None)  # a version is live once it stores an event

    @rule(concept=st.sampled_from(list(COURSE.concepts)), correct=st.booleans())
    def kill(self, concept, correct):
        """A worker dies before it commits a write, and all workers start again."""
        stored = self.tutor.events("ada")
        with self.engine.connect() as connection:
            dying = self.tutor.within(connection)
            dying.record("ada", concept=concept, correct=correct, assistance="none")
            connection.rollback()
        self.start_workers(self.versions.index(self.workers))
        assert self.tutor.events("ada") == stored

    @rule(
        worker=workers,
        minutes=st.sampled_from([None, 15, 30, 240]),
        slow_by=st.sampled_from([None, None, 30, 16 * 60, 3600]),
    )
    def start_exam(self, worker, minutes, slow_by):
        stored = len(self.tutor.events("ada"))
        given = {"minutes": minutes, "at": self.device_time(slow_by), "event_id": f"start-{stored}"}
        try:
            self.workers[worker].start_exam("ada", "one", **given)
        except (gk.ConflictError, gk.InputError):
            assert len(self.tutor.events("ada")) == stored
        else:
            assert self.workers[1 - worker].start_exam("ada", "one", **given).duplicate

    @rule()
    def start_diagnostic(self):
        self.tutor.start_diagnostic("ada", max_questions=2)

    @rule(passed=st.booleans())
    def record_exam(self, passed):
        self.tutor.record_exam("ada", "one", passed=passed)

    @rule(back=picks)
    def void(self, back):
        events = [e for e in self.tutor.events("ada") if e.type not in ("void", "help")]
        if len(events) > back:
            self.tutor.void("ada", events[-1 - back].id)
            self.earned = set()

    @rule(problem=st.sampled_from(["a0", "b1", "long"]), credit=st.booleans())
    def void_problem(self, problem, credit):
        had_passed = self.tutor.progress("ada").exams["one"]
        self.tutor.void_problem(problem, credit=credit)
        assert self.tutor.progress("ada").exams["one"] >= had_passed
        self.earned -= set(COURSE.problems[problem].concepts)

    def earned_now(self):
        grades = {name: self.tutor.progress("ada", goal=name) for name in COURSE.concepts}
        return {
            name: each.concepts[name].basis for name, each in grades.items() if each.earned_share
        }

    @invariant()
    def the_grade_never_falls_unasked(self):
        now = self.earned_now()
        assert self.earned <= now.keys()
        self.earned |= {name for name, basis in now.items() if basis != "placement"}

    @rule()  # reading the feed ends sittings, so it must not follow every step
    def the_feed_gives_the_same_gradebook(self):
        page = self.tutor.transitions(after=self.cursor)
        self.cursor = page.cursor
        for change in page.transitions:
            (self.book_concepts.add if change.earned else self.book_concepts.discard)(
                change.concept
            )
        for update in page.exam_results:
            self.book_exam = gk.ExamStanding(update.passed, update.score, update.sittings)
        assert self.book_exam == self.tutor.progress("ada").exam_results["one"]
        # `progress` keeps back what the answers of a test under way have earned.
        if self.tutor.next("ada", exclude=["long"]).kind not in ("exam", "diagnostic"):
            assert self.book_concepts == self.earned_now().keys()

    @invariant()
    def a_view_holds_no_key(self):
        for task in self.served[-2:]:
            view = self.tutor.show("ada", task.id)
            assert "It just is" not in view.to_json()
            if task.kind in ("exam", "diagnostic", "check"):
                assert (view.hints, view.hints_left, view.lesson) == ((), 0, None)

    def teardown(self):
        self.the_feed_gives_the_same_gradebook()
        replayed = gk.Tutor(self.tutor.course, clock=self.clock)
        replayed.import_events(self.tutor.export_events("ada"))
        assert replayed.progress("ada") == self.tutor.progress("ada")
        assert replayed.next("ada").problem == self.tutor.next("ada").problem
        self.clock.wait(hours=13)  # for any concept that rests
        for _ in range(80):
            if (task := self.tutor.next("ada")).kind != "done":
                self.tutor.record("ada", task=task.id, correct=True, assistance="none")
            elif task.reason.startswith(("No sitting", "The exam of")):
                self.tutor.start_exam("ada", "one")
            else:
                break
        progress = self.tutor.progress("ada")
        assert (task.kind, progress.earned_share, progress.exams) == ("done", 1, {"one": True})
        self.engine.dispose()


TestSchool = School.TestCase
TestSchool.settings = settings(max_examples=40, stateful_step_count=40)
pytestmark = pytest.mark.slow
