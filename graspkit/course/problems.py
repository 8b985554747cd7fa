"""Builds the parts of one problem from what its author wrote, and reports their faults."""

import re
from collections.abc import Iterable, Mapping
from decimal import Decimal
from typing import Any

import attrs

from graspkit.course.document import Place
from graspkit.course.findings import quoted
from graspkit.course.inheritance import plugin_choice
from graspkit.course.model import Concept, Step
from graspkit.course.policy import Policy
from graspkit.course.problem_types import QUESTION_TYPES
from graspkit.course.scalars import frozen
from graspkit.course.specs import (
    AnswerSpec,
    HintSpec,
    MultiStepProblemSpec,
    ProblemSpec,
    QuestionSpec,
    Spec,
    VariableSpec,
)
from graspkit.course.variables import Variable

# The fields that a step copies unchanged from the file. If they are written on a problem, they are
# defaults for its last step.
_ANSWER_FIELDS = {*AnswerSpec.model_fields, "blanks", "explanation"}
MAX_VARIABLES = 50


def report_shape(spec: MultiStepProblemSpec, place: Place) -> None:
    """Report a problem that has both `steps` and `concepts`, or neither."""
    if spec.steps:
        message = "A problem with 'steps' names its concepts in each step."
        place.at("concepts").report("invalid-value", message, "Remove this.", at_key=True)
    elif place.is_intact:
        fix = "Name the concepts that this problem practises, or give it 'steps'."
        place.report("missing-key", "The key 'concepts' is missing.", fix)
    place.mark_damaged()


def check_listed_keys(spec: AnswerSpec, kind: str | None, place: Place) -> None:
    """Report a `correct` that is a list, where the type takes one value."""
    for index, blank in enumerate(spec.blanks if isinstance(spec, QuestionSpec) else ()):
        check_listed_keys(blank, blank.type, place.at("blanks", index))
    if not (kind and isinstance(spec.correct, tuple)) or QUESTION_TYPES[kind].takes_list:
        return
    fix = "Put quotes around it if it is one answer, or list other answers under 'accept'."
    if spec.options:
        fix = "Give one index. For several right options, use the type multi_select."
    elif "blanks" in QUESTION_TYPES[kind].settings:
        fix = "Give each item of 'blanks' its own 'correct'."
    message = f"'correct' is a list, which the type {kind} does not take."
    place.at("correct").report("invalid-value", message, fix)
    place.mark_damaged()


def build_step(spec: QuestionSpec, concepts: tuple[str, ...]) -> Step:
    return Step(
        concepts,
        spec.question,
        content=blocks(spec.content),
        extra=spec.vendor_keys(),
        **hint_fields(spec),
        **answer_fields(spec),
    )


def hint_fields(spec: QuestionSpec) -> dict[str, Any]:
    """The hints as a `Step` holds them: their texts, and a level for each."""
    texts = [hint.text if isinstance(hint, HintSpec) else hint for hint in spec.hints]
    levels = [hint.assistance if isinstance(hint, HintSpec) else "hint" for hint in spec.hints]
    return {"hints": tuple(texts), "hint_levels": tuple(levels)}


def answer_fields(spec: AnswerSpec) -> dict[str, Any]:
    """Those that the author gave, as a `Step` holds them."""
    fields = {name: getattr(spec, name) for name in spec.model_fields_set & _ANSWER_FIELDS}
    if isinstance(spec.correct, tuple):
        fields["correct"] = ",".join(spec.correct)
    if "blanks" in fields:
        fields["blanks"] = tuple(Step((), **answer_fields(blank)) for blank in fields["blanks"])
    if spec.grader:
        fields["grader"] = plugin_choice(spec.grader)
    return fields


def blocks(specs: Iterable[Spec]) -> tuple[Mapping[str, Any], ...]:
    return tuple([frozen(given_fields(block) | block.__pydantic_extra__) for block in specs])


def given_fields(spec: Spec) -> dict[str, Any]:
    return {name: value for name, value in spec.__dict__.items() if value is not None}


def variables_of(spec: ProblemSpec, place: Place) -> tuple[Variable, ...]:
    """A template's variables, sorted by name so that their order in the file does not change the
    variants.
    """
    if not spec.variables:
        return ()
    if len(spec.variables) > MAX_VARIABLES:
        message = f"A problem has at most {MAX_VARIABLES} variables."
        place.at("variables").report("limit", message, "Remove some.")
        place.mark_damaged()
        return ()
    variables = []
    for name, values in sorted(spec.variables.items()):
        here = place.at("variables", name)
        if fault := _variable_fault(name, values):
            if here.is_intact:
                here.report("invalid-value", *fault)
            here.mark_damaged()
        else:
            one_of = tuple(dict.fromkeys(values.one_of))
            variables.append(Variable(str(name), values.min or "0", values.max or "0", one_of))
    return tuple(variables)


def _variable_fault(name: str, spec: VariableSpec) -> tuple[str, str] | None:
    """What is wrong with a variable, and how to fix it."""
    if not re.fullmatch(r"[^\W\d_]\w*", name):
        return f"{quoted(name)} cannot name a variable.", "Use a letter, then letters, digits or _."
    if spec.one_of and spec.min is None and spec.max is None:
        return None
    if spec.one_of or spec.min is None or spec.max is None:
        message = f"The variable {quoted(name)} needs either 'min' and 'max', or 'oneOf'."
        return message, "Write {min: 2, max: 9}, or {oneOf: [2, 3, 5]}."
    if Decimal(spec.min) > Decimal(spec.max):
        return f"'min' is above 'max', which is {spec.max}.", "Swap them."
    return None


def with_pass_scores(
    steps: tuple[Step, ...], concepts: Mapping[str, Concept], policy: Policy
) -> tuple[Step, ...]:
    """Give each step that can be partly right the `passScore` of its first concept.

    `policy` stands in for that of a concept which is not among `concepts` yet.
    """

    def with_pass_score(step: Step) -> Step:
        if not step.blanks:
            return step
        concept = concepts.get(step.concepts[0]) if step.concepts else None
        return attrs.evolve(step, pass_score=(concept.policy if concept else policy).pass_score)

    return tuple(map(with_pass_score, steps))
