"""Returned values: their exports, their JSON Schemas, and their use in FastAPI and pydantic."""

import ast
import inspect
import json
import subprocess
import sys
from collections.abc import Iterable
from enum import Enum
from pathlib import Path
from typing import Literal, get_args, get_origin, get_type_hints

import attrs
import pytest
from fastapi import FastAPI
from fastapi.encoders import jsonable_encoder
from fastapi.testclient import TestClient
from jsonschema import Draft202012Validator
from pydantic import BaseModel, TypeAdapter, ValidationError

import graspkit as gk
from tests.support import EXAMPLES, ROOT, START

CIRCUITS = EXAMPLES / "courses" / "circuits.yaml"
MODES = ("validation", "serialization")
# These hold whatever JSON an author, a plugin or a caller put there.
FREE_FORM = {"content", "instruction_content", "worked_example_content", "extra", "meta", "options"}


def returned_types():
    """Every class of graspkit's that a public call returns, or that is a field of one."""
    methods = inspect.getmembers(gk.Tutor, inspect.isfunction)
    calls = [gk.present, gk.grade, gk.validate, *(f for name, f in methods if name[0] != "_")]
    waiting = [inspect.signature(call).return_annotation for call in calls]
    found = set()
    while waiting:
        annotation = waiting.pop()
        if isinstance(annotation, str):
            annotation = eval(annotation, {name: getattr(gk, name) for name in gk.__all__})
        if get_origin(annotation) is not Literal:
            waiting.extend(get_args(annotation))
        is_ours = isinstance(annotation, type) and annotation.__module__.startswith("graspkit")
        if is_ours and annotation not in found:
            found.add(annotation)
            if attrs.has(annotation):
                hints = get_type_hints(annotation)
                waiting.extend(hints[field.name] for field in attrs.fields(annotation))
    return sorted(found, key=lambda each: each.__name__)


RETURNED = returned_types()


def parts(schema, path=()):
    """A schema and all the schemas in it, each with the names that lead to it."""
    yield path, schema
    for keyword in ("$defs", "properties"):
        for name, inner in schema.get(keyword, {}).items():
            yield from parts(inner, (*path, name))
    for keyword in ("anyOf", "oneOf", "prefixItems"):
        for inner in schema.get(keyword, ()):
            yield from parts(inner, path)
    for keyword in ("items", "additionalProperties"):
        if inner := schema.get(keyword):
            yield from parts({} if inner is True else inner, path)
        elif inner == {}:
            yield path, inner


def assert_fits(value, declared=None):
    """The JSON of a value must fit its schema, and have no key that the schema leaves out."""
    schema = TypeAdapter(declared or type(value)).json_schema(mode="serialization")
    for _, part in list(parts(schema)):
        if "properties" in part:
            part["additionalProperties"] = False
    Draft202012Validator.check_schema(schema)
    Draft202012Validator(schema).validate(json.loads(value.to_json()))
    assert TypeAdapter(declared or type(value)).validate_python(value.to_dict()) == value.to_dict()


def component(cls, name=None):
    return TypeAdapter(list[cls]).json_schema()["$defs"][name or cls.__name__]


@pytest.fixture
def tutor():
    return gk.Tutor(gk.load_course(CIRCUITS), clock=lambda: START)


def answer_next(tutor, learner="ada"):
    task = tutor.next(learner)
    return tutor.record(learner, task=task.id, correct=True, assistance="none", meta={"tab": 1})


def test_the_walk_reaches_types_that_are_only_fields():
    assert {gk.Task, gk.ConceptRow, gk.Step, gk.Validity, gk.Severity} <= set(RETURNED)


@pytest.mark.parametrize("cls", RETURNED, ids=lambda cls: cls.__name__)
def test_a_returned_type_is_exported_and_typed(cls):
    assert getattr(gk, cls.__name__, None) is cls, "export it from graspkit/__init__.py"
    schema, other_mode = (TypeAdapter(cls).json_schema(mode=mode) for mode in MODES)
    assert schema == other_mode
    untyped = [
        path
        for path, part in parts(schema)
        if not part.keys() & {"type", "$ref", "anyOf", "oneOf"} and not FREE_FORM & set(path)
    ]
    assert untyped == []


