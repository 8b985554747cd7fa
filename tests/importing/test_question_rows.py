import pytest

import graspkit as gk
from tests.importing.bank_files import LEFT_OUT, PNG, is_right


@pytest.fixture
def sheet(file):
    return lambda text: file(text, "bank.csv")


def keys_of(course):
    return [step.options[int(step.correct)] for p in course.problems.values() for step in p.steps]


@pytest.mark.slow
@pytest.mark.parametrize(
    "text",
    [
        "Topic,Question,A,B,C,Answer\nt,Red?,rose,sky,sun,a\nt,Hot?,ice,snow,fire,C)",
        "Topic,Question,C,B,A,Answer\nt,Red?,sun,sky,rose,A\nt,Hot?,fire,,ice,Option C",
        "skill,stem,a,b,c,correct\nt,Red?,rose,sky,sun,0\nt,Hot?,ice,snow,fire,2",
        "skill,stem,a,b,c,correct\nt,Red?,rose,sky,sun,1\nt,Hot?,ice,snow,fire,3",
        "skill,stem,a,b,c,correct,correct_letter\nt,Red?,x,rose,y,1,B\nt,Hot?,x,fire,y,1,B",
        "skill,stem,Option 1,Option 2,Option 3,key\nt,Red?,rose,x,y,1\nt,Hot?,x,fire,y,2",
        "skill,stem,Choice A,Choice B,Correct answer\nt,Red?,rose,sky,Rose\nt,Hot?,ice,fire,B",
        "skill;question;options;answer\nt;Red?;sky|rose;rose\nt;Hot?;fire|ice;fire",
        "skill,question,answer,Distractor 1,Distractor 2\nt,Red?,rose,sky,\nt,Hot?,fire,ice,dew",
    ],
)
def test_the_ways_that_banks_name_the_right_option(sheet, imported, text):
    course, notes = imported(sheet(text))
    assert (keys_of(course), list(course.concepts), notes) == (["rose", "fire"], ["t"], {})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("question,a,b,c,correct\n?,x,y,z,1\n!,x,y,z,2", "numbers from 1 or numbers from 0"),
        ("question,a,b,correct\n?,2,1,2", "texts or numbers from 1"),
        ("id,question,a,b\n1,?,x,y", "no column for correct"),
        ("id,Pregunta,a,b,correct\n1,?,x,y,a", "--column question=NAME"),
        ("question,Uno,Dos,correct\n?,x,y,a", "options=Uno,Dos"),
    ],
)
def test_an_unclear_table_is_refused_with_the_fix(sheet, text, message):
    with pytest.raises(gk.DataError, match=message):
        gk.import_course(sheet(text))


def test_any_role_can_be_named(sheet, imported):
    path = sheet("Tema,Pregunta,Uno,Dos,Clave\nColores,¿Rojo?,cielo,rosa,B")
    columns = {"concept": "Tema", "question": "Pregunta", "options": "Uno,Dos", "correct": "Clave"}
    course, _ = imported(path, columns=columns)
    assert (keys_of(course), list(course.concepts)) == (["rosa"], ["Colores"])
    with pytest.raises(gk.InputError, match="Did you mean 'concept'"):
        gk.import_course(path, columns=columns | {"concpt": "Tema"})


def test_a_row_has_the_type_that_its_cells_show(sheet, imported):
    course, notes = imported(
        sheet(
            "id,topic,question,a,b,c,answer,tolerance,type\n"
            'primes,t,Primes?,2,4,5,"A, C",,\nsun,t,A star?,,,,TRUE,,\npi,t,Pi?,,,,3.14,0.01,\n'
            "agent,t,Who?,,,,007,,\nsum,t,Expand,,,,2x+2,,expression\n"
            "why,t,Why?,,,,Because,,Essay\nlost,t,Lost?,x,y,,D,,\nbad,t,Odd?,,,,(x,,expression"
        )
    )
    answers = {"primes": ["5", "2"], "sun": True, "pi": "3.15", "agent": "007", "sum": "2(x+1)"}
    assert list(course.problems) == list(answers)
    assert all(is_right(course.problems[id], answer) for id, answer in answers.items())
    assert not is_right(course.problems["agent"], "7")
    assert [name.partition(":")[0] for name in notes[LEFT_OUT]] == [
        "'why' (line 7)",
        "'lost' (line 8)",
        "'bad' (line 9)",
    ]


