PYTHON ?= python3
BIN := .venv/bin
LOCK := $(BIN)/uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate
BENCHMARKS := gateway intake mail_backlog wide.http wide.platforms wide.files wide.commands console dashboard reading \
	learning studio storage fairness scale faults

.PHONY: demo install test chromium test-pg16 lint lock bench

demo: install
	$(BIN)/scapbot demo $(if $(PORT),--port $(PORT))

install: .venv/runtime.installed

# The tests start many processes, which would each compile the source anew.
unexport PYTHONDONTWRITEBYTECODE

test: .venv/checks.installed
	$(MAKE) --no-print-directory -j 2 lint chromium
	$(BIN)/pytest -q -n 3 --dist worksteal

chromium: .venv/checks.installed
	$(BIN)/python -m tests.chromium

# The oldest that is supported: PostgreSQL 16 with pgvector 0.7.
test-pg16: chromium
	$(BIN)/pytest -q -n 2 --postgres=16

lint: .venv/checks.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: chromium
	@failed=; for name in $(BENCHMARKS); do \
		echo "== $$name"; $(BIN)/python -m benchmarks.$$name || failed="$$failed $$name"; done; \
		test -z "$$failed" || { echo "Failed:$$failed"; exit 1; }

# Needs no fresh install, which the old lock would refuse once a range has moved past it. Run `make lint` once first.
lock:
	$(LOCK) pyproject.toml -o requirements/runtime.txt
	$(LOCK) pyproject.toml --extra checks --constraint requirements/runtime.txt -o requirements/checks.txt

.venv/runtime.installed: pyproject.toml requirements/runtime.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "ScapBot needs Python 3.11 or newer: run make PYTHON=python3.11")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	@echo "Installing ScapBot into .venv (about a minute)..."
	$(BIN)/pip install --quiet --disable-pip-version-check --constraint requirements/runtime.txt --editable .
	touch $@

.venv/checks.installed: .venv/runtime.installed requirements/checks.txt
	$(BIN)/pip install --quiet --disable-pip-version-check --constraint requirements/checks.txt --editable '.[checks]'
	touch $@
