# Each target creates .venv and installs what it needs there, the first time it runs.
PYTHON ?= python3
FILE ?= sample_kbs/tweety.kb
BIN := .venv/bin

.PHONY: run test sweep lint

run: .venv/ready
	$(BIN)/kbedit "$(FILE)"

test: .venv/ready-test
	$(BIN)/python -m pytest -n auto --dist worksteal -m "not sweep"

sweep: .venv/ready-test
	$(BIN)/python -m pytest -n auto --dist worksteal -m sweep

lint: .venv/ready-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

.venv/ready: pyproject.toml
	$(PYTHON) scripts/set_up.py
	@touch $@

.venv/ready-%: pyproject.toml
	$(PYTHON) scripts/set_up.py $*
	@touch $@
