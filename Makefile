PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt --editable

LOWEST := .venv/lowest
# Between them, these use every library that the package depends on.
LOWEST_TESTS := tests/bundled_course/test_references_autodiff.py tests/bundled_course/test_stochastic.py \
	tests/protocol tests/values tests/intake/test_lms_downloads.py tests/grading/test_as_python_would.py \
	tests/judge/test_library_objects.py tests/learning/test_watch.py tests/reports/test_report_views.py \
	tests/reports/test_notebook_page.py tests/descent/test_figures.py tests/service/test_adjusting.py \
	tests/web/test_access.py tests/test_pytest_plugin.py \
	tests/learning/test_notebook_checks.py::test_the_function_is_checked_as_it_is_defined_now \
	tests/authoring/test_release.py::test_it_has_a_clean_notebook_a_script_and_a_page_with_figures \
	tests/grading/test_holds.py::test_the_syntax_of_a_newer_python_is_held \
	tests/execution/test_cluster.py::test_a_notebook_is_graded_as_it_is_here

.PHONY: demo test test-lowest torch lint benchmark

demo: .venv/installed
	$(BIN)/grader demo

test: .venv/installed-dev
	$(BIN)/pytest --numprocesses auto --dist loadfile

# The oldest version that pyproject.toml allows of each dependency. The tests' own tools stay current.
test-lowest:
	$(PYTHON) -m venv --clear $(LOWEST)
	$(LOWEST)/bin/python -m pip install --quiet uv
	$(LOWEST)/bin/uv pip compile --quiet --python $(LOWEST)/bin/python --resolution lowest-direct \
		--extra cluster --extra tensorflow --output-file $(LOWEST)/lowest.txt pyproject.toml
	$(LOWEST)/bin/uv pip install --quiet --python $(LOWEST)/bin/python --requirement $(LOWEST)/lowest.txt --editable . \
		build hatchling hypothesis nbconvert pexpect playwright pyte pytest-xdist scikit-learn scipy sympy
	$(LOWEST)/bin/grader verify --strict autodiff
	$(LOWEST)/bin/pytest --numprocesses auto --dist loadfile --disable-warnings $(LOWEST_TESTS) \
		--deselect tests/grading/test_as_python_would.py::test_marks_agree_with_a_real_kernel

# PyTorch is large, so `make test` skips its tests until this has been run.
torch: .venv/installed-dev
	$(BIN)/python -m pip install --quiet --constraint constraints.txt torch
	$(BIN)/python -c "import torch"

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

benchmark: .venv/installed-dev
	$(BIN)/python benchmarks/peers.py

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) .
	touch $@

.venv/installed-dev: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) ".[dev,cluster,tensorflow]"
	touch $@ .venv/installed
