PYTHON ?= $(shell command -v python3.11 || command -v python3)
BIN := .venv/bin
LOWEST := .venv/lowest

.PHONY: run test test-lowest lint bench pictures

run: .venv/requirements.installed
	$(BIN)/streamlit run dashboard.py

# Three workers on two cores, since a browser test spends part of its time waiting.
test: .venv/requirements-dev.installed
	$(BIN)/pytest -n 3 --dist worksteal

# The reader and the solvers, on the lowest version of each package that requirements.txt allows.
# Those are pinned first, so that the tests' own packages stay recent and move none of them.
test-lowest: .venv/requirements-dev.installed
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python $(LOWEST)
	$(BIN)/uv pip compile --quiet --python $(LOWEST) --resolution lowest-direct requirements.txt > $(LOWEST)/pins.txt
	$(BIN)/uv pip install --quiet --python $(LOWEST) -r $(LOWEST)/pins.txt -r requirements-dev.txt
	$(LOWEST)/bin/pytest -n 2 tests/data tests/models

lint: .venv/requirements-dev.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# Those two variables pin an older BLAS kernel, which would slow both sides.
bench: .venv/requirements-bench.installed
	env -u OPENBLAS_CORETYPE -u OPENBLAS_L2_SIZE $(BIN)/python -m benchmarks $(ONLY)

# The manual's screenshots, and the spreadsheet of its walkthrough. It needs Chromium.
pictures: .venv/requirements-dev.installed
	$(BIN)/python -m docs.walkthrough.pictures

.venv/%.installed: %.txt requirements.txt requirements-dev.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet -r $<
	touch $@

$(BIN)/python:
	$(PYTHON) -m venv .venv
