"""Decides which rule of mastery a report replays, and fits parameters that are not known.

Claims of mastery follow the tutor's own rule. It comes from the tutor, or from the course and the
model. If none is given, the default policy is assumed. Fitting does not change the claims.

Estimates and predictions use the tutor's parameters if those are known. Otherwise they are
cross-fitted: each learner gets parameters that were fitted to other learners. Claims use those
parameters only if the caller gives a `threshold`.
"""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property, partial

import attrs
import numpy as np
import polars as pl

from graspkit.analysis.fitting.fit import fit as fit_model
from graspkit.analysis.fitting.predict import accuracy_after, check_overlap
from graspkit.analysis.fitting.rows import (
    Evidence,
    Floats,
    Integers,
    Progress,
    by_answer,
    names,
    parameter_table,
    tabulate,
)
from graspkit.analysis.logs.log import Log
from graspkit.analysis.logs.reading import LogSource, read_log
from graspkit.analysis.reports.replay import ACCURACY, Pairs, Replay, Settings, policy_row, replay
from graspkit.analysis.reports.statistics import FOLDS, Figures, Jackknife, with_fit_error
from graspkit.analysis.reports.wording import counted, joined, quoted
from graspkit.core import (
    BktParameters,
    Catalog,
    Course,
    Fold,
    MasteryPolicy,
    Model,
    Policy,
    TaskKind,
    Tutor,
    as_model,
    load_course,
    names_among,
    with_profile,
)
from graspkit.errors import DataError, InputError
from graspkit.tables import listed
from graspkit.values import Value

CourseSource = Course | str | os.PathLike[str]
ModelSource = Model | str | os.PathLike[str]


@attrs.frozen
class MasteryRule(Value):
    """What a report takes "mastered" to mean.

    Attributes:
        source: `course`, `model`, `threshold`, or `default` where the rule had to be assumed.
        policy: The course-wide settings. A concept's own are used where it has them.
        description: All this in plain words.
    """

    source: str
    policy: MasteryPolicy
    description: str


