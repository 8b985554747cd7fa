import pytest

from graspkit.cli import main
from graspkit.validation import validate


@pytest.fixture
def project(tmp_path, monkeypatch):
    """An empty repository, as the working folder."""
    (tmp_path / ".git").mkdir()
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def check(project):
    """The findings in a course's text."""

    def findings(text):
        (project / "course.yaml").write_text(text, encoding="utf-8")
        return validate("course.yaml").findings

    return findings


@pytest.fixture
def command(project, capsys):
    """The exit status and standard output of a command."""

    def run(*words):
        return main([str(word) for word in words]), capsys.readouterr().out

    return run
