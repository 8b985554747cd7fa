"""`graspkit graph`: a course's prerequisite graph, to draw or to process."""

import argparse
import io
import sys

from graspkit.cli.output import show, show_json
from graspkit.course import load_course
from graspkit.validation import diagram


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("course", metavar="COURSE", help="a course file or an academy manifest")
    parser.add_argument("--format", choices=("mermaid", "dot", "json"), default="mermaid")


def run(arguments: argparse.Namespace) -> int:
    course = load_course(arguments.course)
    if arguments.format == "json":
        concepts = course.concepts.values()
        nodes = [{"id": c.id, "name": c.name, "section": c.section} for c in concepts]
        edges = [{"source": need, "target": c.id} for c in concepts for need in c.prerequisites]
        goals = [
            {"id": g.id, "name": g.name, "concepts": g.concepts} for g in course.goals.values()
        ]
        show_json({"nodes": nodes, "edges": edges, "goals": goals})
    else:
        if isinstance(sys.stdout, io.TextIOWrapper) and not sys.stdout.isatty():
            sys.stdout.reconfigure(encoding="utf-8")  # which Graphviz and Mermaid read
        show(diagram(course, arguments.format).rstrip())
    return 0
