"""Where tables go, what is left of an erased learner, and what stays the vendor's."""

import sqlite3
import uuid
from contextlib import closing
from random import Random

import pytest
import sqlalchemy as sa

import graspkit as gk
from graspkit.stores.failures import StoreLockedError
from tests.stores.builders import COURSE, RIGHT, attempts, contents, execute, fill, worker
from tests.stores.postgres import engine_for


def test_prefixes_keep_tenants_apart(engine):
    longest = "p" * 40
    fill(worker(engine, prefix=longest), 2)
    assert attempts(worker(engine, prefix="other_")) == 0
    names = {"events", "learners", "schema_version", "snapshots", "signing_key"}
    names |= {"enrolments", "concept_rows", "builds", "transitions", "versions", "deploys"}
    assert set(contents(engine)) == {p + name for p in (longest, "other_") for name in names}


def test_a_schema_is_created_and_an_engines_own_mapping_is_followed(postgres_url):
    engine, schema = engine_for(postgres_url, poolclass=sa.NullPool), f"T-{uuid.uuid4().hex}"
    try:
        fill(worker(postgres_url, schema=schema), 70)
        mapped = worker(engine.execution_options(schema_translate_map={None: schema}))
        mapped.record("ada", **RIGHT)
        assert execute(engine, f'SELECT count(*) FROM "{schema}".graspkit_events') == [(71,)]
        assert contents(engine) == {}
    finally:
        execute(engine, f'DROP SCHEMA "{schema}" CASCADE')


def test_the_vendors_engine_is_left_as_it_was(engine):
    asks = {
        "sqlite": ("PRAGMA journal_mode", "PRAGMA secure_delete", "PRAGMA busy_timeout"),
        "postgresql": ("SHOW lock_timeout", "SHOW transaction_isolation"),
    }[engine.name]
    if engine.name == "sqlite":
        execute(engine, "PRAGMA secure_delete = OFF")
    before, pool = [execute(engine, ask) for ask in asks], engine.pool
    with gk.Tutor(COURSE, store=engine) as tutor:
        fill(tutor, 3)
        tutor.erase("ada")
    assert ([execute(engine, ask) for ask in asks], engine.pool) == (before, pool)


def test_erase_leaves_no_trace_in_any_table(engine):
    tutor = worker(engine)
    other = worker(engine, gk.parse_course("{course: {id: other}, concepts: [{id: a}]}"))
    fill(tutor, 70, "bob")
    fill(other, 1, "bob")
    before = contents(engine)
    fill(tutor, 70)
    fill(other, 70)
    assert tutor.erase("ada") == 140
    assert contents(engine) == before


@pytest.mark.slow
def test_erase_leaves_no_trace_in_sqlites_files(tmp_path, sqlite_url):
    """Interleaved writes split many pages, and that scatters copies of rows."""
    tutor, rng = worker(sqlite_url), Random(0)
    names = [f"pupil-{rng.getrandbits(40):x}" for _ in range(100)]
    for _ in range(70):
        tutor.record_many({"learner": n, "event_id": str(rng.random()), **RIGHT} for n in names)

    def on_disk(name):
        return any(name.encode() in path.read_bytes() for path in tmp_path.iterdir())

    for name in names[:60]:
        assert on_disk(name)
        tutor.erase(name)
        assert not on_disk(name)


def test_erase_says_when_a_reader_keeps_old_pages(tmp_path, sqlite_url):
    tutor = worker(sqlite_url, timeout=0.2)
    fill(tutor, 3)
    with closing(sqlite3.connect(tmp_path / "tutor.db")) as reader:
        reader.executescript("BEGIN; SELECT * FROM graspkit_events")
        with pytest.raises(StoreLockedError, match="rows are deleted"):
            tutor.erase("ada")
    assert (tutor.erase("ada"), attempts(tutor)) == (0, 0)


def test_erase_does_not_renumber_the_vendors_rows(sqlite_url):
    engine = engine_for(sqlite_url, poolclass=sa.NullPool)
    execute(engine, "CREATE TABLE notes AS SELECT 'first' AS note UNION ALL SELECT 'second'")
    execute(engine, "DELETE FROM notes WHERE note = 'first'")
    worker(sqlite_url).erase("ada")
    assert execute(engine, "SELECT rowid FROM notes") == [(2,)]


@pytest.mark.slow
def test_a_scan_crosses_its_pages(url):
    tutor = worker(url)
    sent = [(f"l{n // 3500}", str(n)) for n in range(10_500)]
    tutor.record_many({"learner": learner, "event_id": name, **RIGHT} for learner, name in sent)
    assert [(event.learner, event.id) for event in tutor.store.scan()] == sent
