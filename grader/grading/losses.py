"""What did not run while a submission loaded: the notes on it, and whether a task failed because of it."""

import re
import sys
from collections.abc import Callable, Container, Iterable, Iterator, Set
from dataclasses import dataclass
from errno import ENOENT
from functools import cached_property, partial
from itertools import chain
from os.path import basename

from msgspec.structs import replace

from grader.grading import obstacles
from grader.grading.fallbacks import misses_behind, sources_of, statement_in_any_file
from grader.grading.obstacles import Obstacle, obstacle_behind
from grader.limits import OUTPUT_CAP, Stop, explain_stop
from grader.protocol.calls import Outcome, Raised
from grader.protocol.loading import Failure, Loaded
from grader.results import Note, Place
from grader.sandbox.host.schedule import Schedule
from grader.source.compiled import Statement
from grader.source.dependencies import ANY_NAME
from grader.source.libraries import POPULAR
from grader.source.outline import Outline
from grader.source.statements import Broken

MAX_NOTES = 40
MISSING_THINGS = ("FileNotFoundError", "ModuleNotFoundError")


@dataclass(eq=False)
class Loss:
    """A statement that did not finish, with those that failed or were left out because of it."""

    text: str
    place: Place | None
    obstacle: Callable[[], Obstacle | None]  # worked out only if it matters
    stopped: Statement | None = None  # the statement, if it met a limit
    followers: int = 0

    @property
    def note(self) -> Note:
        more = "1 later statement" if self.followers == 1 else f"{self.followers} later statements"
        return Note(f"{self.text} (That also cost {more}.)" if self.followers else self.text, self.place)


