"""Collects a pytest file once, then runs its cases against one submission after another."""

import inspect
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pytest
from _pytest.runner import runtestprotocol

from grader.course import Exercise
from grader.course.private import importing
from grader.errors import GraderFault
from grader.judge.closeness import Mismatch
from grader.judge.trial import Budget, CallFailed, Observation, Reference, Subject, Trial
from grader.testing import COURSE_SEED

OWN_FIXTURES = ("compare", "learner", "reference")
UNWANTED_PLUGINS = (
    *("terminal", "terminalprogress", "cacheprovider", "capture", "logging", "warnings", "faulthandler"),
    *("unraisableexception", "threadexception", "stepwise", "junitxml", "pastebin", "doctest", "debugging"),
)


@dataclass(frozen=True, eq=False)
class Case:
    name: str
    task: str
    item: pytest.Function
    # With nothing but parameters and our fixtures, the function is called directly: pytest's
    # set-up and reporting would cost ten times as much as the case itself.
    direct: dict[str, Any] | None
    fixtures: tuple[str, ...]


@dataclass(frozen=True)
class Check:
    """A test function. It earns its share of a task's points only when every case passes."""

    title: str
    hint: str
    cases: list[Case]


@dataclass(frozen=True)
class Verdict:
    case: Case
    observations: list[Observation]
    error: BaseException | None

    @property
    def title(self) -> str:
        return _title(self.case.item)

    @property
    def last(self) -> Observation | None:
        return self.observations[-1] if self.observations else None

    @property
    def problem(self) -> str:
        """Why a call that returned did not pass, in words that follow the function's name."""
        if isinstance(self.error, Mismatch):
            return str(self.error)
        if isinstance(self.error, AssertionError) and str(self.error):
            return f"did not pass this check: {self.error}"
        return "returned a value that does not pass this check"


class _Plugin:
    def __init__(self) -> None:
        self.trial: Trial
        self.errors: list[str] = []
        self.raised: list[BaseException] = []

    def pytest_configure(self, config: pytest.Config) -> None:
        config.addinivalue_line("markers", "task(name, hint): the task that this test gives points for")

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if not report.passed:
            self.errors.append(str(report.longrepr).strip().rpartition("\n")[2].removeprefix("E").strip())

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_makereport(self, call: pytest.CallInfo[None]) -> None:
        if call.excinfo:  # a skip or an expected failure too: points need an explicit pass
            self.raised.append(call.excinfo.value)

    @pytest.fixture
    def compare(self) -> object:
        return self.trial.fixture("compare")

    @pytest.fixture
    def learner(self) -> object:
        return self.trial.fixture("learner")

    @pytest.fixture
    def reference(self) -> object:
        return self.trial.fixture("reference")


