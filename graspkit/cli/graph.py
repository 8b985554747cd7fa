"""`graspkit graph`: a course's prerequisite graph, to draw or to process."""

import argparse
import io
import sys

from graspkit.cli.output import note, show, show_json
from graspkit.course import Course, load_course
from graspkit.validation import diagram
from graspkit.validation.subgraphs import Subgraph, subgraph

_MANY_CONCEPTS = 100
_MOST_MERMAID_EDGES = 500


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("course", metavar="COURSE", help="a course file or an academy manifest")
    parser.add_argument("--format", choices=("mermaid", "dot", "json"), default="mermaid")
    part = parser.add_mutually_exclusive_group()
    part.add_argument("--goal", metavar="ID", help="draw one goal, and all that it needs")
    part.add_argument("--section", metavar="ID", help="draw one section, and its prerequisites")
    part.add_argument(
        "--around", metavar="CONCEPT", help="draw one concept, what it needs and what needs it"
    )
    parser.add_argument(
        "--depth",
        type=int,
        metavar="N",
        help="how many edges to follow from that part (default: all for a goal, otherwise 1)",
    )


def run(arguments: argparse.Namespace) -> int:
    course = load_course(arguments.course)
    choice = {name: getattr(arguments, name) for name in ("goal", "section", "around", "depth")}
    part = subgraph(course, **choice)
    if arguments.format == "json":
        show_json(_as_data(course, part))
        return 0
    if isinstance(sys.stdout, io.TextIOWrapper) and not sys.stdout.isatty():
        sys.stdout.reconfigure(encoding="utf-8")  # which Graphviz and Mermaid read
    show(diagram(course, arguments.format, **choice).rstrip())
    if arguments.format == "mermaid" and len(part.edges) > _MOST_MERMAID_EDGES:
        note(f"Mermaid draws at most {_MOST_MERMAID_EDGES} edges by default. Use --format dot.")
    if len(part.concepts) > _MANY_CONCEPTS and len(part.concepts) == len(course.concepts):
        note(f"That is {len(part.concepts):,} concepts. Try --goal, --section or --around.")
    return 0


def _as_data(course: Course, part: Subgraph) -> dict[str, object]:
    concepts = part.concepts
    goals = [goal for goal in course.goals.values() if concepts.keys() >= set(goal.concepts)]
    return {
        "nodes": [{"id": c.id, "name": c.name, "section": c.section} for c in concepts.values()],
        "edges": [{"source": need, "target": name} for need, name in part.edges],
        "goals": [{"id": goal.id, "name": goal.name, "concepts": goal.concepts} for goal in goals],
    }
