PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo test test-docs lint reference benchmarks

demo: $(VENV)/has-core
	$(BIN)/mobius demo

test: $(VENV)/has-test
	$(BIN)/pytest -n auto

# Runs the sh and python blocks of the README and the guides.
test-docs: $(VENV)/has-test
	$(BIN)/pytest -n auto -m guides

lint: $(VENV)/has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

reference: $(VENV)/has-core
	$(BIN)/python docs/write_commands.py

benchmarks: $(VENV)/has-bench
	$(BIN)/python -m benchmarks

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

EXTRAS_test := [test]
EXTRAS_lint := [test,lint]
EXTRAS_bench := [test,bench]

$(VENV)/has-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.$(EXTRAS_$*)'
	touch $@
