import pytest

import graspkit as gk
from tests.importing.bank_files import category, choice, compare, item, labels, qti, quiz, rule
from tests.importing.sources import TREE, library, package, write

RED = choice("Red?", "rose", "sky", "sun", name="Question 1")
HOT = choice("Hot?", "fire", "ice", "dew", name="Question 2")
WET = choice("Wet?", "sea", "sand", name="Water")


def ids(course):
    return {problem.steps[0].question: problem.id for problem in course.problems.values()}


def test_questions_keep_their_ids_when_added_moved_renumbered_or_reworded(file, imported):
    before = ids(imported(file(quiz(category("Things"), RED, HOT, WET)))[0])
    edited = quiz(
        category("Things"),
        choice("Cold?", "ice", "tea", name="Question 1"),
        choice("Which is wet?", "the sea", "sand", name="Water"),
        choice("Which is hot?", "fire", "dew", "ice", name="Question 3"),
        choice("Red?", "rose", "sky", "sun", name="Question 2"),
    )
    after = ids(imported(file(edited))[0])
    assert after.pop("Cold?") not in before.values()
    assert after == {
        "Which is wet?": before["Wet?"],
        "Which is hot?": before["Hot?"],
        "Red?": before["Red?"],
    }
    assert ids(imported(file(edited))[0]).items() > after.items()


def test_ids_do_not_depend_on_order_even_with_no_earlier_file(file):
    first, second = (
        ids(gk.import_course(file(f"question,answer\n{rows}", "bank.csv")).course)
        for rows in ("Red?,rose\nHot?,fire", "New?,yes\nHot?,fire\nRed?,rose")
    )
    assert first.items() < second.items()


def test_progress_survives_a_new_file_name_and_a_renamed_category(file, imported, tmp_path):
    store = f"sqlite:///{tmp_path / 'tutor.db'}"
    with gk.Tutor(imported(file(quiz(category("Things"), RED, HOT)))[0], store=store) as tutor:
        tutor.record("ada", task=tutor.next("ada").id, correct=True, assistance="none")
        known = tutor.progress("ada").concepts["things"].p_learned
    course, _ = imported(file(quiz(category("Objects"), RED, HOT, WET), "bank (2).xml"))
    assert course.concepts["things"].name == "Objects"
    with gk.Tutor(course, store=store) as tutor:
        assert tutor.progress("ada").concepts["things"].p_learned == known > 0.1


def test_ids_that_the_author_wrote_are_never_changed(file, imported):
    imported(file("id,question,answer\na,Red?,rose\nb,Hot?,fire", "bank.csv"))
    course, _ = imported(file("id,question,answer\nb,Red?,rose\nc,Hot?,fire", "bank.csv"))
    assert ids(course) == {"Red?": "b", "Hot?": "c"}


def test_a_case_package_keeps_its_ids_with_a_new_title_and_a_shared_code(tmp_path, imported):
    imported(write(tmp_path, {"a.json": package(*TREE)}) / "a.json")
    data = package(*TREE, "more precedes times", items="more unit topic add carry times")
    data["CFDocument"]["title"] = "Arithmetic"
    data["CFItems"][0]["humanCodingScheme"] = "add"
    data["CFItems"][2]["humanCodingScheme"] = "topic-1"
    course, _ = imported(write(tmp_path, {"a.json": data}) / "a.json")
    assert (course.id, course.name) == ("sums-products", "Arithmetic")
    assert set(course.graph.edges) == {("add", "carry"), ("carry", "times"), ("id-more", "times")}
    assert course.sections["topic"].concepts == ("add", "carry")


def test_a_concept_that_is_gone_is_named(file, imported):
    imported(file(quiz(category("A"), RED, category("B"), HOT)))
    notes = imported(file(quiz(category("A"), RED)))[1]
    assert notes == {"Concepts of the earlier import that are gone": ("b",)}


def test_a_file_for_each_section(file, imported, tmp_path):
    def parts():
        return sorted(path.name for path in (tmp_path / "out" / "course").iterdir())

    source = file(quiz(category("X/A"), RED, category("Y/B"), HOT, category("C"), WET))
    whole, split = gk.import_course(source).course, imported(source, split=True)[0]
    assert parts() == ["c.yaml", "x.yaml", "y.yaml"]
    assert (dict(split.problems), dict(split.concepts)) == (
        dict(whole.problems),
        dict(whole.concepts),
    )
    imported(file(quiz(category("X/A"), RED, category("C"), WET)), split=True)
    assert parts() == ["c.yaml", "x.yaml"]
    with (tmp_path / "out" / "course" / "x.yaml").open("a") as part:
        part.write("# checked\n")
    with pytest.raises(gk.InputError, match=r"x\.yaml exists"):
        imported(source)


def test_questions_keep_their_ids_where_a_tool_numbers_them_afresh(file, imported):
    def export(*texts):
        key = labels("yes", "no"), rule(compare(0))
        items = (item("multiple_choice", t, *key, ident=f"n{n}") for n, t in enumerate(texts))
        return ids(imported(file(qti(*items)))[0])

    assert export("Red?", "Hot?") == {"Red?": "n0", "Hot?": "n1"}
    assert export("New?", "Red?", "Hot?") == {"New?": "n0-2", "Red?": "n0", "Hot?": "n1"}


def test_problems_of_several_steps_are_split_by_their_first_concept(tmp_path, imported):
    source = write(tmp_path / "source", library())
    whole, split = gk.import_course(source).course, imported(source, split=True)[0]
    assert dict(split.problems) == dict(whole.problems)
    assert "problems:" not in (tmp_path / "out" / "course.yaml").read_text("utf-8")
