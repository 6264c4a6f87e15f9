"""Builds the seeded notebooks of the differential test from habits and answers."""

import random
import re
from dataclasses import dataclass, field
from textwrap import indent

import differential_habits as habits
from differential_answers import EXERCISES, solution

NEW_CELL, AFTER_FAILURE = "\n----\n", "\n~~~~\n"
CHECK = "# check "  # starts a cell that only the kernel gets; the task's name follows


@dataclass
class Sample:
    name: str
    exercise: str
    blocks: list[str] = field(default_factory=list)
    files: dict[str, str] = field(default_factory=dict)
    habits: list[str] = field(default_factory=list)
    may_hold: bool = False

    @property
    def cells(self) -> list[str]:
        """As handed in."""
        text = NEW_CELL.join(block for block in self.blocks if not block.startswith(CHECK))
        return text.replace(AFTER_FAILURE, "\n").split(NEW_CELL)

    @property
    def kernel_cells(self) -> list[str]:
        """With each task checked where its answer is finished, and again at the end."""
        last = [CHECK + task for task in EXERCISES[self.exercise].tasks]
        return NEW_CELL.join(self.blocks + last).replace(AFTER_FAILURE, NEW_CELL).split(NEW_CELL)

    def pick(self, draw: random.Random, table: dict, task: str = ""):
        name = draw.choice(list(table))
        self.habits.append(f"{task}: {name}" if task else name)
        return table[name]


def make_sample(number: int, seed: int = 0, mended: bool = False) -> Sample:
    """With `mended`, it is the same notebook but for a right answer to the task that others call."""
    draw = random.Random(f"{seed} {number}")
    sample = Sample(f"sample-{number:05}", draw.choice(list(EXERCISES)))
    exercise = EXERCISES[sample.exercise]
    home = sample.pick(draw, habits.HOMES) if draw.random() < 0.15 else None
    sample.blocks.append(sample.pick(draw, habits.IMPORTS))
    code, later = ["import numpy as np"], []
    for task in exercise.tasks:
        own = random.Random(draw.random())  # so that mending one answer changes no other
        plain = mended and task == exercise.shared
        setup, definition, after = _answer(sample, own, task, plain, python_only=home is not None)
        later += after
        if home:
            code += [*setup, definition]
            continue
        if draw.random() < 0.5:
            sample.blocks.append(sample.pick(draw, habits.SLOW if draw.random() < 0.01 else habits.BESIDE))
        binding = sample.pick(draw, habits.BINDINGS, task) if draw.random() < 0.4 else "DEF"
        sample.blocks += [*setup, _bound(binding, task, definition, sample.exercise), CHECK + task]
    if home:
        cell, files = home
        everything = "\n".join(code).replace(NEW_CELL, "\n")
        sample.blocks.append(cell.replace("NAMES", ", ".join(exercise.tasks)).replace("ALL", everything))
        sample.blocks += [CHECK + task for task in exercise.tasks]
        sample.files |= {name: text.replace("ALL", everything) + "\n" for name, text in files.items()}
    for cell in later:  # any of them may be what finishes an answer
        sample.blocks += [cell, *(CHECK + task for task in exercise.tasks)]
    if draw.random() < 0.3:
        task = draw.choice(list(exercise.tasks))
        sample.blocks.append(sample.pick(draw, habits.AFTERWARDS, task).replace("TASK", task))
    written = "\n".join([*sample.blocks, *sample.files.values()])
    # `%pylab` brings NumPy's `sum`, and only older versions of that take an iterator.
    sample.may_hold |= "%pylab" in written and "sum(pool.map" in written
    sample.files |= {name: text for name, (sign, text) in habits.SENT_FILES.items() if sign in written}
    return sample


def _answer(
    sample: Sample, draw: random.Random, task: str, plain: bool, python_only: bool
) -> tuple[list[str], str, list[str]]:
    """The cells above the answer, its definition, and the cells that come later."""
    source = solution(sample.exercise)[task]
    if plain:
        return [], source, []
    if draw.random() < 0.2:
        old, new = draw.choice(EXERCISES[sample.exercise].tasks[task].mistakes)
        assert old in source, f"the solution of {task} no longer has {old!r}"
        source = source.replace(old, new)
        sample.habits.append(f"{task}: wrong, with {new!r}")
    tables = [habits.INSIDE] * draw.choice([0, 1, 1, 2]) + [habits.CRASHING] * (draw.random() < 0.12)
    setup, later = [], []
    for table in tables:
        usable = {name: habit for name, habit in table.items() if not python_only or _suits_a_file(habit)}
        habit = sample.pick(draw, usable, task)
        sample.may_hold |= habit.may_hold
        source = _changed(source, habit)
        setup += [habit.setup.replace("TASK", task)] if habit.setup else []
        later += [habit.later.replace("TASK", task)] if habit.later else []
    return setup, source.replace("TASK", task), later


def _suits_a_file(habit: habits.Inside) -> bool:
    """A file that fails half way is lost whole in a kernel, and the grader is meant to be kinder."""
    fails_to_load = habit in habits.CRASHING.values() and (
        habit.annotation or habit.decorator or habit.first.startswith("print '")
    )
    return not (habit.later or fails_to_load or re.search("^(%|~~~~)", f"{habit.setup}\n{habit.first}", re.M))


def _changed(source: str, habit: habits.Inside) -> str:
    header = re.search(r"^def \w+\((\w+)(: [^,)]+)?(.*)\n", source, re.M)
    assert header
    above, body = source[: header.start()], source[header.end() :]
    line = header[0]
    if habit.annotation:
        line = f"{source[header.start() : header.end(1)]}: {habit.annotation}{header[3]}\n"
    body = re.sub(r"(?<=for _ in )(.*)(?=:)", lambda steps: habit.loop.replace("STEPS", steps[0]), body)
    if habit.result != "VALUE":
        body = re.sub(r"(?<=return )(.*)", lambda value: habit.result.replace("VALUE", f"({value[0]})"), body)
    first = indent(habit.first.replace("ARG", header[1]) + "\n", "    ") if habit.first else ""
    return above + (f"@{habit.decorator}\n" if habit.decorator else "") + line + first + body


def _bound(binding: str, task: str, definition: str, exercise: str) -> str:
    parts = {
        "TASK": task,
        "DEF": definition,
        "INDENTED": indent(definition, "    "),
        "OTHER": definition.replace(f"def {task}(", f"def my_{task}("),
        "RIGHT": solution(exercise)[task],
    }
    return re.sub("|".join(parts), lambda found: parts[found[0]], binding)
