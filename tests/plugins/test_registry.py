import copy
import json
import sys
from random import Random

import pytest

import graspkit as gk
from graspkit.cli import main
from graspkit.plugins import Group, build, installed
from tests.simulation.pools import course_of

COURSE = course_of({"first": "a", "second": "a", "third": "a"})
GOOD = '''
print("importing")
class Plugin:
    """Serves the nth candidate."""
    options_schema = {
        "type": "object",
        "properties": {"n": {"type": "integer", "maximum": 2}},
        "additionalProperties": False,
    }
    def __init__(self, n=0):
        self.n = n
    def select(self, learner, candidates, rng):
        return candidates[min(self.n, len(candidates) - 1)]
'''


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Puts a package with one plugin on the path, as pip would."""
    packages = []

    def install(package, name, source, group="selectors"):
        folder = tmp_path / package
        info = folder / f"{package}-1.0.dist-info"
        info.mkdir(parents=True)
        (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {package}\nVersion: 1.0\n")
        (info / "entry_points.txt").write_text(f"[graspkit.{group}]\n{name} = {package}:Plugin\n")
        (folder / f"{package}.py").write_text(source)
        monkeypatch.syspath_prepend(folder)
        packages.append(package)

    yield install
    for package in packages:
        sys.modules.pop(package, None)


def test_a_plugin_is_built_with_its_options(install):
    install("acme", "nth", GOOD)
    tutor = gk.Tutor(COURSE, selector={"name": "nth", "options": {"n": 2}})
    assert tutor.next("ada").problem.id == "third"


@pytest.mark.slow
def test_the_listing_has_package_and_options_and_is_clean_json(install, capsys):
    install("acme", "nth", GOOD)
    assert main(["plugins", "acme", "--format", "json"]) == 0
    (listed,) = json.loads(capsys.readouterr().out)["plugins"]
    assert (listed["name"], listed["package"], listed["error"]) == ("nth", "acme", None)
    assert listed["options"]["properties"]["n"]["maximum"] == 2
    assert main(["plugins", "nth", "--check"]) == 0
    assert capsys.readouterr().out.splitlines()[1:] == [
        "  nth (acme, passes)  Serves the nth candidate.",
        "      n: integer, maximum 2.",
    ]
    assert main(["plugins", "nht"]) == 2


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("sometimes", {"probability": 2}, "probability: 2 is greater than the maximum"),
        ("sometimes", {"probability": "1"}, "not of type 'number'"),
        ("sometimes", {"probability": float("nan")}, "not JSON values"),
        ("sometimes", {"chance": 1}, "'chance' was unexpected.*It takes: threshold, probability"),
        ("off", {"threshold": 1}, "takes no options"),
        ("os:system", {}, "No Fast-Forward strategy is named"),
    ],
)
def test_bad_options_and_names_are_refused(name, options, message):
    with pytest.raises(gk.PluginError, match=message):
        build(Group.FAST_FORWARD, name, options)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("import not_installed", "of faulty failed to import"),
        ("def broken(:", "failed to import"),
        ("raise SystemExit(3)", "failed to import"),
        ("Other = 1", "failed to import"),
        ("Plugin = 1", "could not be built"),
        ("class Plugin: pass", r"no select\(\) method"),
        ("class Plugin: options_schema = 5", "bad options_schema"),
        ("class Plugin: options_schema = {'default': object()}", "bad options_schema"),
        ("class Plugin: options_schema = {'required': 5}", "bad options_schema"),
        ("class Plugin: options_schema = {'$ref': '#/missing'}", "bad options_schema"),
        ("class Plugin: options_schema = {'required': ['n']}", "'n' is a required property"),
        ("class Plugin:\n def select(self, *_): return 1 / 0", "ZeroDivisionError"),
        ("class Plugin:\n def select(self, *_): return 'first'", "not eligible"),
    ],
)
def test_a_faulty_plugin_is_named_and_harms_no_other(install, capsys, source, message):
    install("acme", "nth", GOOD)
    install("faulty", "shaky", source)
    with pytest.raises(gk.PluginError, match=f"'shaky'.*{message}"):
        gk.Tutor(COURSE, selector="shaky").next("ada")
    assert gk.Tutor(COURSE, selector="nth").next("ada").problem.id == "first"
    assert main(["plugins"]) == 0
    assert "nth (acme)" in capsys.readouterr().out
    assert main(["plugins", "--check", "shaky"]) == 1


@pytest.mark.parametrize(
    ("group", "policy", "body"),
    [
        ("selectors", "selector: odd", "pool = 5; select = min"),
        ("evidence_rules", "evidence: odd", "weigh = lambda *_: 2"),
        (
            "memory_models",
            "review: {model: odd}",
            "update = lambda *_: []; retention = lambda *_: 1",
        ),
        (
            "memory_models",
            "review: {model: odd}",
            "update = lambda *_: (); retention = lambda *_: float('nan')",
        ),
    ],
)
def test_a_plugin_that_could_not_work_is_named_when_the_tutor_is_built(
    install, group, policy, body
):
    install("odd_package", "odd", f"class Plugin: {body}", group)
    course = gk.parse_course(f"course: {{id: c}}\npolicy: {{{policy}}}\nconcepts: [{{id: a}}]")
    with pytest.raises(gk.PluginError, match="'odd'"):
        gk.Tutor(course)


def test_a_clash_names_both_packages(install):
    install("acme", "nth", GOOD)
    install("rival", "nth", GOOD)
    with pytest.raises(gk.PluginError, match="'nth' is registered by acme and rival"):
        gk.Tutor(COURSE, selector="nth")
    assert {plugin.name for plugin in installed() if plugin.error} == {"nth"}


def test_a_selector_cannot_open_a_gate():
    class Jumper:
        def select(self, learner, candidates, rng):
            return candidates.at(1)

    course = course_of({"open": "a", "shut": "b"}, prerequisites={"b": "a"})
    with pytest.raises(gk.PluginError, match=r"'Jumper'.*not eligible"):
        gk.Tutor(course, selector=Jumper()).next("ada")


def test_a_missing_extra_fails_a_check_only_of_the_plugin_that_was_named(install, capsys):
    source = "from graspkit.errors import needs_extra\nwith needs_extra('fsrs', 'It'): import nope"
    install("acme", "nth", source)
    assert main(["plugins", "--check", "acme"]) == 0
    assert "graspkit[fsrs]" in capsys.readouterr().out
    assert main(["plugins", "--check", "nth"]) == 1


def test_a_selector_can_copy_its_generator_and_restore_it():
    draws = []

    class Rehearser:
        def select(self, learner, candidates, rng):
            if draws:
                rng.setstate(Random(7).getstate())
            draws.extend([copy.deepcopy(rng).random(), rng.random()])
            return candidates[0]

    tutor = gk.Tutor(COURSE, selector=Rehearser())
    tutor.next("ada")
    tutor.next("bob")
    assert draws == [draws[0], draws[0], Random(7).random(), Random(7).random()]
