"""Which top-level statements a learner process runs, and for how long."""

from collections.abc import Collection, Container, Mapping
from functools import cached_property

from grader.limits import LIBRARY_SECONDS, Stop
from grader.protocol.loading import Timed
from grader.source.libraries import libraries_in, to_preload
from grader.source.magics import FORGETTING
from grader.source.program import Program
from grader.source.slicing import Extent

PATIENCE = 10  # in a whole reading, a statement that an answer needs gets this many times the limit
MAX_STOPPED = 3  # statements, after which only what the answers need is run
MAX_STOPPED_IN_ALL = 12  # after which only definitions are


class Schedule:
    """Shared by all the processes of one reading, so that no statement meets a limit twice."""

    library_factor = 1  # a statement may spend this many times its limit in large libraries

    def __init__(
        self, program: Program, needed: set[int], patient: Container[int] = (), seconds: float | None = None
    ) -> None:
        """The `patient` statements get more time than the limit. `seconds` replaces the limit."""
        self.program, self.needed, self.end = program, needed, len(program.statements)
        self._patient, self._seconds = patient, seconds or program.limits.cpu_seconds
        self.commands = {at for at, s in enumerate(program.statements) if s.magic and s.magic.is_command}
        self.experiments = set(range(self.end)) - needed - self.commands  # which are left out
        self.stopped: dict[int, Stop] = {}
        self.given_up: dict[int, int] = {}  # a statement that was not tried, and the stopped one to blame
        self._lost: set[int] = set()

    def statements(self, after: int = -1, last: int | None = None) -> list[Timed]:
        left_out = self.commands | self.experiments | self._lost | self.given_up.keys()
        return [
            Timed(position, statement.marshalled, *self.seconds_for(position))
            for position, statement in enumerate(() if self.program.live else self.program.statements)
            if position > after and position not in left_out and (last is None or position <= last)
        ]

    @cached_property
    def libraries(self) -> tuple[str, ...]:
        return to_preload(
            self.program, [self.program.statements[each.position] for each in self.statements()]
        )

    def seconds_for(self, position: int) -> tuple[float, float]:
        """In its own code, and in large libraries."""
        seconds = self._seconds
        if position in self._patient and len(self.stopped.keys() - {position}) < MAX_STOPPED:
            return PATIENCE * seconds, max(LIBRARY_SECONDS, PATIENCE * seconds)
        return seconds, self.library_factor * seconds

    def give_up_on(self, position: int, stop: Stop, survived: bool) -> None:
        """Also leaves out the later experiments that call the same functions."""
        statements = self.program.statements
        self.stopped[position] = stop
        # What a block defined before it was stopped may count, so each new process runs it again.
        if not (survived and position in self.needed and hasattr(statements[position].node, "body")):
            self._lost.add(position)
        too_many = len(self.stopped) >= MAX_STOPPED
        if stop is Stop.CRASH and not too_many:
            return
        suspects = statements[position].names.reads & self.program.dependencies.functions
        for later in range(position + 1, len(statements)):
            statement = statements[later]
            is_optional = later not in self.needed or len(self.stopped) >= MAX_STOPPED_IN_ALL
            is_due = later not in self.experiments and not statement.only_declares
            if is_optional and is_due and (too_many or statement.names.reads & suspects):
                self.given_up.setdefault(later, position)


class TaskSchedule(Schedule):
    """For an exercise whose tasks are names, and are tested as they stand when they are finished.

    A lean one leaves out the experiments that no answer needs: drawing, training and trying out are where the
    time goes. A whole one runs the file from top to bottom, and waits longer for what the answers need.
    """

    library_factor = 3  # they load parts of themselves on first use

    def __init__(self, program: Program, whole: bool = False) -> None:
        dependencies, tasks = program.dependencies, program.exercise.task_names
        needed = dependencies.needed(tasks, end := dependencies.finished_at(tasks))
        while max(needed, default=-1) > end:  # an answer is not finished until its helpers are
            needed = dependencies.needed(tasks, end := max(needed))
        super().__init__(program, needed, needed if whole else ())
        self.end = end
        self.experiments = set() if whole else self._experiments()

    def could_matter(self, names: Collection[str]) -> bool:
        """Whether a whole reading might change what these names do."""
        unfinished = self.experiments | (self.stopped.keys() & self.needed)
        if not unfinished:
            return False
        needed, statements = self.program.dependencies.needed(names), self.program.statements
        # A large library has settings of its own, which any use of it may change.
        has_settings = any(libraries_in(statements[position]) for position in needed)
        if unfinished & needed or has_settings and self.own_experiments():
            return True
        own = set(self.own_experiments())
        return bool(own and own & self.program.slicer.needed([(len(statements) - 1, names)], Extent.WARY))

    def changes_after(self, task: str, finished: Mapping[str, int]) -> list[int]:
        """The statements that run after a task is finished, and may change something that it uses."""
        dependencies, found = self.program.dependencies, []
        reached = dependencies.reach([task])
        # What an answer made by `exec` or through `globals()` uses cannot be told.
        is_opaque = not all(dependencies.binders[name] for name in reached & dependencies.tasks)
        for each in self.statements(after=finished.get(task, len(self.program.statements))):
            statement = self.program.statements[each.position]
            changed = statement.binds | dependencies.variables_changed_by(statement)
            forgets = statement.magic is not None and statement.magic.name in FORGETTING
            if changed & reached or statement.is_dynamic or forgets or is_opaque:
                found.append(each.position)
        return found

    def own_experiments(self) -> list[int]:
        """Those that are not the lesson's."""
        return [
            at for at in sorted(self.experiments) if not self.program.is_given(self.program.statements[at])
        ]

    def whole(self) -> "TaskSchedule | None":
        """None if it would do just what this one did."""
        if not (self.experiments or self.stopped.keys() & self.needed):
            return None
        whole = TaskSchedule(self.program, whole=True)
        for position in sorted(self.stopped.keys() - self.needed):
            whole.give_up_on(position, self.stopped[position], survived=False)
        return whole

    def _experiments(self) -> set[int]:
        found: set[int] = set()
        absent: set[str] = set()
        for position, statement in enumerate(self.program.statements):
            if position in self.needed or position in self.commands:
                continue
            reads = statement.names.reads
            tries_out = not statement.is_function and not reads.isdisjoint(
                self.program.dependencies.functions
            )
            is_lessons = self.program.is_given(statement) and not statement.imports
            if tries_out or reads & absent or libraries_in(statement) or is_lessons:
                found.add(position)
                absent |= statement.binds
            else:
                absent -= statement.binds
        return found
