# `make run` and `make test` need only Python 3.11 or later. The rest is in docs/developing.md.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt
TORCH := torch==2.13.0
PORT ?= 8470

.PHONY: run test lint generate data bench pins
run: $(VENV)/installed
	$(BIN)/emenda serve --example --port $(PORT)

test: $(VENV)/installed-dev node_modules/installed
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile $(TESTS)

lint: $(VENV)/installed-dev node_modules/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	npx tsc
	npx biome ci --error-on-warnings
	buf lint protos
	$(BIN)/python scripts/generate_stubs.py --check
	$(BIN)/python scripts/generate_reference.py --check

generate: $(VENV)/installed-dev
	$(BIN)/python scripts/generate_stubs.py
	$(BIN)/python scripts/generate_reference.py

data: $(VENV)/installed
	$(BIN)/python scripts/download_data.py

bench: $(VENV)/installed-dev
	$(BIN)/python benchmarks/speed.py
	$(BIN)/python benchmarks/scale.py
	$(BIN)/python benchmarks/keystrokes.py
	$(BIN)/python benchmarks/splitting.py --test --samples 12
	$(BIN)/python benchmarks/search.py
	$(BIN)/python benchmarks/lexicon_speed.py
	$(BIN)/python benchmarks/language_labels.py
	$(BIN)/python benchmarks/curve.py marseille
	$(BIN)/python benchmarks/within_batch.py
	$(BIN)/python benchmarks/analyses.py stop review start

pins: $(VENV)/installed-dev
	$(BIN)/python scripts/pin_versions.py

# On Linux, PyPI's torch brings gigabytes of CUDA libraries. Without a GPU, try the CPU build first.
$(VENV)/installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit("Emenda needs Python 3.11 or later: try make PYTHON=python3.11" * (sys.version_info < (3, 11)) or 0)'
	$(BIN)/python -m pip --version >/dev/null 2>&1 || $(PYTHON) -m venv $(VENV)
	@echo "Installing into $(VENV). The first time, this takes a few minutes."
	@if [ "$$(uname)" = Linux ] && ! nvidia-smi >/dev/null 2>&1; then \
		$(PIP) --no-deps --retries 0 --timeout 15 --index-url https://download.pytorch.org/whl/cpu \
			$(TORCH) 2>/dev/null || echo "PyTorch's CPU index is out of reach: using the usual one."; \
	fi
	$(PIP) $(TORCH) --editable .
	@touch $@

$(VENV)/installed-dev: $(VENV)/installed
	$(PIP) --editable '.[dev]'
	@touch $@

# Only the checks need Node. Without it, the tests that do are skipped.
node_modules/installed: package.json package-lock.json
	@if command -v npm >/dev/null; then npm ci --silent && touch $@; fi

include deploy/targets.mk
