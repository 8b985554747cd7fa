"""`fit_learners`, which fits a population of simulated learners to a log."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache
from itertools import groupby
from operator import itemgetter
from random import Random
from types import MappingProxyType
from typing import Any

import attrs
import numpy as np
import polars as pl

from graspkit.analysis.fitting.fit import reporter
from graspkit.analysis.fitting.rows import Progress, rows_of, unaided_right
from graspkit.analysis.learners.answers import AnswerArrays, StepKey, circumstances
from graspkit.analysis.learners.estimation import estimate
from graspkit.analysis.learners.realism import measure
from graspkit.analysis.learners.selection import Selection, workloads
from graspkit.analysis.logs.log import LEVEL, Log
from graspkit.analysis.logs.reading import LogSource, read_log
from graspkit.core import Assistance, BktParameters, Catalog, Course, names_among, shifted
from graspkit.errors import DataError
from graspkit.simulation.learners import BktLearner, Traits, check_number
from graspkit.simulation.population import Learner, LearnerMaker, Question, draw_answer
from graspkit.simulation.results import Realism
from graspkit.tables import listed
from graspkit.values import NOT_IN_JSON

# The share of the time that estimating takes. The rest goes to measuring realism.
_ESTIMATING = 0.8


@attrs.frozen(kw_only=True, repr=False)
class FittedLearners(Traits):
    """Simulated learners who are like those of a log.

    Attributes:
        ability_sd: How much learners differ, in log-odds.
        hint_rate: The share of would-be misses that ended right with help.
        half_life_days: None unless the log shows forgetting.
        concepts: Each concept's parameters, for a learner of mean ability on a usual question.
        typical: The parameters of a concept that the log does not have.
        selection: How ability went with the amount of practice in the log. `imitate` uses it.
        difficulty_sd: How much steps differ beyond their stated difficulty, in log-odds.
        difficulties: That amount for each problem and step of the log.
        realism: How close the learners come to the log that they were fitted to.
    """

    concepts: Mapping[str, BktParameters] = attrs.field(converter=MappingProxyType, hash=False)
    typical: BktParameters
    selection: Selection = attrs.field(metadata=NOT_IN_JSON)
    difficulty_sd: float
    difficulties: Mapping[StepKey, float] = attrs.field(
        converter=MappingProxyType, hash=False, metadata=NOT_IN_JSON
    )
    realism: Realism | None = None

    def for_course(self, course: Course, parameters: Mapping[str, BktParameters]) -> LearnerMaker:
        """Return a function that makes these learners for a course.

        The course's concepts are matched to the log's in the same way as for a fitted model.
        """
        in_log = dict(zip(course.order, names_among(self.concepts, Catalog(course)), strict=True))
        if in_log and not any(in_log.values()):
            raise DataError(
                f"The course {course.id!r} has none of the concepts that the learners were fitted "
                f"to: it has {listed(course.order, 3)}, and the log "
                f"{listed(list(self.concepts), 3)}."
            )
        truth = {own: self.concepts[name] if name else self.typical for own, name in in_log.items()}

        @cache
        def hidden_difficulty(name: str, step: int) -> float:
            problem = course.problems[name]
            ids = problem.local_id, f"{problem.course}:{problem.local_id}"
            keys = [(each, label) for each in ids for label in (str(step), None)]
            in_log = next((key for key in keys if key in self.difficulties), keys[0])
            return self.hidden_difficulty(*in_log)

        return lambda rng: _FittedLearner(
            truth, self, hidden_difficulty, self.draw_ability(rng), rng
        )

    def learner(self, concepts: Iterable[str], ability: float, rng: Random) -> Learner:
        """One learner, for questions on the log's concepts.

        The `difficulty` of each question must already include its `hidden_difficulty`.
        """
        truth = {concept: self.concepts.get(concept, self.typical) for concept in concepts}
        return _FittedLearner(truth, self, None, ability, rng)

    def hidden_difficulty(self, problem: str | None, step: str | None) -> float:
        """How much harder a step is than was stated, in log-odds.

        A step that the log does not have gets a made-up amount, which is the same for everyone.
        """
        if problem is None:
            return 0.0
        if (problem, step) in self.difficulties:
            return self.difficulties[problem, step]
        return Random(ascii((problem, step))).gauss(0.0, self.difficulty_sd)

    def imitate(self, log: "Log | LogSource", seed: int = 0) -> pl.DataFrame:
        """The log's frame, with the outcomes of new simulated learners.

        Each takes a real learner's place, and is asked the same questions on the same days. The
        log's own outcomes play no part, so it may be one that the learners were not fitted to.

        Args:
            log: A `Log`, or anything that `read_log` reads.
            seed: Decides the learners and their luck.

        Returns:
            `log.frame` with another `correct` and `assistance`, and with no `hints` or `score`.
        """
        check_number("seed", seed, -(2**64), 2**64, whole=True)
        log = read_log(log)
        correct, helped = [], []
        by_learner = groupby(circumstances(log).iter_rows(), itemgetter(0))
        rng = Random(seed)
        abilities = self.selection.draw_abilities(workloads(log), rng).tolist()
        for (_, rows), ability in zip(by_learner, abilities, strict=True):
            for right, assistance in self._answer(list(rows), ability, rng):
                correct.append(right)
                helped.append(assistance is Assistance.HINT)
        unaided = Assistance.NONE if log.has_assistance else Assistance.UNKNOWN
        levels = pl.Series([unaided.value, Assistance.HINT.value], dtype=LEVEL)
        return log.frame.with_columns(
            correct=pl.Series(correct, dtype=pl.Boolean),
            assistance=levels.gather(np.array(helped, int)),
            hints=pl.lit(None, pl.UInt16),
            score=pl.lit(None, pl.Float64),
        )

    def compare(self, log: "Log | LogSource", seed: int = 0) -> Realism:
        """How far `imitate` is from a log. Give one of other learners for a fair test."""
        log = read_log(log)
        real, imitated = AnswerArrays.of(log), self.imitate(log, seed)
        right = imitated["correct"] & (imitated["assistance"] != Assistance.HINT.value)
        return measure(real, right.to_numpy()[real.opportunity])

    def _answer(
        self, rows: list[tuple[Any, ...]], ability: float, rng: Random
    ) -> Iterator[tuple[bool, Assistance]]:
        """One new learner's answers to rows of `circumstances`."""
        met = (concept for _, concepts, *_ in rows for concept in concepts)
        learner, today = self.learner(met, ability, rng), None
        for _, concepts, problem, step, day, stated, guess in rows:
            if today is not None and day > today:
                learner.wait(day - today)
            today = day
            hidden = self.hidden_difficulty(problem, step)
            question = Question(tuple(concepts), difficulty=stated + hidden, guess=guess)
            answer = draw_answer(learner.chance(question), self.hint_rate, rng.random())
            learner.practise(question, *answer)
            yield answer

    def __repr__(self) -> str:
        return f"<FittedLearners: {len(self.concepts)} concepts, ability SD {self.ability_sd:.2f}>"


