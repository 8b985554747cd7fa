"""Runs every rule on the courses that a caller names."""

import os
from collections.abc import Iterator
from pathlib import Path

import attrs

from graspkit.course.findings import Finding, Severity, in_order
from graspkit.course.loading import Reading, read_objects
from graspkit.course.model import Course
from graspkit.errors import InputError
from graspkit.validation.checks import faults_in
from graspkit.validation.checks.subject import Subject
from graspkit.validation.discovery import find_courses
from graspkit.validation.levels import Configs, Levels, misused_settings
from graspkit.validation.report import Report


def validate(
    *targets: str | os.PathLike[str] | Course, config: str | os.PathLike[str] | None = None
) -> Report:
    """Check course files, manifests, folders of them, or `Course` objects.

    A faulty course raises nothing: its faults are the report's findings. `config` names a file
    of rule levels, in place of the nearest `.graspkit.yaml`.
    """
    courses = [target for target in targets if isinstance(target, Course) and target.files]
    paths = [Path(target) for target in targets if isinstance(target, str | os.PathLike)]
    if not targets or len(courses) + len(paths) < len(targets) or "" in targets:
        raise InputError("Give validate paths or loaded courses, each as an argument of its own.")
    configs = Configs(None if config is None else Path(config))
    findings: list[Finding] = []
    files: list[str] = []
    for reading, top in _readings(courses, paths):
        files += (document.file for document in reading.sources.documents)
        findings += reading.findings
        findings += misused_settings(reading.sources)
        findings += _beyond_structure(reading, Levels(reading.sources, configs.levels_for(top)))
    if not files:
        mend = "Name a folder that holds a .yaml or .yml file with a top-level 'course' key."
        message = f"No course was found here. {mend}"
        findings.append(Finding("no-course", Severity.ERROR, str(paths[0]), 1, 1, message, mend))
    return Report(in_order(findings + configs.findings), tuple(dict.fromkeys(files)))


def _readings(courses: list[Course], paths: list[Path]) -> Iterator[tuple[Reading, Path | None]]:
    for course in courses:
        yield read_objects(*filter(None, (course.manifest, *course.files))), None
    for reading in find_courses(paths):
        yield reading, Path(reading.sources.documents[0].file)


def _beyond_structure(reading: Reading, levels: Levels) -> Iterator[Finding]:
    if reading.layout is None:
        return
    for rule, place, message, mend in faults_in(Subject(reading.sources, reading.layout)):
        if (level := levels.at(place, rule)) != "off":
            yield attrs.evolve(place.finding(rule, message, mend), severity=Severity(level))