def test_type_checkers_see_the_names_that_are_exported():
    tree = ast.parse(Path(gk.__file__).read_text(encoding="utf-8"))
    block = next(node for node in tree.body if isinstance(node, ast.If))
    homes = {alias.name: line.module for line in block.body for alias in line.names}
    assert set(gk.__all__) <= set(homes) <= set(dir(gk))
    for name in gk.__all__:
        assert getattr(gk, name) is getattr(__import__(homes[name], fromlist=[name]), name)


def test_a_value_class_is_imported_without_pydantic():
    program = "import sys, graspkit as gk; gk.Problem; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True, cwd=ROOT).split()
    assert not {"pydantic", "pydantic_core"} & set(loaded)


@pytest.mark.slow
def test_real_values_fit_their_schemas(tutor, tmp_path):
    task = tutor.next("ada")
    values = [task, task.problem, gk.present(task.problem, seed=1), tutor.course]
    values += [tutor.plan("ada", minutes=20), tutor.path("ada", "voltage")]
    while (task := tutor.next("ada")).kind != "done":
        values += [task, answer_next(tutor)]
    tutor.set_mastery("bo", "voltage", by="teacher")
    tutor.reset("bo", "voltage", by="teacher", reason="a new term")
    tutor.void("bo", answer_next(tutor, "bo").event_id)
    tutor.start_diagnostic("cy")
    tutor.skip("cy", task=tutor.next("cy").id)
    (tmp_path / "broken.yaml").write_text("course: {id: c}\nconcepts: [{id: 5, oops: 1}]\n")
    values += [
        task,
        tutor.progress("ada"),
        tutor.explain("ada", "voltage"),
        tutor.explain("bo", "voltage"),
        tutor.class_view(["ada", "bo"]),
        tutor.transitions(),
        tutor.record_many([{"learner": "bo"}], partial=True),
        gk.validate(tmp_path / "broken.yaml"),
    ]
    for value in values:
        assert_fits(value)
    events = [event for learner in tutor.learners() for event in tutor.events(learner)]
    by_type = {event.type: event for event in events}
    assert {"answer", "exam_start", "exam_result", "reset", "void", "task_skip"} <= set(by_type)
    for event in by_type.values():
        assert_fits(event, gk.Event)
        assert_fits(event)


@pytest.mark.parametrize("expected", [True, "4", ("a", "b"), {"left": "right"}])
def test_each_form_of_a_key_fits_the_schema_of_a_grade(expected):
    assert_fits(gk.Grade(correct=False, expected=expected, explanation=None))


def test_a_value_may_contain_its_own_kind():
    inner = gk.Validity("final", None, 30, 0.5, (0.2, 0.7), internal=False)
    assert_fits(attrs.evolve(inner, concepts={"a": inner}))
    concepts = component(gk.Validity)["properties"]["concepts"]
    assert concepts["additionalProperties"] == {"$ref": "#/$defs/Validity"}


def test_a_log_fits_its_schema(tutor):
    pytest.importorskip("polars")
    answer_next(tutor)
    assert_fits(gk.analysis.read_log(tutor.events("ada")))


def test_a_model_fits_its_schema():
    assert_fits(gk.load_model(ROOT / "tests" / "fitting" / "model-version-2.json"))


def test_the_schema_of_a_task_has_an_id_for_its_problem_and_no_key():
    schema = TypeAdapter(gk.Task).json_schema()
    assert schema["properties"]["problem"]["anyOf"] == [{"type": "string"}, {"type": "null"}]
    assert not {"Problem", "Step"} & set(schema["$defs"])
    assert {"format": "date-time", "type": "string"} in schema["properties"]["expires_at"]["anyOf"]
    assert set(schema["required"]) == set(schema["properties"])


def test_the_schema_of_an_event_has_every_type_and_no_nulls():
    assert set(component(gk.Event)["discriminator"]["mapping"]) == set(gk.EventType)
    detail = component(gk.Event, "ResetEvent")["properties"]["detail"]
    assert (detail["required"], detail["properties"]["reason"]["type"]) == (["by"], "string")


