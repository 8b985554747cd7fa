# Copy to .github/workflows/ in a repository that keeps its courses in courses/.
# requirements.txt pins graspkit, and any plugins that the courses name.
name: Courses

on: pull_request

permissions:
  contents: read

env:
  COURSE: courses/course.yaml  # the course or manifest that learners are on

jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 2  # the merge commit, and the base branch as its first parent
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"
      - run: pip install -r requirements.txt
      - name: Validate
        run: graspkit validate courses --format github
      - name: Check that no progress is stranded
        run: |
          git worktree add --detach "$RUNNER_TEMP/base" HEAD^1
          if [ -f "$RUNNER_TEMP/base/$COURSE" ]; then
            graspkit diff "$RUNNER_TEMP/base/$COURSE" "$COURSE"
          fi
