"""Exam papers: which questions a sitting gets, and which one comes next."""

from collections import Counter
from collections.abc import Sequence
from random import Random

from graspkit.assessment.exams import Exams
from graspkit.assessment.state import AssessmentState, Reply, Sitting, unasked_questions
from graspkit.bits import mask_of
from graspkit.course.indexes import ConceptIndex, ConceptSet, ProblemIndex

# A concept, and the problem to ask on it. With no problem, the app must ask one of its own.
Question = tuple[int, int | None]


class Papers:
    def __init__(self, exams: Exams) -> None:
        self._exams, self._catalog = exams, exams.catalog

    def paper(
        self, state: AssessmentState, section: int, seen: int, helped: int, rng: Random
    ) -> list[int]:
        """Choose the blueprint's questions, and then others spread evenly over the concepts.

        Problems in `helped` are chosen last, because their next answer cannot count as unaided.
        Among the rest, those that were not on the last paper are preferred, and then those that are
        not in `seen`.
        """
        catalog, exam = self._catalog, self._exams.exam(section)
        pool = [catalog.problem_at[name] for name in exam.problems]
        rng.shuffle(pool)
        last = set(self._exams.problems(state.last_paper))
        pool.sort(key=lambda problem: (helped >> problem & 1, problem in last, seen >> problem & 1))

        paper: list[int] = []
        asked: Counter[int] = Counter()

        def take(problem: ProblemIndex) -> None:
            pool.remove(problem)
            paper.append(problem)
            asked.update(catalog.concepts_of[problem])

        def rank(problem: int) -> tuple[int, bool, int]:
            return helped >> problem & 1, problem in last, asked[catalog.concepts_of[problem][0]]

        for name, least in exam.blueprint.items():
            concept = catalog.concept_at[name]
            own = [problem for problem in pool if concept in catalog.concepts_of[problem]]
            for problem in own[: max(0, least - asked[concept])]:
                take(problem)
        left_to_app = sum(
            max(0, least - asked[catalog.concept_at[name]])
            for name, least in exam.blueprint.items()
        )
        while pool and len(paper) + left_to_app < exam.question_count:
            take(min(pool, key=rank))
        rng.shuffle(paper)
        return paper

    def own_questions(self, section: int, paper: Sequence[int]) -> list[ConceptIndex]:
        """A concept for each question that a paper lacks. The app asks those from its bank.

        The blueprint's come first. The rest go to the concepts that have been asked least.
        """
        catalog, exam = self._catalog, self._exams.exam(section)
        asked = Counter(concept for problem in paper for concept in catalog.concepts_of[problem])
        least = Counter({catalog.concept_at[name]: n for name, n in exam.blueprint.items()})
        own = list((least - asked).elements())
        asked.update(own)
        while len(paper) + len(own) < exam.question_count:
            own.append(min(ConceptSet(self._exams.sections[section]), key=asked.__getitem__))
            asked[own[-1]] += 1
        return own

    def first_question(self, section: int, paper: Sequence[int], avoided: int) -> Question:
        return self._question(section, paper, self.own_questions(section, paper), (), avoided)

    def next_question(self, sitting: Sitting, avoided: int) -> Question:
        paper, closed = map(self._exams.problems, (sitting.paper, sitting.closed))
        gone = avoided | mask_of(closed)
        return self._question(sitting.section, paper, sitting.own_questions, sitting.answers, gone)

    def _question(
        self,
        section: int,
        paper: Sequence[int],
        own: Sequence[ConceptIndex],
        answers: Sequence[Reply],
        gone: int,
    ) -> Question:
        """The paper's next question.

        If that must be avoided, or this course does not have it, another question replaces it.
        """
        catalog, concepts_of = self._catalog, self._catalog.concepts_of
        problem = next((problem for problem in paper if not gone >> problem & 1), None)
        if problem is None:
            if unasked := unasked_questions(own, answers):
                return unasked[0], None
            wanted = Counter([*(concepts_of[each][0] for each in paper), *own])
            wanted.subtract(reply.concepts[0] for reply in answers if reply.concepts)
            bank = (catalog.problem_at[name] for name in self._exams.exam(section).problems)
            spare = (each for each in bank if not gone >> each & 1)
            problem = max(spare, key=lambda each: wanted[concepts_of[each][0]], default=None)
            if problem is None:
                return max(ConceptSet(self._exams.sections[section]), key=wanted.__getitem__), None
        return concepts_of[problem][0], problem
