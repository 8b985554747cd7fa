import json
import subprocess
import sys

import networkx as nx
import pytest

from graspkit.course import BktParameters, CourseError, load_course, parse_course
from graspkit.errors import InputError
from tests.course.samples import ACADEMY, WHOLE, chain, faults, position, spoiled, write
from tests.support import DATA, needs_data


@needs_data
@pytest.mark.parametrize(
    ("file", "counts"),
    [
        ("sql-fundamentals.yaml", (4, 3, 12)),
        ("python-basics.yaml", (4, 3, 13)),
        ("javascript-fundamentals.yaml", (15, 19, 45)),
        ("ab-nfpa-1001-firefighter-i.yaml", (46, 71, 112)),
        ("electrical-nec.yaml", (50, 72, 219)),
        ("academy/academy.yaml", (37, 55, 237)),
    ],
)
def test_real_courses_load_whole(file, counts):
    course = load_course(DATA / "courses" / file)
    assert (len(course.graph), course.graph.number_of_edges(), len(course.problems)) == counts


def test_only_ids_are_required():
    course = parse_course(
        "course: {id: c}\nconcepts: [{id: a, knowledgePoints: [{problems: [{id: p}]}]}]"
    )
    concept = course.concepts["a"]
    assert (course.name, concept.name, concept.knowledge_points[0].id) == ("c", "a", "1")
    assert concept.policy.bkt == BktParameters(0.1, 0.2, 0.1, 0.25, 0.0)
    assert course.problems["p"].steps[0].concepts == ("a",)


def test_a_concept_overrides_the_policy_key_by_key():
    concept = parse_course(WHOLE).concepts["ohms-law"]
    assert concept.policy.bkt == BktParameters(0.05, 0.15, 0.05, 0.3, 0.01)
    assert (concept.policy.mastery.threshold, concept.policy.mastery.lapse_after) == (0.95, 1)
    assert (concept.policy.review.model.name, concept.policy.review.threshold) == ("none", 0.5)
    assert concept.own_bkt == {"prior": 0.05}


def test_an_exam_draws_on_the_one_step_problems_of_its_section():
    exam = parse_course(WHOLE).sections["basics"].exam
    assert (exam.problems, exam.blueprint) == (("name-it", "pick-it"), {"voltage": 1})


def test_a_problems_own_key_is_its_last_steps():
    problem = parse_course(WHOLE).problems["current"]
    assert [step.correct for step in problem.steps] == ["12", "3"]
    assert problem.concepts == ("voltage", "ohms-law")


def test_the_course_is_frozen_and_turns_into_json():
    course = parse_course(WHOLE)
    assert list(course.graph.edges) == [("voltage", "ohms-law")]
    with pytest.raises(nx.NetworkXError):
        course.graph.add_node("x")
    with pytest.raises(TypeError):
        course.extra["x-owner"]["seats"] = 4
    assert json.loads(course.to_json())["extra"] == {
        "x-owner": {"team": "maths", "seats": 3, "open": True, "until": None}
    }


@pytest.mark.parametrize(
    "text",
    ["no", "off", "1:30", "010", "2026.10", "2026-03-22", "1e3", "null", "True", "=", "<<", "1.10"],
)
def test_scalars_stay_as_written(text):
    course = parse_course(
        f"course:\n  id: c\n  version: {text}\nconcepts:\n  - id: {text}\n    name: {text}\n"
        f"    knowledgePoints:\n      - problems:\n          - id: p\n            correct: {text}\n"
        f"            options:\n              - {text}\n"
        f"  - id: b\n    prerequisites:\n      - {text}\n"
    )
    step = course.problems["p"].steps[0]
    read = [course.version, course.concepts[text].name, step.correct, *step.options]
    assert read == [text] * 4
    assert {type(value) for value in read} == {str}
    assert course.concepts["b"].prerequisites == (text,)


def test_ids_are_opaque():
    ids = ["Area (circle)", "a+b", "1.1", "1.10", "007", "7", "math:add", "電圧", "جهد"]
    concepts = [{"id": name, "prerequisites": ids[:n][-1:]} for n, name in enumerate(ids)]
    text = json.dumps({"course": {"id": "c"}, "concepts": concepts}, ensure_ascii=False)
    assert list(nx.topological_sort(parse_course(text).graph)) == ids


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
def test_any_encoding_and_line_ending_reads_the_same(tmp_path, encoding, newline):
    path = tmp_path / "course.yaml"
    path.write_bytes(WHOLE.replace("\n", newline).encode(encoding))
    assert load_course(path).to_dict() == parse_course(WHOLE).to_dict()

    text = spoiled(("question: The voltage,", "question: 電圧🔌, difficulty: 1,"))
    path.write_bytes(text.replace("\n", newline).encode(encoding))
    with pytest.raises(CourseError) as raised:
        load_course(path)
    assert [(f.line, f.column) for f in raised.value.findings] == [position(text, "difficulty: 1,")]