class Losses:
    def __init__(
        self, schedule: Schedule, loaded: Loaded, protected: tuple[str, ...], last: int | None = None
    ) -> None:
        """With `last`, the submission is taken to end with the statement at that position."""
        self.schedule, self.program, self.loaded = schedule, schedule.program, loaded
        self.protected, self._last = protected, last
        self._losses: list[Loss] = []
        self._unbound: dict[str, Loss] = {}  # names that may have no value, and why
        self._stale: dict[str, Loss] = {}  # names that may have a value, but not the one that was meant
        self._by_position: dict[int, Loss] = {}
        self._spoiled: dict[int, Set[str]] = {}  # the names that each of those made stale
        self._missing: dict[str, Loss] = {}  # by the message that names a file or a library
        if not self.program.live:
            self._follow_statements()

    def notes(self, flooded: bool) -> tuple[Note, ...]:
        notes = [loss.note for loss in self._losses if loss.text]
        if len(notes) > MAX_NOTES:
            notes[MAX_NOTES - 1 :] = [Note(f"{len(notes) - MAX_NOTES + 1} more statements were skipped.")]
        if self.loaded.flooded_at is not None or flooded:
            text = f"Printing was cut off at the cap of {OUTPUT_CAP:,} characters."
            notes.append(Note(text, self.program.place_of(self.loaded.flooded_at)))
        for name in self.program.files:
            module = name.removesuffix(".py")
            if module != name and module in {"numpy", *POPULAR, *sys.stdlib_module_names}:
                notes.append(Note(f"Your file {name} has the name of a library, and can hide it. Rename it."))
        return tuple(notes)

    def obstacle_to_defining(self, name: str) -> Obstacle | None:
        """For a name that has no value."""
        undefined = Raised("NameError", f"name '{name}' is not defined")
        return obstacles.other_format(self.program) or self.obstacle_to_passing({name}, [undefined])

    def obstacle_to_passing(
        self,
        names: set[str],
        raised: list[Raised],
        was_stopped: bool = False,
        calls: Iterable[Outcome] = (),
        absent: Container[str] = (),
    ) -> Obstacle | None:
        """For a task whose tests used `names`, made these calls and met these exceptions.

        The `absent` files are missing on purpose.
        """
        program = self.program
        reached = program.dependencies.reach(names) | self._read_by_helpers
        if "input" in reached and (was_stopped or any(each.kind == "ValueError" for each in raised)):
            return obstacles.INPUT
        calls = list(calls)
        is_clean = not (self._by_position or self.loaded.missed or any(each.missed for each in calls))
        sources = {} if is_clean else sources_of(reached, self.schedule, self._last, self._by_position)
        losses = [*map(self._loss_behind, raised), *map(self._stale.get, sorted(reached))]
        losses += [self._by_position[at] for at in sources if sources[at] & self._spoiled.get(at, set())]
        missed = () if is_clean else misses_behind(program, self.loaded, sources, raised, calls)
        # An experiment that met a limit while it ran this very answer shows only that the answer is endless.
        tasks = names.intersection(program.exercise.task_names)

        def behind(errors: Iterable[Raised]) -> Iterator[Obstacle | None]:
            unmeant = (
                each for each in errors if each.errno != ENOENT or basename(each.filename) not in absent
            )
            return (obstacle_behind(each, program, self.protected) for each in unmeant)

        found = chain(
            behind(raised),
            (loss.obstacle() for loss in losses if loss and not self._tries_out(loss.stopped, tasks)),
            behind(missed),
        )
        return next(filter(None, found), None)

    def _tries_out(self, statement: Statement | None, tasks: set[str]) -> bool:
        return statement is not None and bool(tasks & self.program.dependencies.reach(statement.names.reads))

    def _loss_behind(self, raised: Raised) -> Loss | None:
        if raised.kind == "NotImplementedError":  # a stub that the lost statement would have replaced
            return next(
                (self._unbound[name] for name in sorted(self.program.stubs) if name in self._unbound), None
            )
        if raised.kind not in ("NameError", "AttributeError", "ImportError"):
            return None
        names = re.findall(r"(?:name|attribute) '(\w+)'", raised.message)
        wildcard = self._unbound.get(ANY_NAME) if raised.kind == "NameError" else None
        return next((self._unbound[name] for name in names if name in self._unbound), wildcard)

    @cached_property
    def _read_by_helpers(self) -> set[str]:
        """By the functions of those files in which something failed."""
        places = (self.program.locate(*failure.helper) for failure in self.loaded.failures if failure.helper)
        files = (self.program.scripts[name] for name in {place.file for place in places if place} if name)
        functions = (s for text in files for s in Outline.of(text).statements if s.is_function)
        return {name for function in functions for name in function.names.reads}

    def _follow_statements(self) -> None:
        """In order, since a name that was lost may be bound again."""
        schedule, program = self.schedule, self.program
        failures: dict[int, list[Failure]] = {}
        for failure in self.loaded.failures:
            failures.setdefault(failure.position, []).append(failure)
        for position, statement in self._in_order():
            if isinstance(statement, Broken):
                text, place = (
                    f"Skipped. SyntaxError: {statement.message}",
                    program.place(position, statement.line),
                )
                loss = self._add(Loss(text, place, partial(obstacles.later_python, statement.source)))
                self._unbound |= dict.fromkeys(statement.binds, loss)
                self._stale |= dict.fromkeys(statement.binds, loss)
                continue
            assert position is not None
            if self._last is not None and position > self._last:
                break
            own = [failure.raised for failure in failures.get(position, ()) if not failure.helper]
            if loss_here := self._loss_at(position, own[0] if own else None):
                self._by_position[position] = loss_here
                is_late = position > schedule.end and loss_here not in self._missing.values()
                self._spoiled[position] = self._taint(statement, loss_here, is_late)
            elif (self._unbound or self._stale) and position not in schedule.experiments:
                for name in statement.binds - statement.names.reads:
                    self._unbound.pop(name, None)
                    self._stale.pop(name, None)
            for failure in (failure for failure in failures.get(position, ()) if failure.helper):
                self._follow_helper(failure)

    def _in_order(self) -> Iterator[tuple[int | None, Statement | Broken]]:
        """Each statement with its position, and each broken one with its cell."""
        broken = sorted(
            self.program.outline.broken, key=lambda pair: (pair[0] or 0, pair[1].line), reverse=True
        )
        for position, statement in enumerate(self.program.statements):
            while broken and (broken[-1][0] or 0, broken[-1][1].line) < (statement.cell or 0, statement.line):
                yield broken.pop()
            yield position, statement
        yield from reversed(broken)

    def _loss_at(self, position: int, raised: Raised | None) -> Loss | None:
        schedule = self.schedule
        if not (
            raised
            or any(position in each for each in (schedule.commands, schedule.stopped, schedule.given_up))
        ):
            return None
        statement, place = self.program.statements[position], self.program.place_of(position)
        if position in schedule.commands:
            return self._add(Loss("Not run, because it is not Python.", place, lambda: obstacles.COMMAND))
        if position in schedule.stopped:
            return self._stopped(statement, place, schedule.stopped[position], position)
        if raised:
            return self._failed(statement, place, raised)
        blamed = self._by_position[schedule.given_up[position]]
        blamed.followers += 1
        return blamed

    def _follow_helper(self, failure: Failure) -> None:
        place = self.program.locate(*failure.helper) if failure.helper else None
        if place and place.file and (statement := statement_in_any_file(place, self.program)):
            if failure.raised:
                loss = self._failed(statement, place, failure.raised)
            else:
                loss = self._stopped(statement, place, Stop.CPU, failure.position)
            self._taint(statement, loss, is_late=False)

    def _stopped(self, statement: Statement, place: Place | None, stop: Stop, position: int) -> Loss:
        seconds, _ = self.schedule.seconds_for(position)
        why = explain_stop(stop, replace(self.program.limits, cpu_seconds=seconds))
        obstacle = None if stop is Stop.CRASH else obstacles.MORE_ROOM
        if "input" in self.program.dependencies.reach(statement.names.reads):
            obstacle = obstacles.INPUT  # it asks again until it gets an answer
        return self._add(Loss(f"Stopped: it {why}.", place, lambda: obstacle, stopped=statement))

    def _failed(self, statement: Statement, place: Place | None, raised: Raised) -> Loss:
        reached = sorted(self.program.dependencies.reach(statement.names.reads))
        cause = self._missing.get(raised.message) or self._loss_behind(raised)
        if cause := cause or next((self._stale[name] for name in reached if name in self._stale), None):
            cause.followers += 1
            return cause

        def obstacle() -> Obstacle | None:
            return obstacle_behind(raised, self.program, self.protected) or obstacles.in_statement(
                statement, raised
            )

        is_stub = raised.kind == "NotImplementedError"  # which its task reports
        text = "" if is_stub else f"Skipped. {raised.kind}: {raised.message}".rstrip(": ")
        loss = self._add(Loss(text, place, obstacle))
        if raised.kind in MISSING_THINGS:
            self._missing[raised.message] = loss
        return loss

    def _add(self, loss: Loss) -> Loss:
        self._losses.append(loss)
        return loss

    def _taint(self, statement: Statement, loss: Loss, is_late: bool) -> Set[str]:
        """Returns the stale names. With `is_late`, the answers were finished, and keep their values."""
        names = statement.names
        binds = names.binds | statement.binds_if_run
        self._unbound |= dict.fromkeys([*binds, *([ANY_NAME] if statement.is_dynamic else [])], loss)
        if statement.is_function:
            stale = binds
        else:  # a block may have got as far as its own definitions, and a module is not spoiled by a call
            stale = self.program.dependencies.variables_changed_by(statement) | (set() if is_late else binds)
            stale -= names.declares
        self._stale |= dict.fromkeys(stale, loss)
        return stale
