import pytest

import graspkit as gk
from graspkit.simulation import AfmLearners, read_afm, simulate
from tests.simulation.pools import course_of


def read(tmp_path, content):
    path = tmp_path / "afm.csv"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_afm(path)


@pytest.mark.parametrize(
    "text",
    [
        "concept,intercept,slope\n1.10,-1.5,0.125\n007,2,1e-2\n",
        "\ufeffConcept;Intercept;SLOPE\r\n1.10;-1,5;0,125\r\n007;2;0,01\r\n;;\r\n",
        'sep=,\nFit, May\n\n"concept", "intercept", "slope",\n1.10, "−1,5" , .125,\n\n007,2,.01',
        "Slope\tKC Name\tNote\tIntercept (logit)\r0.125\t 1.10 \tx\t-1.5\r0.01\t007\t\t+2\r",
        "concept|intercept|slope\n1.10|-1.5|0.125\nconcept|intercept|slope\n007|2|0.01\n007|2|0.01\n",
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, text):
    assert read(tmp_path, text) == {"1.10": (-1.5, 0.125), "007": (2.0, 0.01)}


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("a,1,5,0,1", "line 2 has more cells"),
        ("a,1", "line 2: the slope '' is not a number"),
        ("a,1,0\n\nb,high,0", "line 4: the intercept 'high'"),
        ("a,nan,0", "not a number"),
        ("a,2879491,0", "decimal mark"),
        ("a,1_0,0", "not a number"),
        (",1,0", "names no concept"),
        ("a,1,0\na,2,0", "line 3: 'a' has an earlier row"),
        ("", "no rows"),
    ],
)
def test_a_faulty_row_is_named(tmp_path, rows, message):
    with pytest.raises(gk.DataError, match=message):
        read(tmp_path, f"concept,intercept,slope\n{rows}\n")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a,1,0\n", "no column 'concept'"),
        ("concept,intercept,slope,slope\na,1,0,1\n", "2 columns named"),
        (
            "concept,intercept,slope\né,1,0\n".encode("cp1252"),
            "line 2 .* as UTF-8.$",
        ),
    ],
)
def test_a_faulty_file_names_the_cause(tmp_path, content, message):
    with pytest.raises(gk.DataError, match=message):
        read(tmp_path, content)


def test_rows_match_concepts_in_any_letter_case_and_spare_rows_are_passed_over():
    population = AfmLearners({"A": (0, 0), "other": (5, 0)})
    (run,) = simulate(course_of({"p": "a"}), population=population, learners=1, max_steps=1).runs
    assert run.expected_success == 0.5


def test_an_id_escaped_for_spreadsheets_is_read_back(tmp_path):
    assert list(read(tmp_path, "concept,intercept,slope\n'-x,1,0\n'y,1,0\n")) == ["-x", "'y"]
