"""Editing a live course rebuilds only those whom it touches, and SQL shows the live version."""

import copy
import json
from datetime import timedelta
from random import Random

import pytest

import graspkit as gk
from graspkit.practice.timeline import Timeline
from tests.stores.builders import (
    RIGHT,
    WRONG,
    contents,
    execute,
    fill,
    flagged,
    rows_in_view,
    worker,
)
from tests.support import START

LATER = START + timedelta(days=400)
LIVE = """SELECT learner, concept, p_learned, total_attempts, basis FROM graspkit_concept_states
    ORDER BY 1, 2"""


@pytest.fixture(params=["sqlite", "postgres"])
def url(request):
    return request.getfixturevalue(f"{request.param}_url")


@pytest.fixture
def replays(monkeypatch):
    """The learners whose logs are replayed from now on."""
    seen, replay = [], Timeline.replay
    monkeypatch.setattr(Timeline, "replay", lambda *given: seen.append(given[1]) or replay(*given))
    return seen


def problem(name, concept, options=4):
    choices = [str(number) for number in range(options)]
    asked = {"type": "multiple_choice", "question": "?", "options": choices, "correct": 0}
    return {"id": name, "concepts": [concept], **asked}


def document():
    return {
        "course": {"id": "c"},
        "policy": {"remediation": {"wheelSpinningAfter": 4}},
        "concepts": [{"id": name} for name in "abz"],
        "problems": [problem(f"{name}{number}", name) for name in "abz" for number in range(2)],
    }


def parsed(edit=None, **policy):
    made = document()
    made["policy"] |= policy
    if edit:
        edit(made)
    return gk.parse_course(json.dumps(made))


def live_rows(tutor):
    """What SQL should show if this tutor is live, by a replay in memory."""
    replay = gk.Tutor(tutor.course, clock=lambda: START)
    replay.import_events("".join(map(tutor.export_events, tutor.learners())))
    return sorted(
        (learner, cell.concept, cell.p_learned, cell.total_attempts, cell.basis)
        for learner, cells in replay.class_view().learners.items()
        for cell in cells.values()
        if cell.total_attempts
    )


def teach(tutor):
    fill(tutor, 70, "ada", {**WRONG, "problem": "a0"})
    fill(tutor, 70, "bob", {**RIGHT, "concept": "b", "problem": "b0"})


STRICT = {"mastery": {"threshold": 0.99}}
FOR_NOBODY = {
    "add a problem": lambda d: d["problems"].insert(0, problem("new", "a")),
    "add a concept": lambda d: d["concepts"].insert(0, {"id": "new"}),
    "add a goal": lambda d: d.update(goals=[{"id": "g", "concepts": ["a"]}]),
    "retire a problem": lambda d: d["problems"].pop(),
    "re-rate a problem": lambda d: d["problems"][1].update(options=["0", "1"]),
}


@pytest.mark.parametrize("edit", FOR_NOBODY)
def test_an_edit_that_touches_nobody_replays_and_writes_nothing(engine, replays, edit):
    teach(worker(engine, parsed()))
    before, edited = contents(engine), worker(engine, parsed(FOR_NOBODY[edit]))
    assert [row.learner for row in edited.stuck()] == ["ada"]
    assert edited.state("bob", "b").mastery_state == "mastered"
    assert (edited.rebuild(), replays, contents(engine)) == (0, [], before)


def test_a_new_rule_rebuilds_only_those_who_met_its_concept(engine, replays):
    teach(worker(engine, parsed()))
    edited = worker(engine, parsed(lambda d: d["concepts"][1].update(STRICT)))
    assert (edited.rebuild(), replays) == (1, ["bob"])
    assert [row.learner for row in edited.stuck()] == ["ada"]
    assert (edited.rebuild(), worker(engine, parsed()).rebuild(), replays) == (0, 0, ["bob"])


def test_a_concept_that_returns_rebuilds_only_those_who_had_met_it(engine, replays):
    def without_b_and_z(made):
        del made["concepts"][1:], made["problems"][2:]

    teach(worker(engine, parsed()))
    smaller = worker(engine, parsed(without_b_and_z))
    for learner in ("ada", "bob"):
        smaller.record(learner, **WRONG)
    replays.clear()
    whole = worker(engine, parsed())
    assert [(row.learner, row.concept) for row in whole.due(before=LATER)] == [("bob", "b")]
    assert "ada" not in replays


def test_a_new_chance_of_a_guess_rebuilds_only_those_whose_answers_lack_it(engine):
    tutor = worker(engine, parsed())
    for learner, name in (("ada", "a0"), ("bob", "a1"), ("cy", "a0")):
        fill(tutor, 3, learner, {**RIGHT, "problem": name})
    execute(engine, "UPDATE graspkit_events SET version = 2, detail = NULL WHERE learner < 'cy'")
    edited = worker(engine, parsed(lambda d: d["problems"][0].update(options=["0", "1"])))
    assert edited.rebuild() == 1


