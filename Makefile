PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed
NATIVE := $(shell find native -type f)

.PHONY: demo test lint docs

demo: $(INSTALLED)
	$(BIN)/ttk e2e -i cases/e2e/torch_ops.csv --cpu
	$(BIN)/ttk kernel -i cases/kernel/add.csv
	$(BIN)/ttk aclnn -i cases/aclnn/aclnn_cat.csv
	@echo; echo "Now a function that is wrong on purpose:"
	$(BIN)/ttk e2e -i cases/e2e/demo/blocked_add.csv --cpu; test $$? -eq 1
	$(BIN)/ttk diagnose last -t partial_block

test: $(INSTALLED)
	$(BIN)/pytest -q -n auto --dist loadfile

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	find native cases tests -name '*.cpp' -o -name '*.h' | xargs $(BIN)/clang-format --dry-run --Werror

# Rewrites the generated pages.
docs: $(INSTALLED)
	$(BIN)/python docs/generate.py

$(INSTALLED): pyproject.toml CMakeLists.txt $(NATIVE)
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable '.[dev]'
	$(BIN)/python -m compileall -q ttk_mcp
	touch $@
