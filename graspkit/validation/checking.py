"""Runs every rule on the courses that a caller names."""

import os
from collections.abc import Iterator
from pathlib import Path

import attrs

from graspkit.course.findings import Finding, Severity, in_order
from graspkit.course.loading import LoadAttempt, read_objects
from graspkit.course.model import Course
from graspkit.errors import InputError
from graspkit.validation.checks import faults_in
from graspkit.validation.checks.context import CheckContext
from graspkit.validation.discovery import find_courses
from graspkit.validation.levels import Configs, Levels, misused_settings
from graspkit.validation.report import Report


def validate(
    *targets: str | os.PathLike[str] | Course, config: str | os.PathLike[str] | None = None
) -> Report:
    """Check course files, manifests, folders of them, or `Course` objects.

    Args:
        *targets: Paths, or loaded courses.
        config: A file of rule levels, in place of the nearest `.graspkit.yaml`.

    Returns:
        The findings. A faulty course raises nothing.

    Raises:
        InputError: A path does not exist or cannot be read, or a target is of another type.
    """
    courses = [target for target in targets if isinstance(target, Course) and target.files]
    paths = [Path(target) for target in targets if isinstance(target, str | os.PathLike)]
    if not targets or len(courses) + len(paths) < len(targets) or "" in targets:
        raise InputError("Give validate paths or loaded courses, each as an argument of its own.")
    configs = Configs(None if config is None else Path(config))
    findings: list[Finding] = []
    files: list[str] = []
    for attempt, top in _attempts(courses, paths):
        files += (document.file for document in attempt.sources.documents)
        findings += attempt.findings
        findings += misused_settings(attempt.sources)
        findings += _findings_of_checks(attempt, Levels(attempt.sources, configs.levels_for(top)))
    if not files:
        fix = "Name a folder that holds a .yaml or .yml file with a top-level 'course' key."
        message = f"No course was found here. {fix}"
        findings.append(Finding("no-course", Severity.ERROR, str(paths[0]), 1, 1, message, fix))
    return Report(in_order(findings + configs.findings), tuple(dict.fromkeys(files)))


def _attempts(
    courses: list[Course], paths: list[Path]
) -> Iterator[tuple[LoadAttempt, Path | None]]:
    for course in courses:
        yield read_objects(*filter(None, (course.manifest, *course.files))), None
    for attempt in find_courses(paths):
        yield attempt, Path(attempt.sources.documents[0].file)


def _findings_of_checks(attempt: LoadAttempt, levels: Levels) -> Iterator[Finding]:
    if attempt.layout is None:
        return
    for rule, place, message, fix in faults_in(CheckContext(attempt.sources, attempt.layout)):
        if (level := levels.at(place, rule)) != "off":
            yield attrs.evolve(place.finding(rule, message, fix), severity=Severity(level))
