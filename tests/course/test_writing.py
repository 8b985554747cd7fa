import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from graspkit.course import (
    CourseError,
    build_course,
    dump_course,
    load_course,
    parse_course,
    save_course,
)
from graspkit.course.specs import BktSpec, ConceptSpec, CourseFile, CourseHeader
from graspkit.errors import InputError
from tests.course.samples import ACADEMY, WHOLE, write
from tests.support import DATA, needs_data

TRICKY = ["no", "010", "08", "1e3", "0o7", "null", "~", "<<", "1_0", "a\n b \n\n", "\x85", " x"]
texts = st.sampled_from(TRICKY) | st.text(max_size=12)
free_data = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats(allow_nan=False, allow_infinity=False)
    | texts,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(texts, inner, max_size=3),
    max_leaves=8,
)


def test_every_key_is_written_back_and_none_added():
    expected = yaml.safe_load(WHOLE.replace("2026.10", "'2026.10'"))
    expected["concepts"][0]["knowledgePoints"][0]["problems"][1]["correct"] = "1"
    expected["problems"][0]["correct"] = "3"
    expected["problems"][0]["steps"][0]["correct"] = "12"
    assert yaml.safe_load(dump_course(parse_course(WHOLE))) == expected


@pytest.mark.slow
@given(texts.filter(str.strip), texts, free_data)
def test_any_text_and_vendor_data_survive(name, text, data):
    concept = {"id": name, "name": text, "sourceRef": text, "tags": [text], "x-data": data}
    built = build_course({"course": {"id": "c"}, "concepts": [concept]})
    read = parse_course(dump_course(built))
    assert read.to_json() == built.to_json()
    assert read.concepts[name].to_dict()["extra"] == {"x-data": data}


@needs_data
@pytest.mark.parametrize("file", ["electrical-nec.yaml", "academy/academy.yaml"])
def test_real_courses_survive(tmp_path, file):
    course = load_course(DATA / "courses" / file)
    save_course(course, tmp_path / "top.yaml")
    again = load_course(tmp_path / "top.yaml")
    assert (again.manifest, again.files) == (course.manifest, course.files)


def test_objects_give_the_same_course_as_text():
    concepts = [ConceptSpec(id="a"), ConceptSpec(id="b", prerequisites=["a"], bkt=BktSpec(pT=0.3))]
    built = build_course(CourseFile(course=CourseHeader(id="c"), concepts=concepts))
    text = "course: {id: c}\nconcepts: [{id: a}, {id: b, prerequisites: [a], bkt: {pT: 0.3}}]"
    assert built.to_dict() == parse_course(text).to_dict()


def test_an_academy_is_built_from_its_parts_and_saved(tmp_path):
    manifest, maths, physics = map(yaml.safe_load, ACADEMY.values())
    save_course(build_course(manifest, physics, maths), tmp_path / "new/academy.yaml")
    saved = load_course(tmp_path / "new/academy.yaml")
    assert saved.to_dict() == load_course(write(tmp_path, ACADEMY)).to_dict()
    with pytest.raises(CourseError, match="No course 'physics' was given"):
        build_course(manifest, maths)
    with pytest.raises(InputError, match="No manifest lists"):
        build_course(maths, physics)
    with pytest.raises(InputError, match="save_course"):
        dump_course(saved)


def test_saving_stays_in_the_manifests_folder_and_writes_nothing_otherwise(tmp_path):
    manifest = {"academy": {"id": "a"}, "courses": [{"id": "c", "file": "../c.yaml"}]}
    with pytest.raises(InputError, match="within the manifest's folder"):
        save_course(build_course(manifest, {"course": {"id": "c"}}), tmp_path / "in/academy.yaml")
    assert not list(tmp_path.iterdir())


def test_faults_in_objects_name_their_path_and_leave_the_input_alone():
    data = {"course": {"id": "c"}, "concepts": [{"id": "a", "difficulty": 11, "tgs": []}]}
    before = repr(data)
    with pytest.raises(CourseError) as raised:
        build_course(data)
    assert {found.location for found in raised.value.findings} == {
        "<course c>:concepts.0.difficulty",
        "<course c>:concepts.0.tgs",
    }
    assert repr(data) == before


@pytest.mark.parametrize("fields", [{"difficulty": 11}, {"nmae": "A"}, {"x-a": float("inf")}])
def test_a_bad_field_is_a_graspkit_error(fields):
    with pytest.raises(InputError, match=f"ConceptSpec. {next(iter(fields))}"):
        ConceptSpec(id="a", **fields)
