"""Functions of one variable, with paths and tangents on them."""

import base64
import io
from collections.abc import Iterable, Mapping
from types import FunctionType
from typing import Any

import numpy as np

from grader.descent.plots import canvas
from grader.descent.plots.canvas import (
    Array,
    Function,
    drawable,
    heights,
    padded,
    panels,
    skipped_while_grading,
)

Span = tuple[float, float]
MAX_SLIDER_STEPS = 200


@skipped_while_grading
def curve(f: Function, span: Span, tangents: Iterable[float] = (), title: str = "") -> None:
    """Draws f over `span`, with its tangent at each of the given points."""
    with panels(title=title) as [axes]:
        _draw_curve(axes, f, span)
        for x in tangents:
            _draw_tangent(axes, f, x, reach=0.09 * (span[1] - span[0]), label=f"tangent at {x:.4g}")
            axes.legend()


@skipped_while_grading
def descent(f: Function, paths: Mapping[str, Any], span: Span | None = None, title: str = "") -> None:
    """Draws each path on the curve of f, in a panel of its own."""
    steps = {label: drawable(path).ravel() for label, path in paths.items()}
    low, high = span or padded(np.concatenate([[], *steps.values()]), 0.25)
    with panels(len(steps), title) as all_axes:
        for axes, (label, xs) in zip(all_axes, steps.items(), strict=True):
            _draw_curve(axes, f, (low, high))
            ys = heights(f, xs)
            canvas.draw_path(axes, xs, ys)
            lost = np.flatnonzero(~((low <= xs) & (xs <= high) & np.isfinite(ys)))
            if lost.size:
                label += "\n" + _mark_exit(axes, xs, ys, lost[0])
            axes.set_title(label)


@skipped_while_grading
def tangent_slider(f: Function, path: Any) -> None:
    """Shows a slider that moves the tangent along the path. It needs no widgets and no network."""
    xs = drawable(path).ravel()
    ys = heights(f, xs)
    usable = np.flatnonzero(np.isfinite(ys))
    if not usable.size:
        print("The path has no point on the curve, so there is no tangent to show.")
        return
    shown = usable[np.linspace(0, usable.size - 1, min(usable.size, MAX_SLIDER_STEPS)).astype(int)]
    low, high = padded(xs[usable], 0.3)
    readings = [f"step {k}: {_variable(f)} = {xs[k]:.5g}, slope = {_slope(f, xs[k]):.3g}" for k in shown]
    with panels(show=lambda figure: _show_slider(figure, readings)) as [axes]:
        _draw_curve(axes, f, (low, high))
        canvas.draw_steps(axes, xs, ys)
        axes.set_ylim(padded(ys, 0.3))
        for index, step in enumerate(shown):
            _draw_tangent(axes, f, xs[step], 0.25 * (high - low), color=canvas.BLUE, gid=f"tangent-{index}")
            axes.lines[-1].set_linestyle("-")


def _draw_curve(axes: Any, f: Function, span: Span) -> None:
    xs = np.linspace(*span, 400)
    ys = heights(f, xs)
    axes.plot(xs, ys, color=canvas.INK, linestyle="-", linewidth=1.6)
    axes.set(xlim=span, ylim=padded(ys, 0.1), xlabel=_variable(f), ylabel=f"f({_variable(f)})")


def _variable(f: Function) -> str:
    """As the function names it, if that is one letter."""
    name = f.__code__.co_varnames[0] if isinstance(f, FunctionType) and f.__code__.co_argcount else ""
    return name if len(name) == 1 else "x"


def _mark_exit(axes: Any, xs: Array, ys: Array, step: int) -> str:
    """Describes a step that the picture cannot hold. If it has no height to aim at, draws a level arrow."""
    if not np.isfinite(xs[step]):
        return f"step {step} has no finite x"
    if np.isfinite(ys[step]):
        return f"step {step} is off the picture, at {xs[step]:.4g}"
    if step:
        tip = np.clip(xs[step], *axes.get_xlim()), ys[step - 1]
        arrow = {"arrowstyle": "->", "color": canvas.GREY, "linestyle": "--"}
        axes.annotate("", tip, (xs[step - 1], ys[step - 1]), arrowprops=arrow, annotation_clip=False)
    return f"step {step} is at {xs[step]:.4g}: no finite f"


def _slope(f: Function, x: float) -> float:
    h = 1e-6 * max(1, abs(x))
    left, right = heights(f, [x - h, x + h])
    return float((right - left) / (2 * h))


def _draw_tangent(axes: Any, f: Function, x: float, reach: float, **style: Any) -> None:
    offsets: Array = np.array([-reach, 0, reach])
    ys = heights(f, [x]) + _slope(f, x) * offsets
    axes.plot(x + offsets, ys, marker="o", markevery=[1], linewidth=2, zorder=5, **style)


def _show_slider(figure: Any, readings: list[str]) -> None:
    from grader.templating import render

    picture = io.StringIO()
    figure.savefig(picture, format="svg", metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"]))
    svg = "<svg" + picture.getvalue().partition("<svg")[2]
    for tangent in figure.findobj(lambda artist: artist.get_gid() not in (None, "tangent-0")):
        tangent.set_visible(False)
    still = io.BytesIO()
    figure.savefig(still, format="png")
    png = base64.b64encode(still.getvalue()).decode("ascii")
    html = render("tangent_slider.html", svg=svg, png=png, readings=readings)
    if canvas.in_notebook():
        from IPython.display import display

        views = {"text/html": html, "text/plain": "A slider that moves the tangent"}
        display(views, raw=True)  # type: ignore[no-untyped-call]
    else:
        canvas.save(".html", lambda file: file.write(f'<!doctype html><meta charset="utf-8">{html}'.encode()))
