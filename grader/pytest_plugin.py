"""Lets an author run a course's suites with pytest itself, against the solution.

pytest loads this for every project in the environment, so it loads the judge only for such a suite.
"""

from collections.abc import Generator, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from grader.course import Exercise
    from grader.judge.case_run import CaseRun

SUITES = ("test_hidden.py", "test_public.py")
_EXERCISE: "pytest.StashKey[Exercise]" = pytest.StashKey()
_CASE_RUN = pytest.StashKey["CaseRun"]()


def _is_suite(path: Path) -> bool:
    manifest = path.parent.parent.parent / "exercises" / path.parent.name / "exercise.toml"
    return path.name in SUITES and manifest.is_file()


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector: pytest.Collector) -> Generator[None, Any, Any]:
    if not (isinstance(collector, pytest.Module) and _is_suite(collector.path)):
        return (yield)
    from grader.course import load_course
    from grader.errors import UserError
    from grader.judge.embedding import TASK_MARKER, collecting

    path, plugins = collector.path.resolve(), collector.config.pluginmanager
    try:
        exercise = collector.stash[_EXERCISE] = load_course(path.parents[2]).exercise(path.parent.name)
    except UserError as error:
        raise pytest.UsageError(str(error)) from None
    if not plugins.has_plugin("grader-fixtures"):
        collector.config.addinivalue_line("markers", TASK_MARKER)
        plugins.register(_Fixtures(), "grader-fixtures")
    if not exercise.has_solutions or exercise.unavailable:
        reason = exercise.unavailable or "There is no solution here. Test your own work with `grader check`."
        return (yield from _skipped(collector, reason))
    with collecting(exercise):
        return (yield)


def _skipped(collector: pytest.Collector, reason: str) -> Generator[None, Any, Any]:
    vars(collector)["collect"] = lambda: pytest.skip(reason, allow_module_level=True)
    return (yield)


class _Fixtures:
    @pytest.fixture
    def _case_run(self, request: pytest.FixtureRequest) -> Iterator["CaseRun"]:
        from grader.judge.budget import Budget
        from grader.judge.case_run import CaseRun
        from grader.judge.trusted import GENEROUS, SolutionReference, Trusted

        item = request.node
        exercise, marker = (
            item.getparent(pytest.Module).stash.get(_EXERCISE, None),
            item.get_closest_marker("task"),
        )
        if not (exercise and marker and marker.args[0] in exercise.task_names):
            pytest.fail(f'Give {item.name} a @task("name") that exercise.toml lists.', pytrace=False)
        # Without fuel, since counting lines would take the place of a debugger.
        solution, reference = Trusted(exercise, fuel=None), SolutionReference(exercise)
        run = CaseRun(item.name, marker.args[0], solution, reference, Budget(GENEROUS), exercise, item)
        item.stash[_CASE_RUN] = run
        with run.running(None):
            yield run

    @pytest.fixture
    def compare(self, _case_run: "CaseRun") -> object:
        return _case_run.fixture("compare")

    @pytest.fixture
    def learner(self, _case_run: "CaseRun") -> object:
        return _case_run.fixture("learner")

    @pytest.fixture
    def reference(self, _case_run: "CaseRun") -> object:
        return _case_run.fixture("reference")

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_call(self, item: pytest.Item) -> Generator[None, None, None]:
        """Shows the solution's own exception, so that `--pdb` stops in the solution."""
        from grader.judge.case_run import SolutionRaised
        from grader.judge.observations import outcome_of

        try:
            return (yield)
        except BaseException as error:
            run: Any = item.stash.get(_CASE_RUN, None)
            if not (run and (isinstance(error, SolutionRaised) or outcome_of(error))):
                raise
            original = (
                run.reference.solution if isinstance(error, SolutionRaised) else run.subject
            ).last_error
            if original is None:
                raise
            test = error.__traceback__
        raise original.with_traceback(_joined(test, original.__traceback__))


def _joined(*tracebacks: Any) -> Any:
    """As one, without the grader's own frames."""
    entries = []
    for entry in tracebacks:
        while entry:
            if not str(entry.tb_frame.f_globals.get("__name__")).startswith("grader."):
                entries.append(entry)
            entry = entry.tb_next
    joined = None
    for entry in reversed(entries):
        joined = type(entry)(joined, entry.tb_frame, entry.tb_lasti, entry.tb_lineno)
    return joined