def test_a_mapping_keyed_by_an_enum_lists_its_keys():
    states = component(gk.Progress)["properties"]["states"]
    assert set(states["properties"]) == set(gk.MasteryState)


def test_a_new_subclass_is_typed_and_described_with_no_more_work():
    class Mood(Enum):
        GLAD = "glad"

    @attrs.frozen(kw_only=True)
    class Cheer(gk.RecordResult):
        """A result with a mood.

        Attributes:
            mood: How the learner
                feels.
        """

        mood: Mood
        grade: "gk.Grade | None" = None

    assert_fits(Cheer(event_id="e", mood=Mood.GLAD, grade=gk.Grade(True, "4", None)))
    schema = component(Cheer)
    fields = schema["properties"]
    assert schema["description"] == "A result with a mood."
    assert fields["mood"] == {"$ref": "#/$defs/Mood", "description": "How the learner feels."}
    assert {"$ref": "#/$defs/Grade"} in fields["grade"]["anyOf"]
    assert fields["duplicate"] == component(gk.RecordResult)["properties"]["duplicate"]


def test_fastapi_names_each_type_once_and_sends_what_to_dict_gives(tutor):
    class Page(BaseModel):
        task: gk.Task
        kind: gk.TaskKind
        progress: gk.Progress | None = None

    app, task = FastAPI(), tutor.next("bo")
    answer_next(tutor)

    @app.get("/value")
    def value() -> gk.Task:
        return task

    @app.get("/dict", response_model=gk.Task)
    def as_dict():
        return task.to_dict()

    @app.get("/events")
    def events() -> list[gk.Event]:
        return tutor.events("ada")

    @app.post("/page")
    def echo(page: Page) -> Page:
        return page

    client = TestClient(app)
    assert client.get("/value").json() == client.get("/dict").json() == task.to_dict()
    assert client.get("/events").json() == [event.to_dict() for event in tutor.events("ada")]
    page = Page(task=task, kind=task.kind, progress=tutor.progress("ada"))
    sent = page.model_dump(mode="json")
    assert page.task is task
    assert client.post("/page", json=sent).json() == sent
    refused = client.post("/page", json={**sent, "task": {**sent["task"], "step": "1"}})
    assert [fault["loc"] for fault in refused.json()["detail"]] == [["body", "task", "step"]]

    openapi = client.get("/openapi.json").json()
    reply = openapi["paths"]["/value"]["get"]["responses"]["200"]["content"]["application/json"]
    assert reply["schema"]["$ref"] == "#/components/schemas/Task"
    names = {name for name in openapi["components"]["schemas"] if "Task" in name}
    assert {"Task", "TaskKind"} <= names
    assert all(name.isalpha() for name in names)


def test_a_vendors_model_may_have_the_name_of_a_value():
    class Task(BaseModel):
        title: str

    schemas = TypeAdapter(tuple[Task, gk.Task]).json_schema()["$defs"].values()
    tasks = [schema["required"] for schema in schemas if schema["title"] == "Task"]
    assert sorted(required[0] for required in tasks) == ["id", "title"]


def test_a_problem_with_its_key_is_refused_where_a_view_is_declared(tutor):
    problem, view = tutor.next("ada").problem, TypeAdapter(gk.ProblemView)
    with pytest.raises(ValidationError, match=r"Expected ProblemView .* not Problem"):
        view.validate_python(problem)
    with pytest.raises(ValidationError, match="step_count"):
        view.validate_python(problem.to_dict())


def test_a_value_is_no_collection_but_turns_into_a_dict(tutor):
    answer_next(tutor)
    for value in (tutor.transitions(), tutor.next("ada"), *tutor.events("ada")):
        name = type(value).__name__
        with pytest.raises(TypeError, match=f"{name}.* not iterable"):
            list(value)
        with pytest.raises(TypeError, match=f"{name} is not a collection"):
            "id" in value  # noqa: B015
        with pytest.raises(TypeError, match=f"{name} is not a sequence"):
            value[0]
        assert not isinstance(value, Iterable)
        assert dict(value) == {**value} == jsonable_encoder(value) == value.to_dict()
