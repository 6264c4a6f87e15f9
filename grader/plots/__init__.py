"""The figures that lessons draw. Nothing is drawn, and Matplotlib is not imported, while grading."""

from grader.plots.curves import curve, descent, tangent_slider
from grader.plots.series import convergence, fit, lines
from grader.plots.surfaces import contours
from grader.plots.tracing import trace

__all__ = ["contours", "convergence", "curve", "descent", "fit", "lines", "tangent_slider", "trace"]
