PYTHON ?= python3
BIN := .venv/bin
PYTEST := $(BIN)/pytest -q -n auto --dist loadgroup
export OPENBLAS_NUM_THREADS := 1

.PHONY: study demo test audit bench

study: .venv/book-installed
	$(BIN)/autograde study

demo: .venv/book-installed
	$(BIN)/autograde demo

test: .venv/tools-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/autograde build --check
	$(BIN)/autograde verify
	$(PYTEST) -m "not slow"

audit: .venv/tools-installed
	$(BIN)/autograde verify --seeds 50
	$(PYTEST) -m slow

bench: .venv/book-installed
	$(BIN)/python benchmarks/grading.py

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "The book needs Python 3.11 or newer; try: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv || { rm -rf .venv; exit 1; }

.venv/book-installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet -e .
	touch $@

.venv/tools-installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet -e ".[dev]"
	touch $@ .venv/book-installed