class Suite:
    def __init__(self, exercise: Exercise, path: Path) -> None:
        self.exercise, self.path = exercise, path
        self._plugin = _Plugin()
        self.checks: dict[str, list[Check]] = {name: [] for name in exercise.task_names}
        checks: dict[object, Check] = {}
        for item in self._collect():
            marker = item.get_closest_marker("task")
            if marker is None or marker.args[0] not in self.checks or not isinstance(item, pytest.Function):
                raise GraderFault(f'{path}: give {item.name} a @task("name") that exercise.toml lists.')
            key = (marker.args[0], item.parent, item.originalname)
            if key not in checks:
                checks[key] = Check(_title(item), marker.kwargs.get("hint", ""), [])
                self.checks[marker.args[0]].append(checks[key])
            checks[key].cases.append(_case(item, marker.args[0], len(checks[key].cases)))

    def cases(self, task: str) -> list[Case]:
        return [case for check in self.checks[task] for case in check.cases]

    def run(self, case: Case, subject: Subject | None, reference: Reference, budget: Budget) -> Verdict:
        trial = Trial(case.name, case.task, subject, reference, budget, self.exercise.limits)
        try:
            if case.direct is None:
                self._run_through_pytest(case.item, trial)
            else:
                case.item.obj(**case.direct, **{name: trial.fixture(name) for name in case.fixtures})
        except GraderFault:
            raise
        except (Exception, CallFailed, pytest.fail.Exception, pytest.skip.Exception) as error:
            return Verdict(case, trial.observations, error.with_traceback(None))
        return Verdict(case, trial.observations, None)

    def _run_through_pytest(self, item: pytest.Function, trial: Trial) -> None:
        self._plugin.trial = trial
        self._plugin.raised = []
        runtestprotocol(item, log=False, nextitem=None)
        if self._plugin.raised:
            raise self._plugin.raised[0]

    def _collect(self) -> list[pytest.Item]:
        if not self.path.is_file():
            raise GraderFault(f"{self.path} is missing.")
        folder = str(self.path.parent)
        arguments = ["-c", os.devnull, "--rootdir", folder, "--confcutdir", str(self.path.parent.parent)]
        arguments += ["--import-mode=importlib", "--assert=plain", "--disable-plugin-autoload"]
        # Otherwise pytest would run a conftest.py from the current folder, perhaps a student's.
        arguments.append("--noconftest")
        arguments += [f"-pno:{name}" for name in UNWANTED_PLUGINS]
        seed = COURSE_SEED.set(self.exercise.seed)
        try:
            with importing(self.exercise), _without_pytest_settings():
                config = pytest.Config.fromdictargs({"tbstyle": "short"}, arguments)
                config.pluginmanager.register(self._plugin)
                config.pluginmanager._noconftest = False
                config.pluginmanager._loadconftestmodules(
                    self.path, "importlib", self.path.parent, consider_namespace_packages=False
                )
                config._do_configure()
                session = pytest.Session.from_config(config)
                config.hook.pytest_sessionstart(session=session)
                # Collected as a module, because pytest would read [ ] or :: in a path as a selection.
                items = list(session.genitems(pytest.Module.from_parent(session, path=self.path)))
        except Exception as error:
            raise GraderFault(f"{self.path} cannot be collected: {error}") from error
        finally:
            COURSE_SEED.reset(seed)
        if self._plugin.errors:
            raise GraderFault(f"{self.path} cannot be collected: {self._plugin.errors[0]}")
        return items


@contextmanager
def _without_pytest_settings() -> Iterator[None]:
    """A `-k` left in someone's shell must not change a grade."""
    saved = {
        name: os.environ.pop(name) for name in ("PYTEST_ADDOPTS", "PYTEST_PLUGINS") if name in os.environ
    }
    try:
        yield
    finally:
        os.environ.update(saved)


def _title(item: pytest.Function) -> str:
    summary = " ".join((inspect.getdoc(item.obj) or "").partition("\n\n")[0].split())
    return summary or item.originalname.removeprefix("test_").replace("_", " ").capitalize()


def _case(item: pytest.Function, task: str, number: int) -> Case:
    parameters = dict(item.callspec.params) if hasattr(item, "callspec") else {}
    fixtures = tuple(name for name in item.fixturenames if name not in parameters)
    marks = list(item.iter_markers())
    given = [
        mark.args[0]
        for mark in marks
        if mark.name == "parametrize" and mark.args and not mark.kwargs.get("indirect")
    ]
    named = {
        name.strip() for names in given for name in (names.split(",") if isinstance(names, str) else names)
    }
    is_simple = (
        item.cls is None
        and set(fixtures) <= set(OWN_FIXTURES)
        and named == set(parameters)
        and set(item.fixturenames) == set(inspect.signature(item.obj).parameters)
        and all(mark.name in ("task", "parametrize") for mark in marks)
        and not inspect.iscoroutinefunction(item.obj)
    )
    name = ".".join(filter(None, [item.cls and item.cls.__name__, item.originalname]))
    return Case(f"{task} {name}[{number}]", task, item, parameters if is_simple else None, fixtures)
