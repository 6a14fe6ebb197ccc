PYTHON ?= python3
NEWEST_PYTHON ?= python3.14
OLDEST_PYTHON ?= python3.11
VENV ?= .venv
BIN := $(VENV)/bin
CUDA_VENV := $(VENV)-cuda

# Each "name>=version" that pyproject.toml declares below [project], as "name==version".
LOWEST = $(shell sed -n '/^\[project\]/,$$p' pyproject.toml | grep -oE '"[a-z][^"]*>=[0-9.]+"' | sed 's/>=/==/')
SITE_PACKAGES = -c 'import site; print(site.getsitepackages()[0])'
# If the cuda extra needed a NumPy of its own, the kernels compiled with that one are kept apart.
CUDA_CACHE = $(if $(shell ls -d $(CUDA_VENV)/lib/*/site-packages/numpy 2>/dev/null),$(abspath $(CUDA_VENV))/kernels)
CUDA_PYTHON = $(if $(CUDA_CACHE),NUMBA_CACHE_DIR=$(CUDA_CACHE)) $(CUDA_VENV)/bin/python

.PHONY: demo test test-newest test-lowest test-once test-gpu test-gpu-simulated lint docs bench report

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

test-gpu: $(CUDA_VENV)/cupy
	$(CUDA_PYTHON) -c 'import warpseek; warpseek.pairwise([[0], [1]], device="cuda")'
	$(CUDA_PYTHON) -m pytest tests/gpu/exactness.py
	$(CUDA_PYTHON) -m bench gpu --cpu native --out build/gpu.json

test-gpu-simulated: $(CUDA_VENV)/cuda
	NUMBA_ENABLE_CUDASIM=1 $(CUDA_PYTHON) -m pytest tests/gpu/exactness.py
	$(CUDA_PYTHON) -m pytest tests/gpu/toolchain.py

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

# numba-cuda slows every start of Python and holds NumPy back, so it has an environment that only adds to the main one.
$(CUDA_VENV)/cuda: $(VENV)/dev
	$(BIN)/python -m venv $(CUDA_VENV)
	$(BIN)/python $(SITE_PACKAGES) > "$$($(CUDA_VENV)/bin/python $(SITE_PACKAGES))/main.pth"
	$(CUDA_VENV)/bin/pip install --quiet --no-compile --editable ".[cuda]"
	touch $@

$(CUDA_VENV)/cupy: $(CUDA_VENV)/cuda
	$(CUDA_VENV)/bin/pip install --quiet "cupy-cuda13x[ctk]"
	touch $@
