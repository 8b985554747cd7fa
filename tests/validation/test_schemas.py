import json

import pytest
import yaml
from jsonschema import Draft202012Validator

import graspkit as gk
from graspkit.course import CourseError, load_course
from graspkit.validation import json_schema, write_schemas
from tests.course.samples import ACADEMY, WHOLE, write
from tests.support import DATA, ROOT, needs_data
from tests.validation.mutations import ODD_VALUES, REMOVED, every_path, with_value

KINDS = ["course", "academy", "event"]
SHAPE_RULES = {"unknown-key", "missing-key", "invalid-value", "format-version"}


def shipped(kind):
    return json.loads((ROOT / f"schemas/{kind}.schema.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("kind", KINDS)
def test_the_shipped_schemas_have_not_drifted(tmp_path, kind):
    write_schemas(tmp_path)
    written = json.loads((tmp_path / f"{kind}.schema.json").read_text(encoding="utf-8"))
    assert shipped(kind) == written, "run graspkit.validation.write_schemas('schemas')"
    Draft202012Validator.check_schema(written)


@pytest.mark.parametrize("kind", ["course", "academy"])
def test_every_key_is_described(kind):
    schema = json_schema(kind)
    for model in (schema, *schema["$defs"].values()):
        for key, field in model.get("properties", {}).items():
            assert field.get("description"), key


def has_right_shape(path):
    try:
        load_course(path)
    except CourseError as error:
        # The schema does not say that one number is above another, or which types take a list.
        return not any(
            f.rule in SHAPE_RULES and "is above" not in f.message and "not take" not in f.message
            for f in error.findings
        )
    return True


@pytest.mark.slow
@pytest.mark.parametrize(
    ("kind", "text"), [("course", WHOLE), ("academy", ACADEMY["academy.yaml"])]
)
def test_schema_and_loader_agree_on_every_small_change(tmp_path, kind, text):
    top, data = write(tmp_path, ACADEMY), yaml.safe_load(text)
    validator = Draft202012Validator(shipped(kind))
    disagreements = []
    for number, path in enumerate(every_path(data)):
        changes = [(path, value) for value in (REMOVED, *ODD_VALUES[number % 2 :: 2])]
        if isinstance(path[-1], str):
            changes += [((*path[:-1], key), "error") for key in ("odd", "x-odd")]
        for where, value in changes:
            changed = with_value(data, where, value)
            top.write_text(json.dumps(changed, ensure_ascii=False), encoding="utf-8")
            if validator.is_valid(changed) != has_right_shape(top):
                disagreements.append((where, value))
    assert disagreements == []


@pytest.mark.slow
@needs_data
def test_real_files_fit_the_schemas():
    paths = list((DATA / "courses").rglob("*.yaml"))
    assert paths
    for path in paths:
        data = yaml.load(path.read_bytes(), yaml.CSafeLoader)
        Draft202012Validator(shipped("academy" if "academy" in data else "course")).validate(data)


def test_recorded_events_fit_the_schema():
    tutor = gk.Tutor(gk.parse_course(WHOLE))
    tutor.record("ada", task=tutor.next("ada").id, correct=True, assistance="hint", event_id="e")
    tutor.void("ada", "e")
    answer, void = (json.loads(event.to_json()) for event in tutor.events("ada"))
    validator = Draft202012Validator(shipped("event"))
    assert validator.is_valid(answer) and validator.is_valid(void)
    assert not validator.is_valid(answer | {"assistance": "some"})
