"""A small algebra course in OATutor's format, with figures, maths and scaffolds."""

import struct
import zlib

import graspkit as gk
from tests.importing.sources import PARAMETERS, lesson, problem, typed, write

BOOK = "Small Algebra"
LESSONS, SKILLS_IN_A_LESSON = 4, 5


def imported(folder):
    """Run the importer, and give the path of the course file that it wrote."""
    path = folder / "course" / "algebra.yaml"
    path.parent.mkdir()
    gk.import_course(write(folder / "source", source()), path, only=BOOK)
    return path


def source():
    files, skills_of_steps, lessons = {}, {}, []
    for unit in range(LESSONS):
        skills = [f"solve_equations_of_kind_{unit}_{n}" for n in range(SKILLS_IN_A_LESSON)]
        lessons.append(lesson(f"Lesson 1.{unit + 1}", dict.fromkeys(skills, 0.9)))
        for skill in skills:
            for divisor in range(2, 6):
                name = f"{skill}-{divisor}"
                files |= problem(name, BOOK, equation(divisor), title="Solve the equation")
                files[f"content-pool/{name}/figures/figure1.png"] = grey_picture(240, 60)
                skills_of_steps[f"{name}a"] = [skill]
    parameters = {skill: PARAMETERS for (skill,) in skills_of_steps.values()}
    return files | {
        "coursePlans.json": [{"courseName": BOOK, "lessons": lessons}],
        "skillModel.json": skills_of_steps,
        "bkt-params/defaultBKTParams.json": parameters,
    }


def equation(divisor):
    hints = [
        {"id": "h1", "title": "Picture it", "text": "Each box holds $$7$$.\\n##figure1.png##"},
        {
            "id": "h2",
            "type": "scaffold",
            "dependencies": ["h1"],
            "title": "Multiply",
            "text": f"What is $${divisor}\\times7$$?",
            "hintAnswer": [f"$${divisor * 7}$$"],
        },
    ]
    return typed(f"Find x if $$\\frac{{x}}{{{divisor}}}=7$$.", f"$${divisor * 7}$$", hints=hints)


def grey_picture(width, height):
    """A real PNG, so that a test can see the browser decode it."""

    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    header = b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, 0)
    pixels = b"IDAT" + zlib.compress((b"\0" + b"\xc0" * width) * height)
    return b"\x89PNG\r\n\x1a\n" + b"".join(map(chunk, (header, pixels, b"IEND")))
