"""The server by itself: its schema, and the files that it gives out."""

import pytest

from tests.app.algebra import grey_picture
from tests.app.servers import serving

httpx = pytest.importorskip("httpx")

COURSE = """
course: {id: files, name: Files}
concepts:
  - id: a
    knowledgePoints:
      - id: point
        instruction: lessons/first.md
        workedExample: ../outside.md
        instructionContent:
          - {type: image, url: shape.png, alt: A shape}
          - {type: callout, title: Note, body: <script>alert(1)</script>}
        problems:
          - {id: q, type: fill_blank, question: Is a <b> c?, correct: secret-key}
"""


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    outside = tmp_path_factory.mktemp("files")
    folder = outside / "course"
    (folder / "lessons").mkdir(parents=True)
    (folder / "course.yaml").write_text(COURSE)
    (folder / "lessons" / "first.md").write_text("Read *this*.")
    (outside / "outside.md").write_text("Private notes")
    for picture in (folder / "shape.png", outside / "outside.png"):
        picture.write_bytes(grey_picture(2, 2))
    (folder / "keys.png").symlink_to(folder / "course.yaml")
    with (
        serving(folder / "course.yaml", outside) as site,
        httpx.Client(base_url=site.workers[0], timeout=60, trust_env=False) as opened,
    ):
        yield opened


def test_a_view_is_safe_html_with_its_lesson_file_and_no_key(client):
    task = client.get("/api/next", params={"learner": "ada"})
    shown = client.get("/api/show", params={"learner": "ada", "task": task.json()["id"]})
    assert "secret-key" not in task.text + shown.text
    assert "&lt;b&gt;" in shown.json()["question"]["question"]
    (part,) = shown.json()["lesson"]["parts"]
    assert "<em>this</em>" in part["instruction"]
    assert "missing from the course" in part["worked_example"]
    image, callout = part["instruction_content"]
    assert client.get(image["url"]).content == grey_picture(2, 2)
    assert "&lt;script&gt;" in callout["body"]


@pytest.mark.parametrize(
    "name", ["course.yaml", "keys.png", "lessons/first.md", "../outside.png", "none.png", "\0.png"]
)
def test_only_the_pictures_in_the_course_folder_are_served(client, name):
    assert client.get("/api/picture", params={"name": name}).status_code == 404


def test_a_task_of_another_learner_is_refused(client):
    task = client.get("/api/next", params={"learner": "ada"}).json()["id"]
    sent = {"task": task, "answer": "x"}
    assert client.post("/api/submit", params={"learner": "bo"}, json=sent).status_code == 400


def test_every_reply_has_a_schema_with_fields(client):
    described = client.get("/openapi.json").json()
    del described["paths"]["/api/picture"]
    assert "/api/submit" in described["paths"]
    for path, methods in described["paths"].items():
        (operation,) = methods.values()
        schema = operation["responses"]["200"]["content"]["application/json"]["schema"]
        name = schema.get("items", schema)["$ref"].rpartition("/")[2]
        assert described["components"]["schemas"][name]["properties"], path
