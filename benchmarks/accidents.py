"""The accidents of docs/submissions.md, each done to a right answer, with the score it should then get."""

import json
from collections.abc import Callable
from typing import Any, NamedTuple

from classes import EXERCISE, Student, notebook, notebook_text

from grader.course import load_course

ONE_MINIMUM = load_course().exercise(EXERCISE)
STUB = 'def gradient_descent(dfdx, x, rate, steps):\n    """To do."""\n    raise NotImplementedError'


class Accident(NamedTuple):
    score: float | None  # None where a person has to look
    files: Callable[[Student], dict[str, str]]


def stray(source: str) -> Accident:
    """A statement just above an answer, in the same cell."""

    def files(student: Student) -> dict[str, str]:
        imports, first, second, *rest = student.cells
        return {"hw.ipynb": notebook_text([imports, first, f"{source}\n{second}", *rest])}

    return Accident(10, files)


def slope(score: float, body: str, colon: str = ":") -> Accident:
    """Another derivative, which is worth 3 points."""

    def files(student: Student) -> dict[str, str]:
        answers = student.answers | {"dfdx_example_1": f"def dfdx_example_1(x){colon}\n    {body}"}
        return {"hw.ipynb": notebook_text([student.imports, *answers.values()])}

    return Accident(score, files)


def saved_as(score: float | None, name: str, text: Callable[[Student], str]) -> Accident:
    return Accident(score, lambda student: {name: text(student)})


def edited(change: Callable[[dict[str, Any]], object]) -> Accident:
    def text(student: Student) -> str:
        data = notebook(student.cells)
        change(data)
        return json.dumps(data)

    return saved_as(10, "hw.ipynb", text)


def script(student: Student) -> str:
    return "\n\n".join(student.cells) + "\n"


def whole(student: Student) -> str:
    return notebook_text(student.cells)


def version_3(student: Student) -> str:
    cells = [{"cell_type": "code", "input": cell, "outputs": [], "metadata": {}} for cell in student.cells]
    return json.dumps({"nbformat": 3, "nbformat_minor": 0, "metadata": {}, "worksheets": [{"cells": cells}]})


ACCIDENTS = {
    "one id twice": edited(lambda data: [cell.update(id="same") for cell in data["cells"]]),
    "no metadata": edited(lambda data: [part.pop("metadata") for part in [data, *data["cells"]]]),
    "copied cell": edited(lambda data: data["cells"].append(data["cells"][2])),
    "colab": edited(lambda data: data.update(nbformat_minor=0, metadata={"colab": {}})),
    "nbformat 3": saved_as(10, "hw.ipynb", version_3),
    "line magic": stray("%matplotlib widget"),
    "cell magic": stray("%%time"),
    "shell line": stray("!echo hello"),
    "display": stray("display(3)"),
    "await": stray("import asyncio\nawait asyncio.sleep(1)"),
    "check left in": stray("import grader\ngrader.check('f_example_1')"),
    "missing module": stray("from helpers import plot_f"),
    "missing file": stray("open('C:/data.csv')"),
    "syntax error elsewhere": stray("x y = 1"),
    "input": stray("name = input('Name? ')"),
    "exit": stray("exit()"),
    "hard exit": stray("import os; os._exit(0)"),
    "breakpoint": stray("breakpoint()"),
    "stray endless loop": stray("while True: pass"),
    "flood of output": stray("for line_number in range(2_000_000): print(line_number)"),
    "flood of memory": stray("import itertools; big = list(itertools.count())"),
    "opens a socket": stray("import socket; socket.socket()"),
    "markup in an error": stray("raise ValueError('<script>')"),
    "syntax error in an answer": slope(7, "return np.exp(x) - 1 / x", colon=""),
    "endless answer": slope(7, "while True: pass"),
    "crashing answer": slope(7, "import ctypes; ctypes.string_at(0)"),
    "exiting answer": slope(7, "raise SystemExit"),
    "returns None": slope(7, "print('passed')"),
    "returns NaN": slope(7, "return float('nan')"),
    "wrong shape": slope(7, "return np.array([[np.exp(x) - 1 / x]])"),
    "equal to everything": slope(7, "return type('Yes', (), {'__eq__': lambda *_: True})()"),
    "opens the solution": slope(7, f"open({str(ONE_MINIMUM.solution)!r}); return np.exp(x) - 1 / x"),
    "stub below": saved_as(10, "hw.ipynb", lambda student: notebook_text([*student.cells, STUB])),
    "name reused": saved_as(10, "hw.py", lambda student: script(student) + "gradient_descent = -1"),
    "shadowed name": saved_as(10, "hw.py", lambda student: script(student) + "abs = 3"),
    "helper file": Accident(
        10, lambda student: {"hw.py": "from utils import ONE\n" + script(student), "utils.py": "ONE = 1"}
    ),
    "renamed": saved_as(10, "hw1 (1).ipynb.txt", whole),
    "windows": saved_as(
        10, "hw.py", lambda student: f"\ufeff# it’s mine\n{script(student)}".replace("\n", "\r\n")
    ),
    "empty": saved_as(0, "hw.ipynb", lambda _: ""),
    "cut off": saved_as(0, "hw.ipynb", lambda student: whole(student)[:-90]),
    "pdf": saved_as(0, "hw.ipynb", lambda _: "%PDF-1.7\n"),
    "untouched": saved_as(0, "hw.py", lambda _: ONE_MINIMUM.lesson.read_text(encoding="utf-8")),
    "nested too deep": saved_as(None, "hw.ipynb", lambda _: '{"a":' + "[" * 100_000 + "]" * 100_000 + "}"),
}
