"""All that `analysis`, `importing` and `simulation` may use of the tutor's own packages.

They import these names from here and from nowhere else, and `make lint` checks that. So a name
that is not listed here can change without breaking them. The two modules beside this one hold the
names that need an extra. This is not a public API.
"""

from graspkit.course import (
    BktParameters,
    Concept,
    Course,
    CourseError,
    Problem,
    ProblemType,
    Step,
    build_course,
    load_course,
)
from graspkit.course.catalog import Catalog
from graspkit.course.findings import quoted
from graspkit.course.inheritance import degeneracy
from graspkit.course.loading import open_document
from graspkit.course.objects import file_data
from graspkit.course.ordering import cycles
from graspkit.course.policy import MasteryPolicy, PluginChoice, Policy
from graspkit.course.profiles import with_profile
from graspkit.course.scalars import is_literal
from graspkit.course.sources import gather
from graspkit.course.writing import file_text
from graspkit.course.yaml_reader import read_bytes, read_text
from graspkit.events.assistance import ANSWER_LEVELS, ASSISTED, Assistance
from graspkit.events.exports import (
    EXPORT_FORMAT,
    EXPORT_VERSION,
    SNAPSHOT_FORMAT,
    read_snapshot,
    write_export,
)
from graspkit.events.opportunities import RETRY_WINDOW, attempt_key, opportunity_key
from graspkit.events.types import (
    EVENT_VERSION,
    MAX_ID_LENGTH,
    TESTS,
    Answer,
    Event,
    EventType,
    Help,
    StepSkip,
    TaskKind,
    Void,
)
from graspkit.grading import grade, readable
from graspkit.knowledge import bkt, extended
from graspkit.knowledge.bkt import shifted
from graspkit.knowledge.extended import (
    CIRCUMSTANCES,
    FORGETTING,
    EvidenceTable,
    Extended,
    Predictor,
    logistic,
    logit,
)
from graspkit.knowledge.knowledge import LOGITS_PER_LEVEL, USUAL_LEVEL, Item, Knowledge, names_among
from graspkit.knowledge.model import ConceptFit, Model, Validity, match_names
from graspkit.knowledge.model_file import as_model, built_in
from graspkit.mastery import guessing, machine
from graspkit.mastery.evidence import EvidenceRule, Strict
from graspkit.mastery.machine import MASTERED, is_mastered
from graspkit.mastery.memory import DAY
from graspkit.mastery.rules import checked_weights
from graspkit.plugins import Group, build
from graspkit.practice.engine import Engine
from graspkit.practice.fold import Fold
from graspkit.practice.request import Request
from graspkit.practice.step import Rehearsal, store_results
from graspkit.practice.tasks import Choice
from graspkit.stores import Store
from graspkit.tutor import Tutor
from graspkit.tutor.assignments import Assignment, request_for
from graspkit.validation import validate

__all__ = [
    "ANSWER_LEVELS",
    "ASSISTED",
    "CIRCUMSTANCES",
    "DAY",
    "EVENT_VERSION",
    "EXPORT_FORMAT",
    "EXPORT_VERSION",
    "FORGETTING",
    "LOGITS_PER_LEVEL",
    "MASTERED",
    "MAX_ID_LENGTH",
    "RETRY_WINDOW",
    "SNAPSHOT_FORMAT",
    "TESTS",
    "USUAL_LEVEL",
    "Answer",
    "Assignment",
    "Assistance",
    "BktParameters",
    "Catalog",
    "Choice",
    "Concept",
    "ConceptFit",
    "Course",
    "CourseError",
    "Engine",
    "Event",
    "EventType",
    "EvidenceRule",
    "EvidenceTable",
    "Extended",
    "Fold",
    "Group",
    "Help",
    "Item",
    "Knowledge",
    "MasteryPolicy",
    "Model",
    "PluginChoice",
    "Policy",
    "Predictor",
    "Problem",
    "ProblemType",
    "Rehearsal",
    "Request",
    "Step",
    "StepSkip",
    "Store",
    "Strict",
    "TaskKind",
    "Tutor",
    "Validity",
    "Void",
    "as_model",
    "attempt_key",
    "bkt",
    "build",
    "build_course",
    "built_in",
    "checked_weights",
    "cycles",
    "degeneracy",
    "extended",
    "file_data",
    "file_text",
    "gather",
    "grade",
    "guessing",
    "is_literal",
    "is_mastered",
    "load_course",
    "logistic",
    "logit",
    "machine",
    "match_names",
    "names_among",
    "open_document",
    "opportunity_key",
    "quoted",
    "read_bytes",
    "read_snapshot",
    "read_text",
    "readable",
    "request_for",
    "shifted",
    "store_results",
    "validate",
    "with_profile",
    "write_export",
]
