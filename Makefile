PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: paper test lint docs figures benchmark

paper: $(VENV)/.installed
	$(BIN)/adcascade run ads-paper

test: $(VENV)/.installed-dev
	$(BIN)/pytest -q -n auto --dist loadgroup

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	mkdir -p build/typecheck/adcascade
	ln -sf $(addprefix ../../../,agents environments experiments policies) build/typecheck/adcascade
	$(BIN)/mypy

# A warning, such as a broken link or anchor, is an error. Each build reads every page afresh.
docs: $(VENV)/.installed-docs
	rm -rf build/docs
	$(BIN)/sphinx-build -q -W --keep-going -c docs -d build/docs/.doctrees . build/docs
	cp build/docs/README.html build/docs/index.html

figures: $(VENV)/.installed
	$(BIN)/python benchmarks/gallery.py
	$(BIN)/python benchmarks/tutorial.py

benchmark: $(VENV)/.installed
	$(BIN)/python benchmarks/baselines.py

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: setup.cfg | $(BIN)/python
	$(BIN)/python -m pip install -q -e .
	touch $@

$(VENV)/.installed-dev: setup.cfg | $(BIN)/python
	$(BIN)/python -m pip install -q -e ".[viz,cluster,test,lint]"
	touch $@ $(VENV)/.installed

$(VENV)/.installed-docs: setup.cfg | $(BIN)/python
	$(BIN)/python -m pip install -q -e ".[docs]"
	touch $@ $(VENV)/.installed
