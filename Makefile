PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt

.PHONY: demo quick test check faults

demo: .venv/product
	$(BIN)/inkgate demo

quick: .venv/tools
	$(BIN)/pytest --numprocesses 2 tests/unit

test: .venv/tools
	$(BIN)/pytest --numprocesses 2 --dist loadgroup

check: .venv/tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

faults: .venv/tools
	INKGATE_TEST_FAULT_CAPTURES=2000 $(BIN)/pytest --capture=no --quiet \
		tests/integration/test_fault_run.py tests/integration/test_cluster.py

.venv/product: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	@echo "Installing inkgate into .venv"
	$(INSTALL) --editable .
	@touch $@

.venv/tools: .venv/product
	$(INSTALL) --editable '.[dev]'
	@touch $@