@attrs.frozen(eq=False)
class TutorRule:
    """A mastery rule as tables, with a row for each of a log's concepts.

    After the rows of the course's own policy comes a further set for each of `profiles`.
    """

    pairs: Pairs
    course: Course | None
    parameters: Floats  # one table, or one for each fold
    policies: Floats
    weights: Floats  # by concept, then by `Rows.answer`
    accuracy: Floats  # the predictor's, after each entry
    fold: Integers | None = None  # each learner's, if the parameters are cross-fitted
    predictors: tuple[Model | None, ...] = ()  # each fold's model, if `accuracy` is cross-fitted
    profiles: tuple[str, ...] = ()
    is_tutors: bool = True  # False once its policy or its reading of help has been replaced

    @cached_property
    def _entry_rows(self) -> Integers:
        """Each entry's row in the tables: that of its concept, under the learner's profile then."""
        pairs = self.pairs
        rows: Integers = pairs.spread(pairs.concept).astype(np.intp)
        if self.profiles:
            rows += self._first_rows(pairs.log.frame["profile"])[pairs.opportunity]
        return rows

    def _first_rows(self, profiles: pl.Series) -> Integers:
        """The row at which the set of each of these profiles begins."""
        size = len(self.pairs.concepts)
        starts = {name: size * number for number, name in enumerate(self.profiles, 1)}
        found = profiles.cast(pl.String).replace_strict(starts, default=0)
        return found.to_numpy().astype(np.intp)

    def _settings(self) -> Settings:
        pairs, tables = self.pairs, self.parameters
        fold = np.zeros(len(pairs), np.intp) if self.fold is None else self.fold[pairs.learner]
        first_rows = self._first_rows(pairs.log.rulings["profile"])[pairs.rulings.log_row]
        # Fitted parameters have one set of rows, which is repeated here for every profile.
        repeats = len(self.policies) // tables.shape[1]
        return Settings(
            parameters=np.tile(tables, (1, repeats, 1)),
            policies=self.policies,
            table_of_pair=fold % len(tables),
            row_of_entry=self._entry_rows,
            row_of_ruling=pairs.concept[pairs.rulings.pair] + first_rows,
        )

    def replay(self) -> Replay:
        evidence = self.entry_weights(), self.accuracy, self.entry_guesses()
        return replay(self.pairs, self._settings(), *evidence)

    def first_claims(self, replayed: Replay) -> Integers:
        """`replayed.claimed`, with the claims that the tutor made before a late answer arrived."""
        if not self.is_tutors:
            return replayed.claimed
        claimed: Integers = np.minimum(replayed.claimed, self.pairs.earned())
        return claimed

    def entry_guesses(self) -> Floats:
        """The chance of a blind guess: the answer's own, or the course's, or else 0.

        It is NaN for a diagnostic's answers, which do not count.
        """
        pairs, stated = self.pairs, dict[str, float]()
        for problem in self.course.problems.values() if self.course else ():
            for index, step in enumerate(problem.steps):
                stated[f"{problem.id}/{index}"] = step.blind_chance
        guess = pl.col("guess")
        if any(stated.values()):
            step_name = pl.col("step").cast(pl.String).fill_null("0")
            name = pl.concat_str(pl.col("problem").cast(pl.String), step_name, separator="/")
            guess = guess.fill_null(name.replace_strict(stated, default=None))
        known = pairs.log.frame.select(guess.fill_null(0.0).cast(pl.Float64)).to_series().to_numpy()
        return np.where(pairs.of_kind(TaskKind.DIAGNOSTIC), np.nan, known)[pairs.opportunity]

    def pair_parameters(self) -> Floats:
        """The BKT parameters that applied to each pair's last answer."""
        settings = self._settings()
        last_row = self.pairs.last(settings.row_of_entry)
        found: Floats = settings.parameters[settings.table_of_pair, last_row]
        return found

    def entry_weights(self) -> Floats:
        """The weight of each entry as evidence, or NaN if it is not evidence.

        A diagnostic's answers are not evidence, because they count through its result.
        """
        pairs = self.pairs
        weights = self.weights[self._entry_rows, pairs.answer]
        return np.where(pairs.of_kind(TaskKind.DIAGNOSTIC)[pairs.opportunity], np.nan, weights)

    def reading_help_as(self, evidence: Evidence) -> "TutorRule":
        weights = np.broadcast_to(by_answer(tabulate(evidence)[1]), self.weights.shape)
        return attrs.evolve(self, weights=weights, is_tutors=False)

    def under(self, policy: MasteryPolicy) -> "TutorRule":
        policies = np.tile(policy_row(policy), (len(self.policies), 1))
        return attrs.evolve(self, policies=policies, is_tutors=False)

    def with_fits(self, fold: Integers, models: Sequence[Model | None]) -> "TutorRule":
        """This rule, giving each learner the parameters of their fold's model."""
        tables = [_parameters(model, self.pairs.concepts, BktParameters()) for model in models]
        return attrs.evolve(self, parameters=np.array(tables), fold=fold)

    def with_predictors(self, models: Sequence[Model | None]) -> "TutorRule":
        """This rule, with each learner's accuracy as their fold's model predicts it."""
        assert self.fold is not None
        log, rows = self.pairs.log, self.pairs.rows
        learners, fold = np.array(names(log, "learner"), object), self.fold % len(models)
        of_entry, accuracy = (
            np.repeat(fold[rows.learner], np.diff(rows.starts)),
            self.accuracy.copy(),
        )
        course, restarts = self.course, self.pairs.restarts()
        for each in np.unique(of_entry):
            own = log.subset(learners[fold == each])
            accuracy[of_entry == each] = accuracy_after(
                own, models[each], course, restarts[of_entry == each]
            )
        return attrs.evolve(self, accuracy=accuracy[self.pairs.order], predictors=tuple(models))

    def jackknife(self, learner: Integers) -> Jackknife:
        return Jackknife(learner, self.fold)

    def resample(
        self, figures: Callable[["TutorRule"], Figures], *, most: int | None = None
    ) -> Figures:
        """Compute figures under this rule. If it was fitted, include the uncertainty of the fit.

        To save time, that uncertainty is measured on a sample of about `most` opportunities.
        """
        if self.fold is None:
            return figures(self)
        rule = self
        if most and len(self.pairs.log) > most:
            pairs = Pairs(sample_of(self.pairs.log, most))
            rule = attrs.evolve(self, pairs=pairs, accuracy=np.ones(len(pairs.order)))
        refitted = []
        for each, table in enumerate(self.parameters):
            refit = attrs.evolve(rule, parameters=table[None])
            if self.predictors:
                refit = refit.with_predictors([self.predictors[each]])
            refitted.append(figures(refit))
        return with_fit_error(figures(self), refitted)