class _FittedLearner(BktLearner):
    """A BKT learner whose ability also counts in each answer."""

    def __init__(
        self,
        truth: Mapping[str, BktParameters],
        traits: FittedLearners,
        hidden_difficulty: Callable[[str, int], float] | None,
        ability: float,
        rng: Random,
    ) -> None:
        super().__init__(truth, traits, ability, rng)
        self._hidden_difficulty = hidden_difficulty

    def chance(self, question: Question) -> float:
        lead = self._ability - question.difficulty
        if question.problem and self._hidden_difficulty:
            lead -= self._hidden_difficulty(question.problem.id, question.step)
        # Each concept was fitted to the outcomes of whole steps. So each of these chances already
        # estimates the whole step, and we take their mean.
        chances = [shifted(self._usual_chance(concept), lead) for concept in question.concepts]
        return max(question.guess, sum(chances) / len(chances))


def fit_learners(log: "Log | LogSource", *, progress: Progress | None = None) -> FittedLearners:
    """Fit simulated learners to a log. The same log always gives the same learners.

    They differ in ability, feel each problem's difficulty and its chance of a guess, and forget
    if the log shows that. A log does not tell which order teaches best: these learners learn as
    much from one question as from another.

    Args:
        log: A `Log`, or anything that `read_log` reads.
        progress: Called with the share of the work that is done.

    Returns:
        A population to give to `graspkit.simulation.simulate`.

    Raises:
        DataError: The log cannot be read, or has no answers.
    """
    report, log = reporter(progress), read_log(log)
    if not len(log):
        raise DataError(f"{log.source} has no answers to fit learners to.")
    estimates = estimate(log, lambda share: report(_ESTIMATING * share))
    missed = log.frame["correct"].filter(unaided_right(rows_of(log)) == 0)
    hint_rate = int(missed.sum()) / max(len(missed), 1)
    learners = FittedLearners(**estimates._asdict(), hint_rate=hint_rate)
    learners = attrs.evolve(learners, realism=learners.compare(log))
    report(1.0)
    return learners
