"""A tab of the app, used as a pupil or a teacher would use it."""

from urllib.parse import urlencode

import pytest

from tests.grading.test_marking import right_and_wrong

expect = pytest.importorskip("playwright.sync_api").expect

PHONE = {"width": 360, "height": 740}
TYPED = ("fill_blank", "number", "expression")

only_circuits = pytest.mark.parametrize("site", ["circuits"], indirect=True)
only_algebra = pytest.mark.parametrize("site", ["algebra"], indirect=True)


class Tab:
    """Each action returns once the page has dealt with it."""

    def __init__(self, device, address):
        self.page = device.new_page()
        self.page.goto(address)
        self.settle()

    def settle(self):
        self.page.wait_for_function("!document.body.classList.contains('busy')")

    def reload(self):
        self.page.reload()
        self.settle()

    def button(self, name):
        return self.page.get_by_role("button", name=name)

    def press(self, name):
        self.button(name).click()
        self.settle()

    def key(self, name):
        self.page.keyboard.press(name)
        self.settle()

    def choose_goal(self, goal):
        self.page.get_by_label("Goal").select_option(goal)
        self.settle()

    def text(self, selector="body"):
        return self.page.locator(selector).inner_text()

    def scrolls_sideways(self):
        return self.page.evaluate("document.documentElement.scrollWidth > innerWidth")


class PupilTab(Tab):
    def __init__(self, device, site, learner, goal=""):
        super().__init__(device, f"/?{urlencode({'learner': learner, 'goal': goal})}")
        self.site, self.learner = site, learner
        self.box = self.page.get_by_label("Your answer")
        self.hints = self.page.locator("#hints > li")

    @property
    def task(self):
        """The task on the screen, with its key."""
        place = self.page.evaluate("import('./learner/memory.js').then((m) => m.place.read())")
        return self.site.tutor.task(self.learner, place["task"]["id"])

    @property
    def step(self):
        task = self.task
        return task.problem.steps[task.step]

    def pass_lesson(self):
        if self.button("Try a question").is_visible():
            self.press("Try a question")
        return self

    def take_every_hint(self):
        while not self.button("No more hints").is_visible():
            self.press("hint")

    def enter(self, *, right):
        step = self.step
        if step.type in TYPED:
            self.box.fill(step.correct if right else "987654")
            return
        answer = right_and_wrong(step)[0 if right else 1]
        if step.type == "ordering":
            self._arrange(answer)
        elif step.type == "matching":
            for left, option in answer.items():
                row = self.page.get_by_role("group", name=left, exact=True)
                row.get_by_role("radio", name=option, exact=True).check()
        else:
            options = self.site.tutor.show(self.learner, self.task.id).question.options
            self.page.get_by_role("radio").nth(options.index(str(answer))).check()

    def _arrange(self, order):
        for place, option in enumerate(order):
            shown = [
                text.strip() for text in self.page.locator(".ordering .text").all_inner_texts()
            ]
            for _ in range(shown.index(option) - place):
                self.button(f"Move {option} up").click()

    def answer(self, *, right):
        self.enter(right=right)
        self.page.locator("#check").click()
        self.settle()

    def lose_replies(self, path):
        """The server gets these requests, but the page hears nothing back."""

        def lose(route):
            route.fetch()
            route.abort()

        self.page.route(f"**/api/{path}?*", lose)

    def mend_network(self):
        self.page.unroute_all(behavior="ignoreErrors")


def goal_that_starts_with(site, learner, is_wanted, *, besides=None):
    """A concept that this learner can begin, and whose first step is of the wanted kind."""
    for concept in site.tutor.frontier(learner):
        task = site.tutor.next(learner, goal=concept)
        if concept == besides or not all(step.correct for step in task.problem.steps):
            continue
        if is_wanted(task.problem.steps[task.step]):
            return concept
    raise LookupError("No concept starts with such a step.")


def typed_question(device, site, learner):
    """A tab on a question that has hints and is answered by typing."""
    goal = goal_that_starts_with(site, learner, is_typed_with_hints)
    return PupilTab(device, site, learner, goal).pass_lesson()


def is_typed_with_hints(step):
    return step.type in ("fill_blank", "number") and bool(step.hints)
