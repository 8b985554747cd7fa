"""Stores what the events of locked learners have changed: rows, builds and the feed.

The announced layer of a learner's rows must always equal what the feed last said. So any code that
changes or replaces that layer also adds the difference to the feed, in the same transaction.
"""

import json
from collections import defaultdict
from collections.abc import Collection, Mapping
from datetime import datetime

from graspkit.practice import news
from graspkit.practice.fold import Fold, LearnerState
from graspkit.practice.news import ExamUpdate, Transition
from graspkit.stores.base import courses_of
from graspkit.stores.sql import builds, concept_rows, feed, queries, versions
from graspkit.stores.sql.builds import Build, Head
from graspkit.stores.sql.concept_rows import Layers, Rows, differences, rows_of
from graspkit.stores.sql.connection import Connection
from graspkit.stores.sql.journal import SqlJournal
from graspkit.stores.sql.versions import Usable, Versions


class Saving:
    """Collects the changes of one transaction, and writes them together."""

    def __init__(self, connection: Connection, fold: Fold) -> None:
        self._connection, self._fold = connection, fold
        self._scope, self._version = versions.scope_of(fold), fold.rulebook.version
        self._courses = json.dumps(sorted(fold.catalog.courses))
        self._rows: dict[str, Layers] = {}
        self._builds: dict[tuple[str, str], Build] = {}
        self._enrolments: list[tuple[str, str, str]] = []
        self._feed: list[Transition | ExamUpdate] = []

    def finish(self) -> None:
        concept_rows.save(self._connection, self._scope, self._rows)
        builds.save(self._connection, self._builds)
        self._connection.insert("{enrolments}", "learner, course, fingerprints", self._enrolments)
        feed.add(self._connection, self._scope, self._feed)

    def after_write(self, journal: SqlJournal) -> None:
        """Store the rows after a write, and make the writer's version the announced one.

        The spare is dropped, because its rows do not include the new events.
        """
        learner, head, state = journal.learner, journal.head, journal.state()
        old = head.builds.get(self._scope, Build())
        changed, layer = rows_of(self._fold, state, journal.changed_concepts()), old.layer
        if (layers := journal.layers) is None:
            self._rows[learner] = Layers({}, changed) if layer else Layers(changed, {})
        else:
            wanted = rows_of(self._fold, state)
            layer = self._layer_for(old, layers, wanted, changed)
            self._rows[learner] = layers.edits(layer, wanted, keep_other=layer != old.layer)
        new = Build(self._version, layer, courses=self._courses, exams=old.exams)
        if (new := self._noted(new, state, journal.announced_exams)) != old:
            self._builds[learner, self._scope] = new
        self._feed += (*journal.announced, *journal.announced_exams)

        courses = {course for stored in journal.added for course in courses_of(stored.event)}
        self._enrolments += [(learner, course, "") for course in courses - head.enrolled]
        for scope, other in head.builds.items():
            is_current = other.version or other.spare_version
            if scope != self._scope and is_current and courses & {*json.loads(other.courses)}:
                self._builds[learner, scope] = other._replace(version=None, spare_version=None)

    def after_replay(
        self, states: Mapping[str, LearnerState], heads: Mapping[str, Head], *, announce: bool
    ) -> None:
        """Store rebuilt states: as the announced ones, or else as spares."""
        stored = concept_rows.load(self._connection, self._scope, states)
        times = self._last_arrivals({learner: heads[learner] for learner in states})
        for learner, state in states.items():
            old, layers = heads[learner].builds.get(self._scope, Build()), stored[learner]
            at, wanted = times[learner], rows_of(self._fold, state)
            # Every learner must have an announced layer. So if they have no build yet, announce
            # this one.
            announces = announce or self._scope not in heads[learner].builds
            if announces and old.version is None:
                layer = old.layer
            else:
                layer = 1 - old.layer if differences(layers.shown(old.layer), wanted) else old.layer
            self._rows[learner] = layers.edits(layer, wanted, keep_other=layer != old.layer)
            courses = json.dumps(sorted({*json.loads(old.courses), *self._fold.catalog.courses}))
            new = old._replace(spare_version=self._version, spare_layer=layer, courses=courses)
            if announces:
                claims = news.claims_of(self._fold, state)
                self._feed += news.transitions(learner, layers.claims(old.layer), claims, at)
                new = _swapped(new)
            # Exam results are events, so all versions agree on them.
            updates = news.exam_updates(self._fold, state, old.standings(), at)
            self._feed += updates
            self._builds[learner, self._scope] = self._noted(new, state, updates)

    def without_replay(self, heads: Mapping[str, Head], usable: Usable, known: Versions) -> None:
        """Update stale learners as far as is possible without a replay.

        First, if a learner's spare layer is for a version that has gone live, announce it.
        Otherwise it could be overwritten for another version. Then, if no change to the course
        affects the learner, mark their announced rows as valid for this fold too.
        """
        current = {n: h.builds[self._scope] for n, h in heads.items() if self._scope in h.builds}
        went_live = self._gone_live(current, usable)
        differing = [n for n, build in went_live.items() if build.layer != build.spare_layer]
        stored = concept_rows.load(self._connection, self._scope, differing)
        times = self._last_arrivals({learner: heads[learner] for learner in differing})
        for learner, layers in stored.items():
            before, after = went_live[learner].layer, went_live[learner].spare_layer
            claims = layers.claims(before), layers.claims(after)
            self._feed += news.transitions(learner, *claims, times[learner])
        for learner, build in went_live.items():
            current[learner] = self._builds[learner, self._scope] = _swapped(build)

        by_version = defaultdict[str, list[str]](list)
        for learner, build in current.items():
            if build.version not in (None, self._version):
                by_version[str(build.version)].append(learner)
        for version, learners in by_version.items():
            changes = known.changes(self._connection, self._fold, version)
            if changes.everything:
                continue
            for learner in {*learners} - builds.affected(
                self._connection, self._fold, learners, changes
            ):
                build = current[learner]
                if changes.added.isdisjoint(build.unknown_names()):
                    marked = build._replace(spare_version=self._version, spare_layer=build.layer)
                    self._builds[learner, self._scope] = marked

    def _gone_live(self, current: Mapping[str, Build], usable: Usable) -> dict[str, Build]:
        """The builds whose spare layer is for a version that went live more recently."""
        deploys, found = versions.last_deploys(self._connection, self._fold), {}
        for learner, build in current.items():
            good = usable.same if build.unknown else usable.same + usable.grown
            if usable.is_live and build.spare_version in good:
                found[learner] = build._replace(spare_version=self._version)
            elif deploys.get(build.spare_version, 0) > deploys.get(build.version, 0):
                found[learner] = build
        return found

    def _layer_for(self, old: Build, layers: Layers, wanted: Rows, changed: Collection[str]) -> int:
        """The layer that a write should use, when the announced rows are another version's.

        If two versions give different rows, each keeps its own layer. When they take turns to
        write, each then has to update only the rows that the other's answers changed.
        """
        if old.spare_version == self._version:
            return old.spare_layer
        agrees = differences(layers.shown(old.layer), wanted).keys() <= {*changed}
        return old.layer if agrees or old.version is None else 1 - old.layer

    def _noted(self, build: Build, state: LearnerState, updates: tuple[ExamUpdate, ...]) -> Build:
        """Add the state's unknown names, exam standings and exam deadline to a build."""
        if unknown := self._fold.rulebook.unknown(state):
            build = build._replace(unknown=json.dumps(sorted(unknown | build.unknown_names())))
        if updates:
            build = build.with_standings(news.with_updates(build.standings(), updates))
        return build._replace(exam_ends_at=news.exam_ends_at(state))

    def _last_arrivals(self, heads: Mapping[str, Head]) -> dict[str, datetime]:
        ends = {learner: head.end.number for learner, head in heads.items()}
        return {n: tail[-1].event.arrived_at for n, tail in queries.tails(self._connection, ends)}


def _swapped(build: Build) -> Build:
    """The spare becomes the announced layer, and the announced layer the spare."""
    return build._replace(
        version=build.spare_version,
        layer=build.spare_layer,
        spare_version=build.version,
        spare_layer=build.layer,
    )
