"""Finds the right answers of a QTI item, which has no key but only rules that add to a score."""

from decimal import Decimal
from typing import NamedTuple

from graspkit.importing.banks.bank import BankQuestion
from graspkit.importing.banks.keys import CannotHold, Range, number
from graspkit.importing.banks.markup import PART_MARKS
from graspkit.importing.banks.xml import Element, text_at

_UNDERSTOOD = {"varequal", "vargt", "vargte", "varlt", "varlte", "and", "or", "not", "other"}


class _Rule(NamedTuple):
    """A condition on the answer, and the points that it earns."""

    condition: Element
    points: Decimal

    def tests(self, ident: str, *tags: str) -> list[Element]:
        """The comparisons that one input must pass. Those under <not> it must fail."""
        return [
            test
            for test in self.condition.iter(*tags)
            if test.get("respident") == ident and next(test.iterancestors("not"), None) is None
        ]


class Scoring:
    """The rules of one item that earn points."""

    def __init__(self, item: Element, question: BankQuestion) -> None:
        self._item, self._question = item, question
        self._rules = []
        for condition in item.iterfind("resprocessing/respcondition/conditionvar"):
            changes = condition.xpath("../setvar[not(@action) or @action='Set' or @action='Add']")
            points = sum((number(text_at(change)) for change in changes), Decimal(0))
            if points > 0:
                self._rules.append(_Rule(condition, points))
                for test in condition.iterdescendants():
                    if test.tag not in _UNDERSTOOD:
                        raise CannotHold(f"it is marked by the rule <{test.tag!s}>")

    def right(self, ident: str, *, several: bool = False) -> list[str]:
        """The right texts of an input, or the idents of its right options.

        Where `several` options are chosen, each may earn a share of the points.
        """
        rules = self._rules if several else self._best_rules(ident)
        if several and any(rule.condition.find(".//or") is not None for rule in rules):
            raise CannotHold("more than one set of options is right")
        texts = (text_at(test) for rule in rules for test in rule.tests(ident, "varequal"))
        return list(dict.fromkeys(texts))

    def minds_case(self, ident: str) -> bool:
        tests = (test for rule in self._rules for test in rule.tests(ident, "varequal"))
        return any(test.get("case") == "Yes" for test in tests)

    def ranges(self, ident: str) -> list[Range]:
        """The right numbers of an input. Canvas gives the exact one, its bounds, or both."""
        ranges = []
        for rule in self._best_rules(ident):
            exact, lows, highs = (
                [number(text_at(test)) for test in rule.tests(ident, *tags)]
                for tags in (["varequal"], ["vargt", "vargte"], ["varlt", "varlte"])
            )
            if len(lows) != len(highs):
                raise CannotHold("its range of right numbers has only one end")
            ranges += [Range(value, Decimal(0)) for value in exact]
            for low, high in zip(lows, highs, strict=True):
                middle = (low + high) / 2
                # The author's own spelling of the number is the one to show.
                value = next((value for value in exact if value == middle), middle)
                ranges.append(Range(value, abs(high - low) / 2))
        return ranges

    def answer_with_feedback(self, feedback: str) -> str | None:
        """The one answer that a feedback is shown for, if there is just one."""
        path = "resprocessing/respcondition[displayfeedback/@linkrefid = $ident]/conditionvar"
        tests = self._item.xpath(f"{path}//varequal", ident=feedback)
        if len(tests) != 1:
            return None
        return None if tests[0].getparent().tag == "not" else text_at(tests[0])

    def _best_rules(self, ident: str) -> list[_Rule]:
        rules = [rule for rule in self._rules if rule.tests(ident, *_UNDERSTOOD)]
        most = max((rule.points for rule in rules), default=0)
        if any(rule.points < most for rule in rules):
            self._question.losses.append(PART_MARKS)
        return [rule for rule in rules if rule.points == most]
