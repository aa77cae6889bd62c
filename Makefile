PYTHON ?= python3

VENV := .venv
BIN := $(VENV)/bin
CPU_TORCH := torch==2.13.0+cpu
CPU_INDEX := https://download.pytorch.org/whl/cpu

.PHONY: demo test

demo: $(VENV)/.installed
	$(BIN)/hintner demo

test: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist worksteal

# On Linux, PyPI's torch brings gigabytes of CUDA that only an NVIDIA GPU can use.
$(VENV)/.created:
	$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "hintner needs Python 3.11 or later. Name one, as in: make PYTHON=python3.12")'
	$(PYTHON) -m venv $(VENV)
	if [ "$$(uname -s)" = Linux ] && ! nvidia-smi -L >/dev/null 2>&1; then \
		$(BIN)/pip install --no-compile --no-index --no-deps $(CPU_TORCH) 2>/dev/null || \
		$(BIN)/pip install --no-compile --index-url $(CPU_INDEX) --no-deps $(CPU_TORCH); \
	fi
	touch $@

$(VENV)/.installed: pyproject.toml $(VENV)/.created
	$(BIN)/pip install --no-compile --editable .
	touch $@

# This holds the plain install too, so `make demo` need not repeat it.
$(VENV)/.installed-dev: pyproject.toml $(VENV)/.created
	$(BIN)/pip install --no-compile --editable '.[dev]'
	touch $@ $(VENV)/.installed
