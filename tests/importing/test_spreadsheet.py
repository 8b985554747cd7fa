import pytest
import xlsxwriter

import graspkit as gk

EDGES = {("a", "b"), ("a", "c"), ("b", "c")}


@pytest.fixture
def sheet(tmp_path):
    def save(text):
        (tmp_path / "Year 3.csv").write_text(text, encoding="utf-8")
        return tmp_path / "Year 3.csv"

    return save


@pytest.mark.slow
@pytest.mark.parametrize(
    "text",
    [
        'id,name,prerequisites\na,Add,\nb,Borrow,a\nc,Carry,"a, b"',
        "Our map;;\n;;\nSkill ID;Title;Depends on\na;Add;none\nb;Borrow;ADD\n;;\nc;Carry;a|borrow.",
        'Code,Description,Pre-requisite skills\na,"Add, or sum",-\nb,B,a\nc,C,"Add, or sum, b"',
        'concept,prereqs\nc,"a\nb"\nb,a;\na,N/A',
        "concept\tprerequisites\na\t\nb\ta\nc\ta b",
        "id,Prerequisite 1,Prerequisite 2\na,,\nb,a,\nc,a,b",
        "id,name,prerequisite\na,Add,\nb,Borrow,a\nc,Carry,a\nc,Carry,b",
        "concept,prerequisite\nb,a\nc,a\nc,b",
        "concept,prerequisites\nb,a\nc,a\nc,b",
        "ConceptID,ConceptLabel,Dependencies\na,Add,\nb,Borrow,a\nc,Carry,a|b",
        "Concept,Dependency\na,\nb,a\nc,a|b",
        "id,name,Prior Knowledge\na,Add,\nb,Borrow,Add\nc,Carry,Add; Borrow",
        "From,To\na,b\nA,c\nb,c\nb,c",
        "target_id,source_id\nb,a\nc,a; b",
        "prerequisite,dependent\na,b\na,c\nb,c\nc,",
    ],
)
def test_the_ways_that_teams_keep_one_graph(sheet, imported, text):
    course, notes = imported(sheet(text))
    assert (set(course.concepts), set(course.graph.edges), notes) == ({"a", "b", "c"}, EDGES, {})


def test_other_columns_are_kept(sheet, imported):
    text = "ID,Name,Unit,Minutes,Tags,Taught by,Prerequisites\n010,Add,Sums,15,x; y,Zoë,"
    course, _ = imported(sheet(text))
    add = course.concepts["010"]
    assert (course.id, add.name, course.sections[add.section].name) == ("year-3", "Add", "Sums")
    assert (add.estimated_minutes, add.tags, add.extra) == (15, ("x", "y"), {"x-taught-by": "Zoë"})


def test_a_workbook_is_read_from_the_sheet_that_has_the_header(tmp_path, imported):
    with xlsxwriter.Workbook(tmp_path / "map.xlsx") as book:
        book.add_worksheet("Read me").write(0, 0, "Ask before you edit")
        page = book.add_worksheet("Map")
        for number, row in enumerate([["ID", "Prerequisites"], [1], [2, 1], [3, "1, 2"]], 2):
            page.write_row(number, 0, row)
    assert set(imported(tmp_path / "map.xlsx")[0].graph.edges) == {
        ("1", "2"),
        ("1", "3"),
        ("2", "3"),
    }


def test_cells_that_cannot_be_kept_are_named_with_their_rows(sheet, imported):
    text = "id,difficulty,prerequisites\ncounting,easy,\nadding,2,countng\n,3,adding"
    assert imported(sheet(text))[1] == {
        "Difficulties and minutes that are no whole number in range, left out": (
            "'easy' (line 2)",
        ),
        "Rows that name no concept, left out": ("line 4",),
        "Prerequisites that name no concept, left out": (
            "'countng' (line 3). Did you mean 'counting'?",
        ),
    }


