"""Collects a pytest file once, then runs its cases against one submission after another."""

import inspect
import io
from contextlib import redirect_stderr
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pytest

from grader.course import Exercise
from grader.errors import GraderFault
from grader.judge.budget import Budget
from grader.judge.case_run import CaseRun, Reference, Unchecked
from grader.judge.embedding import pytest_for
from grader.judge.formulas import NotAFormula, evaluates_text, only_formulas
from grader.judge.observations import CallFailed, Observation
from grader.judge.remote import Subject
from grader.limits import Stop
from grader.values.comparison import Mismatch
from grader.values.packing import CannotCross

OWN_FIXTURES = ("compare", "learner", "reference")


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
    uses: frozenset[str] = frozenset()  # what it did with handles that data could have done

    @property
    def title(self) -> str:
        return _title(self.case.item)

    @property
    def last(self) -> Observation | None:
        return self.observations[-1] if self.observations else None

    @property
    def stop(self) -> Stop | None:
        return self.last.outcome.stop if self.last else None

    @property
    def problem(self) -> str:
        """Why a call that returned did not pass, in words that follow the function's name."""
        if isinstance(self.error, Mismatch):
            return str(self.error)
        if isinstance(self.error, CannotCross):
            return f"involved {self.error}"
        if isinstance(self.error, AssertionError | pytest.fail.Exception) and str(self.error):
            return f"did not pass this check: {self.error}"
        return "returned a value that does not pass this check"


class Suite:
    def __init__(self, exercise: Exercise, path: Path) -> None:
        self.exercise, self.path = exercise, path
        self._pytest = pytest_for(exercise, exercise.version)
        self.checks: dict[str, list[Check]] = {name: [] for name in exercise.task_names}
        self.permitted: dict[str, frozenset[str]] = {}  # for each case, the uses that the solution's run made
        self._evaluates_text = evaluates_text(exercise)
        checks: dict[object, Check] = {}
        for item in self._pytest.collect(path):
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
        case_run = CaseRun(case.name, case.task, subject, reference, budget, self.exercise, case.item)
        try:
            with (
                redirect_stderr(io.StringIO()),
                only_formulas(self._evaluates_text),
                case_run.running(self.permitted.get(case.name)),
            ):
                if case.direct is None:
                    self._pytest.run(case.item, case_run)
                else:
                    case.item.obj(**case.direct, **{name: case_run.fixture(name) for name in case.fixtures})
        except GraderFault:
            raise
        except NotAFormula as error:
            if budget.patch:  # only a changed version of the answer
                return Verdict(case, case_run.observations, error.with_traceback(None))
            problem = f"{case.item.name} would run text that is no plain formula, which is not safe: {error}"
            raise GraderFault(f"{self.path}: {problem}. Mark this by hand, or change the test.") from error
        except Unchecked:
            pass
        except (Exception, CallFailed, pytest.fail.Exception, pytest.skip.Exception) as error:
            return Verdict(case, case_run.observations, error.with_traceback(None))
        return Verdict(case, case_run.observations, None, case_run.remote.used)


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
