PYTHON ?= python3
NEWEST_PYTHON ?= python3.14
OLDEST_PYTHON ?= python3.11
VENV ?= .venv
BIN := $(VENV)/bin

# Each "name>=version" that pyproject.toml declares below [project], as "name==version".
LOWEST = $(shell sed -n '/^\[project\]/,$$p' pyproject.toml | grep -oE '"[a-z][^"]*>=[0-9.]+"' | sed 's/>=/==/')

.PHONY: demo test test-newest test-lowest test-once lint docs bench report

demo: $(VENV)/product
	$(BIN)/warpseek demo

test: $(VENV)/dev
	$(BIN)/pytest -n auto
	NUMBA_CPU_NAME=generic $(BIN)/pytest -n auto -m kernels

test-newest:
	$(MAKE) test-once VENV=$(VENV)-newest PYTHON=$(NEWEST_PYTHON)

test-lowest:
	$(MAKE) test-once VENV=$(VENV)-lowest PYTHON=$(OLDEST_PYTHON) PINS='$(LOWEST)'

# Its kernels are kept apart, as one version of Numba removes those that another has cached.
test-once: $(VENV)/dev
	NUMBA_CACHE_DIR=$(abspath $(VENV))/kernels $(BIN)/pytest -n auto $(ARGS)

lint: $(VENV)/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: $(VENV)/docs
	$(BIN)/sphinx-build --quiet --fail-on-warning --keep-going --conf-dir docs --doctree-dir build/doctrees . build/site
	cp build/site/README.html build/site/index.html

# For example: make bench ARGS="search --quick"
bench: $(VENV)/dev
	$(BIN)/python -m bench $(ARGS)

report: $(VENV)/dev
	$(BIN)/python -m bench.report $(ARGS)

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)

$(VENV)/product: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	touch $@

$(VENV)/docs: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable ".[docs]"
	touch $@

$(VENV)/dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable ".[dev]" $(PINS)
	touch $@
