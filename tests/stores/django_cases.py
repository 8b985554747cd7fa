"""Tests as a vendor would write them, for Django's own runner."""

import gc
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from unittest.mock import Mock

from django.contrib.auth.models import User
from django.core.management import CommandError, call_command
from django.db import connection, transaction
from django.db.migrations.loader import MigrationLoader
from django.test import TestCase, TransactionTestCase

import graspkit as gk
from graspkit.django import DjangoStore
from graspkit.django.store import migrate
from graspkit.testing import check_store
from tests.stores.builders import COURSE, COURSE_TEXT, RIGHT, attempts, fill, flagged, rows_in_view

heard = []
tutor = gk.Tutor(COURSE, store=DjangoStore(), on_transition=heard.append)


def emptied_store():
    store = DjangoStore()
    for learner in {event.learner for event in store.scan()}:
        store.erase(learner)
    return store


class InTestCase(TestCase):
    def setUp(self):
        heard.clear()

    def test_an_orm_write_and_then_an_answer(self):
        user = User.objects.create(username="ada")
        with self.captureOnCommitCallbacks(execute=True):
            tutor.record(user.pk, task=tutor.next(user.pk).id, correct=True, assistance="none")
            assert heard == []
        assert (attempts(tutor, str(user.pk)), tutor.learners()) == (1, (str(user.pk),))
        assert tuple(heard) == tutor.transitions().transitions != ()

    def test_each_test_starts_empty_and_a_uuid_is_a_learner(self):
        learner = uuid.uuid4()
        fill(tutor, 70, learner)
        view = tutor.class_view([learner], at="2100-01-01T00:00Z")
        assert tutor.learners() == tuple(view.learners) == (str(learner),)
        assert flagged(tutor, [learner], view.at) == rows_in_view(view) != [[], []]
        assert tutor.erase(learner) == 70

    def test_a_refused_write_leaves_the_transaction_usable(self):
        tutor.record("ada", event_id="one", **RIGHT)
        with self.assertRaises(gk.ConflictError):
            tutor.record("ada", event_id="one", **{**RIGHT, "correct": False})
        assert (User.objects.count(), attempts(tutor)) == (0, 1)

    def test_missing_tables_are_not_made_behind_migrates_back(self):
        connection.cursor().execute("DROP TABLE graspkit_schema_version")
        with self.assertRaisesRegex(gk.StoreError, "manage.py migrate"):
            gk.Tutor(COURSE, store=DjangoStore()).next("ada")

    def test_migrate_passes_over_a_database_of_another_kind(self):
        legacy = Mock(vendor="mysql", alias="legacy")
        migrate(None, Mock(connection=legacy))
        assert legacy.mock_calls == []

    def test_the_last_migration_is_of_this_schema_version(self):
        ((_, last),) = MigrationLoader(connection).graph.leaf_nodes("graspkit")
        assert last.endswith(f"version_{DjangoStore.SCHEMA_VERSION}")
        call_command("makemigrations", "--check", "--dry-run", verbosity=0)


class WithCommits(TransactionTestCase):
    def setUp(self):
        heard.clear()
        self.addCleanup(emptied_store)

    def test_atomic_rolls_the_event_back(self):
        with suppress(PermissionError), transaction.atomic():
            User.objects.create(username="ada")
            tutor.record("ada", **RIGHT)
            raise PermissionError
        assert (attempts(tutor), heard, tutor.transitions().transitions) == (0, [], ())

    def test_hooks_wait_for_the_commit_and_pass_over_a_savepoint_that_rolled_back(self):
        with transaction.atomic():
            tutor.record("ada", **RIGHT)
            with suppress(PermissionError), transaction.atomic():
                tutor.record("bob", **RIGHT)
                raise PermissionError
            assert heard == []
        tutor.record("cy", **RIGHT)
        assert tuple(change.learner for change in heard) == tutor.learners() == ("ada", "cy")

    def test_what_a_request_had_to_rebuild_is_stored_once_it_commits(self):
        fill(tutor, 3)
        stricter = gk.parse_course(f"{COURSE_TEXT}policy: {{mastery: {{threshold: 0.99}}}}")
        changed = gk.Tutor(stricter, store=DjangoStore())
        with transaction.atomic():
            assert changed.class_view().learners["ada"]["a"].mastery_state == "in_progress"
        assert changed.rebuild() == 0

    def test_with_autocommit_off_writes_and_hooks_wait_for_the_commit(self):
        transaction.set_autocommit(False)
        try:
            tutor.record("ada", **RIGHT)
            transaction.rollback()
            tutor.record("bob", **RIGHT)
            with suppress(PermissionError), transaction.atomic():
                tutor.record("cy", **RIGHT)
                raise PermissionError
            with transaction.atomic():
                tutor.record("di", **RIGHT)
            assert heard == []
            transaction.commit()
            assert tuple(change.learner for change in heard) == tutor.learners() == ("bob", "di")
        finally:
            transaction.rollback()
            transaction.set_autocommit(True)
        assert len(heard) == 2

    def test_migrating_to_zero_drops_only_empty_tables(self):
        tutor.record("ada", **RIGHT)
        with self.assertRaisesRegex(CommandError, "still hold events"):
            call_command("migrate", "graspkit", "zero", verbosity=0)
        assert tutor.erase("ada") == 1
        call_command("migrate", "graspkit", "zero", verbosity=0)
        assert not [name for name in connection.introspection.table_names() if "graspkit" in name]
        call_command("migrate", verbosity=0)
        assert gk.Tutor(COURSE, store=DjangoStore()).learners() == ()

    def test_threads_each_use_their_own_connection(self):
        def answer(_):
            tutor.record("ada", **RIGHT)
            connection.close()

        with ThreadPoolExecutor(4) as pool:
            list(pool.map(answer, range(12)))
        assert attempts(tutor) == 12

    def test_conformance(self):
        check_store(emptied_store)
        gc.collect()  # closes its threads' connections, or the database could not be dropped
