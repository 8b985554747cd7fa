"""A stored state outlives the edits that do not bear on it, and no others.

A store replays the log when it cannot use a snapshot, so no public call would show either fault.
"""

from copy import deepcopy
from random import Random

import attrs
import pytest
import yaml
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

import graspkit as gk
from graspkit.analysis import fit
from graspkit.practice.fold import Fold
from graspkit.practice.timeline import Timeline
from tests.tutor.builders import Clock, answer, practise, steps, taught
from tests.tutor.test_history import ACTIONS, act

WRITTEN = {
    "course": {"id": "c"},
    "policy": {"checks": {"share": 0.5, "afterDays": 1}},
    "sections": [{"id": "one", "sectionExam": {"questionCount": 2}}, {"id": "two"}],
    "concepts": [
        taught("a", 3, section="one"),
        taught("b", 3, section="one"),
        taught("c", 2, section="two", encompassing=[{"concept": "a", "weight": 0.5}]),
        {"id": "d", "section": "two", "prerequisites": ["c"]},
    ],
    "problems": [steps("p", "a", "ab", "b"), steps("q", "b", "c")],
}


def problems_of_a(written):
    return next(c for c in written["concepts"] if c["id"] == "a")["knowledgePoints"][0]["problems"]


def concept(written, name):
    return next(each for each in written["concepts"] if each["id"] == name)


HARMLESS = {
    "add a problem": lambda c: problems_of_a(c).insert(0, {"id": "new", "difficulty": 5}),
    "add a concept": lambda c: c["concepts"].insert(0, taught("z", 2)),
    "add a goal": lambda c: c.update(goals=[{"id": "g", "concepts": ["a"]}]),
    "add a profile": lambda c: c.update(profiles={"strict": {"mastery": {"threshold": 0.99}}}),
    "add a section": lambda c: c["sections"].insert(0, {"id": "zero"}),
    "reorder concepts": lambda c: c["concepts"].reverse(),
    "reword": lambda c: problems_of_a(c)[0].update(question="Why?"),
    "change an unmet rule": lambda c: concept(c, "d").update(bkt={"pT": 0.4}),
    "retire an unmet problem": lambda c: c["problems"].pop(),
}
OTHERS = {
    "retire": lambda c: problems_of_a(c).pop(),
    "re-rate": lambda c: problems_of_a(c)[0].update(difficulty=1),
    "lengthen": lambda c: c["problems"][0]["steps"].append({"concepts": ["b"]}),
    "retag": lambda c: c["problems"][0]["steps"][2].update(concepts=["c"]),
    "threshold": lambda c: concept(c, "b").update(mastery={"threshold": 0.99}),
    "accuracy": lambda c: concept(c, "a").update(mastery={"accuracy": 0.8}),
    "credit": lambda c: concept(c, "c").update(encompassing=[{"concept": "b", "weight": 1}]),
    "rename": lambda c: concept(c, "d").update(id="e", renamedFrom=["d"]),
    "remove": lambda c: c["concepts"].remove(concept(c, "d")),
    "no exam": lambda c: next(s for s in c["sections"] if s["id"] == "one").pop("sectionExam"),
    "move": lambda c: concept(c, "b").update(section="two"),
    "one problem": lambda c: concept(c, "d").update(taught("d", 1)),
}


def edited(*edits):
    written = deepcopy(WRITTEN)
    for edit in edits:
        edit(written)
    return gk.parse_course(yaml.safe_dump(written))


FOLDS = {name: Fold(edited(edit)) for name, edit in (HARMLESS | OTHERS).items()}
FOLDS["none"] = Fold(edited())


def carried_over(events, old, new):
    """The snapshot under the old fold as the new one reads it, and the new one's own replay."""
    text = Timeline.replay(old, "ada", events).to_json()
    return Timeline.from_json(new, text), Timeline.replay(new, "ada", events)


@pytest.mark.parametrize("edit", HARMLESS)
def test_a_snapshot_outlives_an_edit_to_what_the_learner_has_not_met(edit):
    tutor = gk.Tutor(edited(), clock=Clock())
    practise(tutor, "a", "10" * 3)
    for _ in range(12):
        answer(tutor, tutor.next("ada", goal="a"), correct=False)
    loaded, fresh = carried_over(tutor.events("ada"), FOLDS["none"], FOLDS[edit])
    assert loaded.state == fresh.state


@pytest.mark.slow
@settings(max_examples=20, phases=[Phase.generate])
@given(st.lists(st.sampled_from(ACTIONS), min_size=10, max_size=90), st.integers(0, 2**32))
def test_a_snapshot_that_is_accepted_equals_a_fresh_replay(actions, seed):
    clock, rng, served = Clock(), Random(seed), []
    tutor = gk.Tutor(edited(), clock=clock)
    for action in actions:
        act(tutor, clock, action, rng, served)
    events = tutor.store.events("ada")
    for name, fold in FOLDS.items():
        for old, new in ((FOLDS["none"], fold), (fold, FOLDS["none"])):
            loaded, fresh = carried_over(events, old, new)
            assert loaded is None or loaded.state == fresh.state, name


def test_an_answer_keeps_what_was_known_of_its_problem():
    store = gk.Tutor(edited()).store
    tutor = gk.Tutor(edited(OTHERS["re-rate"]), store=store, clock=Clock())
    for _ in range(2):
        result = tutor.record("ada", problem="a-0-0", correct=True, assistance="none", event_id="1")
    assert (result.duplicate, tutor.events("ada")[0].difficulty) == (True, 1)
    later = gk.Tutor(edited(), store=store, clock=Clock())
    assert later.predict("ada", "b") == tutor.predict("ada", "b")


@pytest.mark.slow
def test_workers_with_different_predictors_share_no_state(store):
    """The two models have the same BKT parameters, so only their predictors tell them apart."""

    first = gk.Tutor(edited(), store=store, clock=Clock())
    for learner in "uvwxyz":
        practise(first, "a", "0110111", learner=learner)
    model = fit(first)
    other = attrs.evolve(model, extended=attrs.evolve(model.extended, intercept=3.0))
    one, two = (gk.Tutor(edited(), store=store, model=m, clock=Clock()) for m in (model, other))
    practise(one, "a", "01" * 60)
    alone = gk.Tutor(edited(), model=other, clock=Clock())
    alone.import_events(one.export_events("ada"))
    assert two.predict("ada", "a") == alone.predict("ada", "a")


def test_a_teachers_word_settles_a_review_that_an_exam_left_owed():
    tutor = gk.Tutor(edited(lambda c: c.pop("policy")), clock=Clock())
    practise(tutor, ["a", "b"], "1" * 12)
    while (task := tutor.next("ada")).kind == "exam":
        answer(tutor, task, correct=False)
    assert task.kind == "review"
    tutor.set_mastery("ada", ["a", "b"], by="teacher-7")
    assert tutor.next("ada").kind == "exam"
