import pytest

import graspkit as gk


@pytest.fixture
def imported(tmp_path):
    """Imports a source, and gives the course as it loads from the file, and the notes."""

    def run(source, **options):
        output = tmp_path / "out" / "course.yaml"
        output.parent.mkdir(exist_ok=True)
        result = gk.import_course(source, output, **options)
        assert gk.validate(output).errors == ()
        course = gk.load_course(output)
        assert course.to_dict() == result.course.to_dict()
        return course, {note.what: note.names for note in result.notes}

    return run


@pytest.fixture
def file(tmp_path):
    """Saves a source's text, and gives its path."""

    def save(text, name="bank.xml"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return save


@pytest.fixture
def only_problem(imported):
    """Imports a source with one question, and gives its problem and the notes."""

    def run(source, **options):
        course, notes = imported(source, **options)
        [problem] = course.problems.values()
        return problem, notes

    return run
