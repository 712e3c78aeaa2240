PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --no-compile --constraint constraints.txt
unexport PYTHONDONTWRITEBYTECODE  # modules are compiled on first use, since few of them are used

.PHONY: install demo test

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(PIP) --editable '.[bertscore,dev,generation,launchers,llm,scispacy,wandb]'
	$(PIP) --no-deps --ignore-requires-python scispacy
	touch $@

demo: install
	$(BIN)/python evaluate.py experiment=demo output_dir=outputs/demo

test: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --num-workers 2
	OMP_WAIT_POLICY=passive $(BIN)/pytest --numprocesses 2 --dist loadfile
