"""Lessons and problems, as a file gives them."""

from typing import Annotated, Literal

from pydantic import Field

from graspkit.course.model import ProblemType
from graspkit.course.scalars import Id, OneToFive, PositiveCount, Prose, Text, Tolerance, Truth
from graspkit.course.specs.base import LintedSpec, Spec, doc
from graspkit.course.specs.policy import Plugin


class ImageBlock(Spec):
    """A picture."""

    type: Literal["image"] = Field(description="The kind of block.")
    url: Id = Field(description="Where the picture is.")
    alt: Id = Field(description="What it shows, for those who cannot see it.")
    caption: Prose | None = doc("Text below the picture.")
    width: PositiveCount | None = doc("Its width in pixels.")


class VideoBlock(Spec):
    """A video."""

    type: Literal["video"] = Field(description="The kind of block.")
    url: Id = Field(description="Where the video is.")
    title: Id = Field(description="Its title.")
    caption: Prose | None = doc("Text below the video.")


class LinkBlock(Spec):
    """A link."""

    type: Literal["link"] = Field(description="The kind of block.")
    url: Id = Field(description="Where the link leads.")
    title: Id = Field(description="Its text.")
    description: Prose | None = doc("Why to follow it.")


class CalloutBlock(Spec):
    """A boxed note."""

    type: Literal["callout"] = Field(description="The kind of block.")
    title: Id = Field(description="Its heading.")
    body: Id = Field(description="Its text.")


Block = Annotated[ImageBlock | VideoBlock | LinkBlock | CalloutBlock, Field(discriminator="type")]


class QuestionSpec(LintedSpec):
    """What a problem and a step share."""

    question: Prose | None = doc("What the learner is asked.")
    content: tuple[Block, ...] = doc("Pictures, videos, links and callouts to show with it.", ())
    type: ProblemType | None = doc("How it is answered and graded.")
    options: tuple[Text, ...] = doc("The choices, the items to order, or 'left|right' pairs.", ())
    correct: Text | None = doc(
        "The key: an option's index from 0, true or false, the text, the number, the expression, "
        "or indices such as '2,0,1'."
    )
    accept: tuple[Text, ...] = doc("Other typed answers that are right too.", ())
    tolerance: Tolerance | None = doc("How far from the key a number may be.")
    case_sensitive: Truth | None = doc("Whether letter case counts in a blank.")
    require_form: Truth | None = doc("Whether a number or expression must have the key's form.")
    grader: Plugin | None = doc("An installed grader that marks the typed answer instead.")
    shuffle: Truth | None = doc("Whether the options are shown in a random order.")
    explanation: Prose | None = doc("Shown after the answer.")
    hints: tuple[Text, ...] = doc("Hints, the gentlest first.", ())


class ProblemSpec(QuestionSpec):
    """A one-step problem on its knowledge point's concept."""

    id: Id = Field(description="Unique among the problems of the course.")
    difficulty: OneToFive | None = doc("From 1 (easy) to 5. Default 3.")


class StepSpec(QuestionSpec):
    """One step of a problem."""

    concepts: tuple[Id, ...] = Field(min_length=1, description="The concepts it practises.")


class MultiStepProblemSpec(ProblemSpec):
    """A problem of one or more steps. Its own answer keys are defaults for its last step."""

    steps: tuple[StepSpec, ...] = Field(min_length=1, description="The steps, in order.")


class KnowledgePointSpec(LintedSpec):
    """A small lesson within a concept, and the problems that practise it."""

    id: Id | None = doc("Unique within the concept. Default: its position, from 1.")
    instruction: Prose | None = doc("The lesson, or the path of a .md, .txt or .html file.")
    instruction_content: tuple[Block, ...] = doc("Pictures, videos, links and callouts.", ())
    worked_example: Prose | None = doc("A solved example, or the path of a file.")
    worked_example_content: tuple[Block, ...] = doc("Blocks for the worked example.", ())
    problems: tuple[ProblemSpec, ...] = doc("Practice problems; three or more is best.", ())