@attrs.frozen(eq=False)
class Tutoring:
    """What is known of the tutor behind a log."""

    course: Course | None
    model: Model | None
    evidence: Evidence

    @classmethod
    def of(
        cls,
        log: object,
        course: CourseSource | None,
        model: ModelSource | None,
        evidence: Evidence | None = None,
    ) -> "Tutoring":
        """Use the given course and model. If the log is a `Tutor`, its own are the defaults."""
        if isinstance(log, Tutor):
            course, model = course or log.course, model or log.model
        if not isinstance(course, Course | None):
            course = load_course(course)
        model = None if model is None else as_model(model)
        own = course.policy.evidence if course else model.evidence if model else None
        if own and evidence is not None:
            raise InputError("A course or a model brings its own evidence rule. Give it alone.")
        return cls(course, model, own or evidence or Policy().evidence)

    @property
    def is_known(self) -> bool:
        return self.course is not None or self.model is not None

    @property
    def model_for_mastery(self) -> Model | None:
        """The model, if the tutor judges mastery with its BKT parameters."""
        return self.model if self.model and self.model.for_mastery else None

    @property
    def policy(self) -> Policy:
        return self.course.policy if self.course else Policy()

    def read(self, source: "Log | LogSource", time_zone: str | None = None) -> Log:
        log = read_log(source, course=self.course, time_zone=time_zone)
        if not len(log):
            raise DataError(f"{log.source} has no opportunities to report on.")
        if self.course is not None and not self.concept_ids(log.concepts):
            raise DataError(
                f"The course {self.course.id!r} has none of the concepts in {log.source}: it has "
                f"{listed(self.course.order, 3)}, and the log {listed(log.concepts, 3)}."
            )
        if self.course is None and self.model is not None:
            check_overlap(self.model, log)
        return log

    def concept_ids(self, concepts: Sequence[str]) -> dict[str, str]:
        """The course's id for each of a log's concepts that it has: by id, former id or name."""
        if self.course is None:
            return {}
        in_log = names_among(set(concepts), Catalog(self.course))
        return {name: own for name, own in zip(in_log, self.course.order, strict=True) if name}

    def profiles(self, log: Log) -> tuple[str, ...]:
        """The course's profiles under which any of the log's answers were given."""
        used = {*log.frame["profile"].unique(), *log.rulings["profile"]}
        return tuple(name for name in self.course.profiles if name in used) if self.course else ()

    def _tables(self, concepts: Sequence[str]) -> tuple[Floats, Floats, Floats]:
        """Each concept's parameters, policy and weights of evidence."""
        count, policy = len(concepts), self.policy
        parameters = _parameters(self.model_for_mastery, concepts, policy.bkt)
        policies = np.tile(policy_row(policy.mastery), (count, 1))
        own = self.course is None and self.model and self.model.weights
        weights = np.tile(by_answer(own or tabulate(self.evidence)[1]), (count, 1))
        if self.course is not None:
            fold, ids = Fold(self.course, self.model), self.concept_ids(concepts)
            for code, name in enumerate(concepts):
                if name in ids:
                    rules = fold.tracer.rules[fold.catalog.concept_at[ids[name]]]
                    parameters[code] = parameter_table([rules.bkt])[0]
                    policies[code] = policy_row(rules.policy.mastery)
                    table = {level: (a[0], b[0]) for level, (a, b) in rules.weights.items()}
                    weights[code] = by_answer(table)
        return parameters, policies, weights

    def rule(self, pairs: Pairs) -> TutorRule:
        """The tutor's rule. A concept that the course lacks gets the course-wide policy."""
        profiles, tables = self.profiles(pairs.log), [self._tables(pairs.concepts)]
        if self.course is not None:
            for name in profiles:
                under_profile = Tutoring.of(None, with_profile(self.course, name), self.model)
                tables.append(under_profile._tables(pairs.concepts))
        parameters, policies, weights = map(np.concatenate, zip(*tables, strict=True))
        accuracy: Floats = np.ones(len(pairs.order))
        if policies[:, ACCURACY].any():
            accuracy = accuracy_after(pairs.log, self.model, self.course, pairs.restarts())[
                pairs.order
            ]
        return TutorRule(
            pairs, self.course, parameters[None], policies, weights, accuracy, profiles=profiles
        )

    def describe(self, threshold: float | None = None) -> MasteryRule:
        mastery = self.policy.mastery
        if threshold is not None:
            mastery, source = _threshold_only(threshold), "threshold"
            words = 'As asked, "mastered" means {}, whatever the tutor\'s own rule was.'
        elif self.course is not None:
            source = "course"
            words = '"Mastered" follows the course\'s own rule: {}. Its settings are those of the '
            words += "model." if self.model_for_mastery else "course, and were not fitted."
            if self.course.profiles:
                words += " While a learner has a profile, the rule of that profile applies instead."
        elif self.model_for_mastery:
            source = "model"
            words = (
                'No course was given, so "mastered" is assumed to follow graspkit\'s default rule, '
                "with the model's settings: {}."
            )
        else:
            source = "default"
            words = (
                'Nothing says which rule the tutor used, so "mastered" is assumed to follow '
                "graspkit's default rule and settings: {}."
            )
        return MasteryRule(source, mastery, words.format(policy_words(mastery)))

    def notes(self, log: Log) -> Iterator[str]:
        concepts = set(log.concepts)
        if self.course and (profiles := self.profiles(log)):
            for name in profiles:
                words = policy_words(self.course.profiles[name].policy.mastery)
                yield f'In the profile {quoted(name)}, the rule for "mastered" is {words}.'
        elif log.frame["profile"].count():
            yield "The log names profiles, but their rules are unknown. Give the course with them."
        if self.course is not None:
            if lacking := concepts - self.concept_ids(log.concepts).keys():
                skills = counted(len(lacking), "skill")
                yield f"The course lacks {skills} of the log, which took its general policy."
        elif self.model is not None and (lacking := concepts - self.model.concepts.keys()):
            skills = counted(len(lacking), "skill")
            yield f"The model lacks {skills}, which took the default parameters."

    def rules(
        self,
        pairs: Pairs,
        *,
        fit: bool | None,
        threshold: float | None,
        seed: int,
        progress: Progress,
    ) -> tuple[TutorRule, TutorRule]:
        """Return two rules: one for claims of mastery, and one for estimates and predictions."""
        claims = self.rule(pairs)
        if threshold is not None:
            claims = claims.under(_threshold_only(threshold))
        if not self.wants_fit(fit) or len(pairs.log.learners) < FOLDS:
            return claims, claims
        fold = deal_folds(pairs.log, seed)
        fitter = partial(fit_model, model="bkt", evidence=self.evidence)
        estimates = claims.with_fits(fold, cross_fit(pairs.log, fold, fitter, progress))
        return claims if threshold is None else estimates, estimates

    def wants_fit(self, fit: bool | None) -> bool:
        if fit and self.model_for_mastery:
            raise InputError("A model brings its own parameters. Give it alone, without fitting.")
        return not self.is_known if fit is None else fit


