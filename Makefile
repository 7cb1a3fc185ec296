# DGL has wheels for Python 3.11 and 3.12 only.
PYTHON ?= $(shell for p in python3.11 python3.12 python3; do $$p -c "" 2>/dev/null && echo $$p && break; done)
BIN := .venv/bin

.PHONY: demo test

demo: .venv/installed
	$(BIN)/keyext rank examples/article.txt --top 10
	$(BIN)/hsent train --data demo --aspects --out runs/demo
	$(BIN)/hsent evaluate runs/demo --data demo
	$(BIN)/hsent report runs/demo --data demo -o runs/model.html
	$(BIN)/hsent insights examples/reviews.csv -o runs/report.html

test: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	npx --yes @biomejs/biome@2.6.12 lint --error-on-warnings hetero_sentiment/analysis/report/*.js
	OMP_NUM_THREADS=1 $(BIN)/pytest -q -n 2 --dist loadfile

.venv/installed: setup.cfg constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[dev,documents,ray,serve]"
	touch $@
