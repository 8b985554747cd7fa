import attrs
import pytest

import graspkit as gk
from graspkit.analysis import bkt_blocks, fit
from tests.fitting.learners import bkt_log

NAMES = ["a", "b", "no", "1.10", 'say "x": #1', "é😀"]


@pytest.fixture(scope="module")
def model():
    log = bkt_log(dict.fromkeys(NAMES, (0.3, 0.2, 0.1, 0.2)), 20, 5)
    return fit(log, fixed={"forget": 0.00001})


def written(model, tmp_path, text):
    path = tmp_path / "course.yaml"
    path.write_bytes(text.encode())
    result = bkt_blocks(model, path)
    assert path.read_bytes() == text.encode()
    return result


def test_the_blocks_load_as_a_course_with_the_models_parameters(model):
    course = gk.parse_course("course: {id: c}\n" + bkt_blocks(model))
    assert {name: one.policy.bkt for name, one in course.concepts.items()} == {
        name: model.parameters(name) for name in NAMES
    }


@pytest.mark.parametrize(
    "concepts",
    [
        "\n  - id: a  # kept\n    name: Å😀\n  - id: b",
        "\r\n- name: First  # kept\r\n  id: a\r\n- id: b\r\n",
        " [{id: a}, {bkt: {pS: 0.3}, id: b}]  # kept",
        "\n  - id: a\n    bkt:\n      pL0: 0.5\n      pS: 0.2\n    # kept\n  - id: b\n",
        "\n  - id: a\n    bkt: &easy {pL0: 0.5}\n  - id: b\n    bkt: *easy  # kept\n",
        "\n  - id: a\n    bkt:\n    name: A  # kept\n  - id: b\n",
    ],
)
def test_blocks_go_into_a_course_file_however_it_is_laid_out(model, tmp_path, concepts):
    text = written(model, tmp_path, "course: {id: c}\nconcepts:" + concepts)
    assert "# kept" in text
    course = gk.parse_course(text)
    assert [course.concepts[name].policy.bkt for name in "ab"] == list(map(model.parameters, "ab"))
    assert written(model, tmp_path, text) == text


def test_a_renamed_concept_gets_its_block_and_an_unfitted_one_keeps_its_own(model, tmp_path):
    text = "course: {id: c}\nconcepts:\n- {id: new, renamedFrom: [a]}\n- {id: z, bkt: {pT: 0.4}}\n"
    course = gk.parse_course(written(model, tmp_path, text))
    assert course.concepts["new"].own_bkt == attrs.asdict(model.parameters("a"))
    assert course.concepts["z"].own_bkt == {"learn": 0.4}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("course: {id: c}\nconcepts: [{id: z}]", "none of the concepts"),
        ("academy: {id: c}\ncourses: []", "each of its course files"),
        ("course: {id: c}\nconcepts: [a]", "not a course"),
        ("course: {id: c", "not valid YAML"),
        ("course: {id: c}\nconcepts: [{id: a, bkt: &x {pT: 0.4}}, {id: z, bkt: *x}]", "anchors"),
    ],
)
def test_a_file_that_cannot_take_the_blocks_is_refused(model, tmp_path, text, message):
    with pytest.raises(gk.GraspkitError, match=message):
        written(model, tmp_path, text)