def check_options(seed: int, by: str | None = None, **shares: float | None) -> None:
    for name, share in shares.items():
        if share is not None and not (isinstance(share, int | float) and 0 < share < 1):
            raise InputError(f"The {name} is {share!r}. Give a number between 0 and 1, as 0.9.")
    if not isinstance(by, str | None):
        raise InputError(
            f"by is {by!r}. Give the name of one column, a key of meta, 'profile' or 'selector'."
        )
    if not isinstance(seed, int) or seed < 0:
        raise InputError(f"The seed is {seed!r}. Give a whole number of 0 or more.")


def deal_folds(log: Log, seed: int) -> Integers:
    """A fold for each learner's code, dealt at random and as evenly as can be."""
    present = log.frame["learner"].to_physical().unique().sort().to_numpy()
    fold = np.zeros(len(names(log, "learner")), np.intp)
    fold[present] = np.random.default_rng(seed).permutation(len(present)) % FOLDS
    return fold


def cross_fit(
    log: Log,
    fold: Integers,
    fit: Callable[[Log], Model],
    progress: Progress,
    most: int | None = None,
) -> list[Model | None]:
    """For each fold, fit a model to the learners of the other folds.

    If `most` is given, the fits use a sample of about that many opportunities.
    """
    training = log if most is None else sample_of(log, most)
    learners, models = np.array(names(log, "learner"), object), []
    for left_out in range(FOLDS):
        model = None
        # If the other folds have nothing to fit, this fold keeps the default parameters.
        with suppress(DataError):
            model = fit(training.subset(learners[fold != left_out]))
        models.append(model)
        progress((left_out + 1) / FOLDS)
    return models


def policy_words(policy: MasteryPolicy) -> str:
    """A policy's conditions, for a reader who has never seen a course file."""
    words = []
    # If the policy requires an accuracy, a threshold below 50% is not worth mentioning.
    if not policy.accuracy or policy.threshold >= 0.5:
        words.append(f"a chance of at least {100 * policy.threshold:g}% that the skill is known")
    if policy.consecutive_correct == 1:
        words.append("a right answer")
    elif policy.consecutive_correct:
        words.append(f"{policy.consecutive_correct} right answers in a row")
    if policy.accuracy:
        words.append(f"a predicted chance of {100 * policy.accuracy:g}% on the next problem")
    return joined(words)


def _threshold_only(threshold: float) -> MasteryPolicy:
    """The policy under which P(learned) alone decides."""
    return MasteryPolicy(threshold, consecutive_correct=0, lapse_after=0, guess_risk=1.0)


def _parameters(model: Model | None, concepts: Sequence[str], default: BktParameters) -> Floats:
    return parameter_table((model and model.parameters(name)) or default for name in concepts)


def sample_of(log: Log, most: int) -> Log:
    """Evenly spaced learners, who have about `most` opportunities between them."""
    learners = log.learners
    count = max(len(learners) * most // len(log), 10 * FOLDS)
    if count >= len(learners):
        return log
    return log.subset(learners[place * len(learners) // count] for place in range(count))
