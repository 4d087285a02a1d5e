# The first of these for which ONNX Runtime has a wheel, or else any that is new enough.
INTERPRETERS := python3 python3.14 python3.13 python3.12 python3.11 python3.15 python
first_with = $(shell for name in $(INTERPRETERS); do \
	$$name -c 'import sys; sys.exit(not $(1))' 2>/dev/null && echo $$name && break; done)
WITH_ONNX_RUNTIME := (3, 11) <= sys.version_info < (3, 15)
NEW_ENOUGH := (3, 11) <= sys.version_info
PYTHON ?= $(or $(call first_with,$(WITH_ONNX_RUNTIME)),$(call first_with,$(NEW_ENOUGH)),python3)
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check

.PHONY: run test test-lowest test-models lint bench pins

run: .venv/.installed
	$(BIN)/sentikappa serve $(ARGS)

test: .venv/.installed-dev
	$(BIN)/pytest --numprocesses 2 --dist loadfile $(ARGS)

# The oldest releases that pyproject.toml allows, in a second environment.
test-lowest: .venv/.installed-dev
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python .venv/lowest
	$(LOWEST) --resolution lowest-direct -e '.[parquet]'
	$(BIN)/uv pip freeze --quiet --python .venv/lowest --exclude-editable > .venv/lowest/versions.txt
	$(LOWEST) --group test -c .venv/lowest/versions.txt
	.venv/lowest/bin/pytest --numprocesses 2 --dist loadfile $(or $(ARGS),$(MAIN_JOBS))
MAIN_JOBS := tests/reading tests/interface tests/models tests/store/test_migrations.py \
	$(patsubst %,tests/systems/test_%.py,tokens deberta) \
	$(patsubst %,tests/api/test_%.py,datasets experiments guards shares)
LOWEST := $(BIN)/uv pip install --quiet --python .venv/lowest

# The tests that download the real language models or run PyTorch, which this installs.
test-models: .venv/.installed-dev
	$(INSTALL) -c requirements-dev.txt torch==2.13.0 transformers==5.27.1
	TEST_REAL_MODELS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile $(or $(ARGS),$(WITH_MODELS))
WITH_MODELS = $(shell grep -rlE --include='test_*.py' \
	'REAL_MODELS|needs_real_models|needs_transformers|lacks_pytorch' tests)

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

bench: .venv/.installed-dev
	$(BIN)/python -m benchmarks.targets $(ARGS)

# Run it after changing the dependencies in pyproject.toml.
pins: .venv/.installed-dev
	$(BIN)/uv pip compile pyproject.toml $(PINNING) -o requirements.txt
	$(BIN)/uv pip compile pyproject.toml $(PINNING) --extra parquet --group dev \
		-c requirements.txt -o requirements-dev.txt
PINNING := --quiet --universal --python-version 3.11 --no-annotate --custom-compile-command 'make pins'

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("sentikappa needs Python 3.11 or newer: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/.installed: requirements.txt pyproject.toml | $(BIN)/python
	@echo "Installing into .venv; this takes a minute or two."
	$(INSTALL) -r requirements.txt -e .
	@$(BIN)/python -c 'from sentikappa.systems.language_models.onnx_session import missing_runtime as m; print(m() or "Installed.")'
	@touch $@

.venv/.installed-dev: requirements-dev.txt .venv/.installed
	$(INSTALL) -r requirements-dev.txt
	@touch $@
