"""Places paths, axes and labels on a chart, in the units of its SVG."""

import math
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

WIDTH, HEIGHT = 420, 300
LEFT, RIGHT, TOP, BOTTOM = 52, 412, 8, 262
INSET = 9  # keeps a marker for a point beyond the edge wholly inside
FAR = 1e4  # browsers draw coordinates much larger than this wrongly
RAMP = ((26, 152, 80), (250, 204, 21), (215, 48, 39))  # green, yellow, red
MOST_LABELS = 9


class Spot(NamedTuple):
    """Where a step is drawn."""

    number: int
    x: float
    y: float
    shape: str = "dot"  # or "arrow" for a point off the chart, or "cross" where f has no value
    angle: int = 0  # of an arrow


class Label(NamedTuple):
    x: float
    y: float
    text: str


class Frame(NamedTuple):
    """The part of the plane that a chart shows."""

    left: float
    right: float
    bottom: float
    top: float

    def x(self, across: float) -> float:
        return _bounded(LEFT + (across - self.left) / (self.right - self.left) * (RIGHT - LEFT))

    def y(self, up: float) -> float:
        return _bounded(BOTTOM - (up - self.bottom) / (self.top - self.bottom) * (BOTTOM - TOP))

    def spots(self, steps: Iterable[tuple[int, float, float | None]]) -> list[Spot]:
        """Places (number, across, up). A step with no height stays level with the one before it."""
        placed: list[Spot] = []
        for number, across, up in steps:
            x = self.x(across)
            y = self.y(up) if up is not None else placed[-1].y if placed else TOP + INSET
            beyond_x, beyond_y = (x > RIGHT) - (x < LEFT), (y > BOTTOM) - (y < TOP)
            if up is not None and not (beyond_x or beyond_y):
                placed.append(Spot(number, x, y))
                continue
            x, y = min(max(x, LEFT + INSET), RIGHT - INSET), min(max(y, TOP + INSET), BOTTOM - INSET)
            angle = round(math.degrees(math.atan2(beyond_y, beyond_x)))
            placed.append(Spot(number, x, y, "cross" if up is None else "arrow", angle))
        return placed

    def angle(self, slope: float) -> float:
        """Of a line with this slope as it appears on the chart, in degrees."""
        rise = slope / (self.top - self.bottom) * (BOTTOM - TOP)
        return round(-math.degrees(math.atan2(rise, (RIGHT - LEFT) / (self.right - self.left))), 1)


def _bounded(coordinate: float) -> float:
    return round(coordinate * 10) / 10 if -FAR < coordinate < FAR else math.copysign(FAR, coordinate)


def ticks(
    low: float, high: float, place: Callable[[float], float], least: float = 0
) -> list[tuple[float, str]]:
    """Round numbers, at least `least` apart, with their places and just enough digits to tell them apart."""
    rough = max((high - low) / 6, least)
    decade = 10.0 ** math.floor(math.log10(rough))
    gap = next(decade * factor for factor in (1, 2, 5, 10) if decade * factor >= rough)
    digits = max(5, 1 + math.ceil(math.log10(max(abs(low), abs(high), gap) / gap)))
    values = (n * gap for n in range(math.ceil(low / gap), math.floor(high / gap) + 1))
    return [(place(value), short(value, digits)) for value in values]


def short(number: float | None, digits: int = 6) -> str:
    if number is None:
        return "undefined"
    return f"{number + 0.0:.{digits}g}".replace("-", "−").replace("nan", "NaN")


def trail(spots: Sequence[Spot]) -> str:
    """The data of an SVG path that joins the spots. A step wholly off the chart gets no line."""
    moves = (
        f"{'L' if before and 'dot' in (before.shape, spot.shape) else 'M'}{spot.x} {spot.y}"
        for before, spot in zip((None, *spots), spots, strict=False)
    )
    return "".join(moves)


@lru_cache(maxsize=64)
def backdrop(frame: Frame, lines: tuple[tuple[tuple[float, float], ...], ...]) -> str:
    """The curve or the contours, as the data of one SVG path."""
    return "".join("M" + " ".join(f"{frame.x(x)},{frame.y(y)}" for x, y in line) for line in lines if line)


@lru_cache(maxsize=64)
def colours(count: int) -> tuple[str, ...]:
    """From green at the first step, through yellow, to red at the last."""
    shades = []
    for index in range(count):
        position = 2 * index / max(count - 1, 1)
        half = min(int(position), 1)
        channels = zip(RAMP[half], RAMP[half + 1], strict=True)
        shades.append("#" + bytes(round(a + (b - a) * (position - half)) for a, b in channels).hex())
    return tuple(shades)


def coloured(spots: Sequence[Spot]) -> list[tuple[Spot, str]]:
    """Each spot with its colour, except those that a later one would hide."""
    pairs = zip(spots, colours(len(spots)), strict=True)
    return list({(round(spot.x), round(spot.y)): (spot, colour) for spot, colour in pairs}.values())


def squares(spots: Iterable[Spot]) -> str:
    """The data of one SVG path with a square on each spot."""
    return "".join(dict.fromkeys(f"M{spot.x - 3.5:.1f} {spot.y - 3.5:.1f}h7v7h-7z" for spot in spots))


def labels(spots: Sequence[Spot], parts_at: int | None) -> list[Label]:
    """Step numbers for as many spots as have room, the most telling ones first."""
    placed: list[Label] = []
    parting = [index for index, spot in enumerate(spots) if spot.number == parts_at]
    for index in (0, *parting, len(spots) - 1, *range(1, len(spots) - 1)):
        spot, before, after = spots[index], spots[max(index - 1, 0)], spots[min(index + 1, len(spots) - 1)]
        # On a steep stretch the space above a spot is taken by the path, so the number moves aside.
        run, fall = after.x - before.x, after.y - before.y
        aside = math.copysign(10, run * fall) if abs(fall) > abs(run) / 2 else 0
        x = min(max(spot.x + aside, LEFT + 12), RIGHT - 14)
        y = spot.y - 11 if spot.y > TOP + 21 else spot.y + 22
        if all(abs(x - other.x) > 24 or abs(y - other.y) > 16 for other in placed):
            placed.append(Label(x, y, str(spot.number)))
            if len(placed) == MOST_LABELS:
                break
    return placed
