PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
# `make test LOWEST=1 VENV=.venv-lowest` tests the lowest versions that setup.cfg accepts.
# Those use each other in ways that have since been deprecated.
PINS := $(if $(LOWEST),$(shell sed -nE 's/^ +([a-z0-9-]+)[^>]*>=([0-9.]+).*/\1==\2/p' setup.cfg))

.PHONY: paper test lint benchmark

paper: $(VENV)/.installed
	$(BIN)/adcascade run ads-paper

test: $(VENV)/.installed-dev
	$(BIN)/pytest -q -n auto --dist loadgroup $(if $(LOWEST),-W ignore::DeprecationWarning)

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	mkdir -p build/typecheck/adcascade
	ln -sf $(addprefix ../../../,agents environments experiments policies) build/typecheck/adcascade
	$(BIN)/mypy

benchmark: $(VENV)/.installed
	$(BIN)/python benchmarks/baselines.py

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: setup.cfg | $(BIN)/python
	$(BIN)/python -m pip install -q -e .
	touch $@

$(VENV)/.installed-dev: setup.cfg | $(BIN)/python
	$(BIN)/python -m pip install -q -e ".[viz,cluster,test,lint]" $(PINS)
	touch $@ $(VENV)/.installed