def test_two_key_columns_must_agree(sheet, imported):
    rows = "q1,x,y,0,A\nq2,x,y,1,B\nq3,x,y,0,B"
    course, notes = imported(sheet(f"question,a,b,correct,correct_letter\n{rows}"))
    assert keys_of(course) == ["x", "y"]
    assert notes[LEFT_OUT] == ("line 4: its columns name different right answers",)


def test_ids_group_the_questions_if_no_column_does(sheet, imported):
    rows = [f"{id},{id}?,yes" for id in ("T1A01", "T1A02", "T1B01", "T1B02")]
    path = sheet("\n".join(["id,question,answer", *rows]))
    course, notes = imported(path)
    assert list(course.concepts) == ["T1A", "T1B"] and list(notes.values()) == [("T1A", "T1B")]
    assert list(gk.import_course(path, columns={"concept": None}).course.concepts) == ["bank"]


def test_the_other_cells_are_kept(sheet, only_problem, tmp_path):
    (tmp_path / "t-1.png").write_bytes(PNG)
    header = "Unit,Topic,Question,Answer,Hint 1,Hint 2,Feedback,Figure,Difficulty,Refs"
    problem, _ = only_problem(sheet(f"{header}\nU,T,Is a<b?,yes,One; two,Three,So.,t-1.png,4,[9]"))
    step = problem.steps[0]
    assert (step.question, problem.text_format) == ("Is a<b?", "text")
    assert (step.hints, step.explanation) == (("One; two", "Three"), "So.")
    assert (problem.difficulty, problem.extra["x-refs"]) == (4, "[9]")
    assert (tmp_path / "out" / step.content[0]["url"]).read_bytes() == PNG


def test_a_decimal_comma_in_a_key_is_read_or_named(sheet, only_problem):
    problem, notes = only_problem(sheet("question;answer;tolerance\nPi?;3,14;0,01\nFar?;1,500;1"))
    assert (problem.steps[0].correct, problem.steps[0].tolerance) == ("3.14", 0.01)
    assert "may be decimal" in notes[LEFT_OUT][0]


@pytest.mark.parametrize(("answer", "advice"), [("Pizzas|Pizzen", "'accept'"), ("1,5", "'number'")])
def test_an_answer_that_may_not_be_plain_text_is_named(sheet, only_problem, answer, advice):
    problem, notes = only_problem(sheet(f"topic;question;answer\nt;Well?;{answer}"))
    [heading] = notes
    assert problem.steps[0].correct == answer and advice in heading


def test_a_type_says_that_a_comma_is_decimal(sheet, only_problem):
    problem, notes = only_problem(sheet("topic;question;answer;type\nt;Half of 3?;1,5;number"))
    assert gk.grade(problem, "3/2").correct and not notes


def test_a_bank_with_unknown_headers_is_told_how_to_name_them(sheet, imported):
    path = sheet("Front,Back\nperro,dog")
    with pytest.raises(gk.DataError, match=r"(?s)'Front', 'Back'.*--column question=NAME"):
        gk.import_course(path)
    assert len(imported(path, columns={"question": "Front", "correct": "Back"})[0].problems) == 1


def test_sections_stand_in_for_concepts_and_the_note_says_so(sheet, imported):
    course, notes = imported(sheet("Subject,Question,Answer\nart,Red?,rose\nlaw,Who?,judge"))
    [note] = notes
    assert list(course.concepts) == ["art", "law"] and "a concept for each section" in note


def test_an_accent_typed_as_a_separate_mark_names_the_same_concept(sheet, imported):
    course, _ = imported(sheet("Topic,Question,Answer\nCafe\u0301,Hot?,tea\nCaf\u00e9,Cold?,ice"))
    assert list(course.concepts) == ["Caf\u00e9"]
