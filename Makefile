# Each target sets up what it needs in .venv. Only Python 3.11 or newer and make are required.
PYTHON ?= python3
BIN := .venv/bin
PLUGIN := $(dir $(wildcard examples/*/pyproject.toml))

.PHONY: demo quick test lint docs bench installs

demo: .venv/.demo
	$(BIN)/python examples/demo.py

# The tests that do not simulate, compile or start servers. These folders hold only ones that do.
SLOW := $(addprefix tests/,app fitting reports simulation test_docs.py)
quick: .venv/.dev
	$(BIN)/pytest tests -n auto -m "not slow" $(addprefix --ignore=,$(SLOW))

test: .venv/.dev
	$(BIN)/pytest -n auto

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: .venv/.dev
	$(BIN)/mkdocs build --strict

# AREAS="tutor store" runs only those.
bench: .venv/.dev
	$(BIN)/python -m tests.benchmarks $(AREAS)

# Clean installs of the wheel and a git URL, and the tests on the lowest dependency versions.
installs: .venv/.dev
	$(BIN)/pytest tests/installs/check_installs.py

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.demo: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[sql,math]'
	touch $@

.venv/.dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	$(BIN)/python -m pip install --quiet --no-deps --editable $(PLUGIN)
	touch $@
