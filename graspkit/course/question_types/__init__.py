"""The types of question. Each is one class, which extends `base.QuestionType`.

To add a type, add a module here with such a class. `graspkit.course.problem_types` finds it, and
then the file format, `validate`, the tutor, the terminal and the example app all know it.
CONTRIBUTING.md lists the other steps. `options` holds what the types with options share.
"""