def test_another_encoding_is_refused_at_its_first_odd_byte(tmp_path):
    (tmp_path / "c.yaml").write_bytes("course:\n  id: café\n".encode("cp1252"))
    with pytest.raises(CourseError, match=r"c\.yaml:2:10.*Save it as UTF-8"):
        load_course(tmp_path / "c.yaml")


def test_anchors_and_merge_keys_read_as_if_written_out():
    merged = parse_course(
        "course: {id: c}\nconcepts:\n  - &a {id: a, tags: &t [x], difficulty: 2}\n"
        "  - {id: b, <<: [{difficulty: 5}, *a]}\n  - {id: d, tags: *t}"
    )
    plain = parse_course(
        "course: {id: c}\nconcepts:\n  - {id: a, tags: [x], difficulty: 2}\n"
        "  - {id: b, tags: [x], difficulty: 5}\n  - {id: d, tags: [x]}"
    )
    assert merged.to_dict() == plain.to_dict()


@pytest.mark.slow
def test_a_long_chain_loads_and_one_edge_back_is_one_cycle():
    text = chain(6000)
    assert parse_course(text).order[-1] == "c5999"
    [found] = faults(text.replace("id: c0\n", "id: c0\n    prerequisites: [c5999]\n"))
    assert (found.rule, found.line, len(found.message) < 400) == ("cycle", 4, True)


def test_an_academy_qualifies_ids_and_layers_policies(tmp_path):
    course = load_course(write(tmp_path, ACADEMY))
    assert course.order == ("maths:add", "maths:divide", "physics:speed", "physics:add")
    assert course.problems["physics:trip"].concepts == ("maths:divide", "physics:speed")
    policies = [course.concepts[name].policy for name in ("maths:add", "physics:add")]
    assert [(p.mastery.threshold, p.bkt.learn) for p in policies] == [(0.9, 0.2), (0.9, 0.3)]


@pytest.mark.parametrize(
    ("file", "old", "new", "rule"),
    [
        ("academy.yaml", "courses/maths.yaml", "courses/gone.yaml", "academy-file"),
        ("academy.yaml", "courses/maths.yaml", "academy.yaml", "academy-file"),
        ("academy.yaml", "{id: maths,", "{id: math,", "academy-file"),
        ("academy.yaml", "part: year-1", "part: year-2", "dangling-reference"),
        ("courses/maths.yaml", "[add]}]", "[add}]", "syntax"),
        ("courses/maths.yaml", "{id: add}", "{id: add, prerequisites: [physics:speed]}", "cycle"),
        ("courses/physics.yaml", '["maths:divide"]', '["maths:divde"]', "dangling-reference"),
    ],
)
def test_one_fault_in_an_academy_is_one_finding_in_its_file(tmp_path, file, old, new, rule):
    top = write(tmp_path, ACADEMY | {file: spoiled((old, new), text=ACADEMY[file])})
    with pytest.raises(CourseError) as raised:
        load_course(top)
    assert [(f.rule, f.file) for f in raised.value.findings] == [(rule, str(tmp_path / file))]


@pytest.mark.parametrize("route", ["../outside.yaml", "{root}/outside.yaml", "link.yaml"])
def test_a_manifest_cannot_leave_its_folder(tmp_path, route):
    manifest = f"academy: {{id: a}}\ncourses: [{{id: c, file: {route.format(root=tmp_path)}}}]"
    top = write(tmp_path, {"in/academy.yaml": manifest, "outside.yaml": "course: {id: c}"})
    (tmp_path / "in/link.yaml").symlink_to(tmp_path / "outside.yaml")
    with pytest.raises(CourseError, match="outside the manifest's folder"):
        load_course(top)


@pytest.mark.parametrize("path", ["missing.yaml", ".", "course:\n  id: c", None, "a\0b"])
def test_what_is_not_a_file_is_a_wrong_call(path):
    with pytest.raises(InputError):
        load_course(path)


def test_a_clean_run_imports_no_slow_library(tmp_path):
    path = write(tmp_path, {"c.yaml": chain(3, problems=3)})
    code = (
        f"import sys, graspkit; assert graspkit.validate({str(path)!r}).ok; "
        "print(sorted({'networkx', 'jsonschema', 'numpy'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"