def test_a_name_with_a_comma_in_a_table_of_links_is_one_concept(sheet, imported):
    course, notes = imported(sheet('from,to\nRatios,"Ratios, rates"'))
    assert list(course.graph.edges) == [("Ratios", "Ratios, rates")]
    assert list(notes.values()) == [("Ratios, rates",)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "from,to\na,b\n\nx,a\nb,c\nc,a",
            "line 6: 'a' needs 'c'\n  line 5: 'c' needs 'b'\n  line 2: 'b' needs 'a'$",
        ),
        ("id,prerequisites\na,a", "line 2: 'a' needs 'a'"),
        ("id,name,prerequisites\na,Add,\na,Area,", "line 3 gives 'a' another name than line 2"),
        (
            "id,name,prerequisites\na,Add,\nb,Add,\nc,C,Add",
            "line 4: 'Add' could be any of 'a', 'b'",
        ),
        ("learner,score\nada,1", "no column of concepts"),
    ],
)
def test_a_faulty_table_names_its_rows_and_writes_nothing(sheet, tmp_path, text, message):
    with pytest.raises(gk.DataError, match=message):
        gk.import_course(sheet(text), tmp_path / "course.yaml")
    assert not (tmp_path / "course.yaml").exists()


def test_wrong_calls(sheet, tmp_path):
    path = sheet("id\na")
    for source, options in ((path, {"output": path}), (path, {"only": "a"}), (tmp_path / "no", {})):
        with pytest.raises(gk.InputError):
            gk.import_course(source, **options)
    assert path.read_text() == "id\na"


def test_rows_of_units_and_totals_are_no_concepts(sheet, imported):
    text = "id,name,minutes\n(text),(text),(min)\na,Add,5\ntotal,Find a total,5\nTotal,,10"
    course, notes = imported(sheet(text))
    assert list(course.concepts) == ["a", "total"]
    assert notes["Rows of totals or units, left out"] == ("line 2", "line 5")


def test_an_import_replaces_its_own_output_but_not_an_edited_one(sheet, tmp_path):
    output = tmp_path / "course.yaml"
    for text in ("id\na", "id\na", "id\na\nb"):
        gk.import_course(sheet(text), output)
    edited = output.read_text() + "- id: mine\n"
    output.write_text(edited)
    with pytest.raises(gk.InputError, match="--overwrite"):
        gk.import_course(sheet("id\nc"), output)
    assert list(gk.load_course(output).concepts) == ["a", "b", "mine"]
    gk.import_course(sheet("id\nc"), output, overwrite=True)
    assert list(gk.load_course(output).concepts) == ["c"]


def test_minutes_in_any_notation_within_a_markdown_fence(sheet, imported):
    text = '```csv\nid,minutes\na,"1,200"\nb,1.2E+03\nc,1200 mins\nd,2 hours\n```'
    minutes = [each.estimated_minutes for each in imported(sheet(text))[0].concepts.values()]
    assert minutes == [1200, 1200, 1200, None]


def test_numbered_concepts_keep_their_labels_and_links(sheet, imported):
    text = "ConceptID,ConceptLabel,Dependencies,TaxonomyID\n1,Add,,1\n2,Borrow,1,1\n3,Carry,1|2,2"
    carry = imported(sheet(text))[0].concepts["3"]
    assert (carry.name, carry.prerequisites) == ("Carry", ("1", "2"))


def test_an_unread_column_of_ids_is_asked_about(sheet, imported):
    path = sheet("id,Level,Comes after\n1,2,\n2,3,1\n3,1,1|2")
    with pytest.raises(gk.DataError, match='--column "prerequisites=Comes after"'):
        gk.import_course(path)
    assert len(imported(path, columns={"prerequisites": "Comes after"})[0].graph.edges) == 3
    assert not imported(path, columns={"prerequisites": None})[0].graph.edges


def test_ids_under_an_unknown_header_do_not_become_concepts_beside_their_names(sheet, imported):
    path = sheet("Node,Title,Builds On\na,Add,\nb,Borrow,a\nc,Carry,a|b")
    with pytest.raises(gk.DataError, match="--column id=Node"):
        gk.import_course(path)
    assert set(imported(path, columns={"id": "Node"})[0].graph.edges) == EDGES


def test_the_columns_of_a_table_of_links_can_be_named(sheet, imported):
    course, _ = imported(
        sheet("Luego,Antes\nb,a\nc,a\nc,b"), columns={"from": "Antes", "to": "Luego"}
    )
    assert set(course.graph.edges) == EDGES


def test_hyphens_and_underscores_match_where_only_one_concept_fits(sheet, imported):
    course, notes = imported(sheet("id,name,prerequisites\ndot_product,,\nnorm,,dot-product"))
    assert (list(course.graph.edges), notes) == ([("dot_product", "norm")], {})
    with pytest.raises(gk.DataError, match="could be any of"):
        gk.import_course(sheet("id,name,prerequisites\na_b-c,,\na-b_c,,\nd,,a-b-c"))