def test_sql_shows_the_live_version_through_a_deploy_and_a_roll_back(engine):
    old, new = worker(engine, parsed()), worker(engine, parsed(bkt={"pT": 0.05}))
    for learner in ("ada", "bob"):
        fill(old, 3, learner)
    assert new.rebuild() == 2
    assert execute(engine, LIVE) == live_rows(old) != live_rows(new)
    new.record("cy", **RIGHT)
    assert execute(engine, LIVE) == live_rows(new)
    assert worker(engine, parsed(bkt={"pT": 0.4})).rebuild() == 3  # it is never deployed
    assert execute(engine, LIVE) == live_rows(new)
    old.record("ada", **RIGHT)
    old.rebuild()
    assert execute(engine, LIVE) == live_rows(old)


def rows_written(engine, action):
    before = set(contents(engine)["graspkit_concept_rows"])
    action()
    return len(set(contents(engine)["graspkit_concept_rows"]) - before)


def test_a_rebuild_and_two_versions_that_take_turns_write_only_what_changed(engine):
    def wide(made):
        made["concepts"] += [{"id": f"c{number}"} for number in range(30)]

    old = worker(engine, parsed(wide))
    fill(old, 1, answer={**RIGHT, "concept": list(old.course.concepts)})
    fill(old, 2)
    assert rows_written(engine, worker(engine, parsed(wide, **STRICT)).rebuild) == 1
    new = worker(engine, parsed(wide, bkt={"pT": 0.05}))  # every row differs
    new.record("ada", **RIGHT)
    for tutor, concept in zip([old, new] * 3, "abzabz", strict=True):
        answer = {**WRONG, "concept": concept}
        assert rows_written(engine, lambda: fill(tutor, 1, answer=answer)) <= 4  # noqa: B023
        assert execute(engine, LIVE) == live_rows(tutor)


def edit_at_random(made, rng, number):
    concepts, problems = made["concepts"], made["problems"]
    concept = rng.choice(concepts)
    match rng.choice(
        ("problem", "retire", "rate", "add", "remove", "rename", "rule", "all", "use")
    ):
        case "problem":
            problems.insert(0, problem(f"p{number}", concept["id"], rng.choice((2, 4))))
        case "retire" if problems:
            problems.remove(rng.choice(problems))
        case "rate" if problems:
            rng.choice(problems).update(options=["0", "1"], difficulty=rng.randint(1, 5))
        case "add":
            taken = {name for one in concepts for name in (one["id"], *one.get("renamedFrom", ()))}
            concepts.insert(0, {"id": min({*"abz", f"zz{number}"} - taken)})
        case "remove" | "rename" as change if len(concepts) > 2:
            problems[:] = [one for one in problems if one["concepts"] != [concept["id"]]]
            for one in concepts:
                one.pop("encompassing", None)
            if change == "remove":
                concepts.remove(concept)
            else:
                names = [*concept.get("renamedFrom", ()), concept["id"]]
                concept.update(id=f"r{number}", renamedFrom=names)
        case "rule":
            concept["mastery"] = {"threshold": rng.choice((0.6, 0.85, 0.99))}
        case "all":
            made["policy"]["bkt"] = {"pT": rng.choice((0.1, 0.2, 0.3))}
        case "use" if concept is not concepts[-1]:
            concept["encompassing"] = [{"concept": concepts[-1]["id"], "weight": 0.5}]


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_after_random_edits_stored_states_and_the_feed_equal_a_replay(url, engine, seed):
    rng, made, names = Random(seed), document(), ["ada", "bob", "cy", "dee"]
    tutors, cursor, gradebook = [worker(url, parsed())], None, {}
    for turn in range(40):
        if rng.random() < 0.5:
            made = copy.deepcopy(made)
            edit_at_random(made, rng, turn)
            tutors.append(worker(url, gk.parse_course(json.dumps(made)), cache_size=turn % 2))
        if rng.random() < 0.3:
            rng.choice(tutors[-4:]).rebuild()
        live, learner = rng.choice(tutors[-3:]), rng.choice(names)
        concept = rng.choice(list(live.course.concepts))
        own = [one.id for one in live.course.problems.values() if concept in one.concepts]
        answer = {
            **rng.choice((RIGHT, RIGHT, WRONG)),
            "concept": concept,
            "problem": rng.choice([None, *own]),
            "at": START - timedelta(days=40 - turn + rng.choice((0, 0, 20))),
        }
        fill(live, rng.choice((1, 4, 30)), learner, answer)
        if rng.random() < 0.2:
            live.void(learner, rng.choice([e for e in live.events(learner) if e.type != "void"]).id)

        asked = rng.choice(tutors[-3:])
        replay = gk.Tutor(asked.course, clock=lambda: START)
        replay.import_events("".join(map(asked.export_events, names)))
        assert flagged(asked, None, LATER) == rows_in_view(replay.class_view(at=LATER))
        assert asked.progress(learner) == replay.progress(learner)
        if rng.random() < 0.4:
            page = live.transitions(after=cursor, limit=10_000)
            cursor = page.cursor
            gradebook |= {(one.learner, one.concept): one.earned for one in page.transitions}
            for name in names:
                earned = sum(held for (whose, _), held in gradebook.items() if whose == name)
                assert earned / len(live.course.concepts) == live.progress(name).earned_share
            assert sorted(execute(engine, LIVE)) == live_rows(live)
