PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test test-lite lint install

run: .venv/installed
	$(BIN)/python app.py

test: lint
	OMP_NUM_THREADS=1 $(BIN)/python -m pytest -n 2 --dist loadfile

# The light distribution, in an environment of its own.
test-lite: | $(BIN)/python
	$(PYTHON) -m venv --clear --without-pip build/lite
	$(BIN)/python -m pip --python build/lite/bin/python install --quiet -c requirements.txt ./lite
	cd build && lite/bin/python -I ../tests/lite/check.py

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

install: .venv/installed

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or newer is needed: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/installed: requirements.txt pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -r requirements.txt -e .
	touch $@

.venv/installed-dev: requirements.txt pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -r requirements.txt -e '.[dev]'
	touch $@ .venv/installed
