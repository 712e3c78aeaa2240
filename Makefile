PYTHON ?= python3
BIN := .venv/bin

.PHONY: install demo test test-scispacy

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[bertscore,dev,generation,launchers,llm,wandb]'
	touch $@

demo: install
	$(BIN)/python evaluate.py experiment=demo output_dir=outputs/demo

test: install test-scispacy
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/pytest

# scispaCy needs numpy 1 and Python 3.12 or older, so it gets an environment of its own.
.venv-scispacy/installed: pyproject.toml constraints-scispacy.txt
	$(PYTHON) -m venv .venv-scispacy
	.venv-scispacy/bin/python -m pip install --quiet --no-compile --constraint constraints-scispacy.txt \
		--editable '.[scispacy]' hypothesis pytest
	touch $@

ifeq ($(shell $(PYTHON) -c 'import sys; print(sys.version_info < (3, 13))'),True)
test-scispacy: .venv-scispacy/installed
	.venv-scispacy/bin/pytest tests/test_umls.py
endif
