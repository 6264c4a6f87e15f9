"""The messages that call a learner's function, and say what happened."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from fnmatch import fnmatchcase
from typing import Annotated, Any

from msgspec import Meta, Struct

from grader.limits import Stop
from grader.protocol.patches import Patch
from grader.values.comparison import show
from grader.values.packing import Linked, Packed

MAX_PATH_POINTS = 2_000
MAX_FRAMES = 8
MAX_MISSES = 100
MAX_PRINTED = 1_000
Text = Annotated[str, Meta(max_length=MAX_PRINTED)]
Point = Annotated[tuple[float, ...], Meta(min_length=1, max_length=2)]


class Query(ABC):
    """As the only argument of a call, asks for something about the function in place of its value."""

    @abstractmethod
    def of(self, function: Callable[..., Any]) -> Any: ...

    @abstractmethod
    def written(self, task: str) -> tuple[str, str]:
        """The call as a report shows it, and a sentence that explains it."""


class Extras(Struct, frozen=True):
    """As the last argument of a call: its keywords, and the random generators that a test has touched."""

    keywords: dict[str, Any]
    generators: dict[str, Any] = {}

    def __repr__(self) -> str:
        return ", ".join(f"{name}={show(value)}" for name, value in self.keywords.items())


class Class(Struct, array_like=True):
    """Enough about a class to make handles to its instances."""

    number: int
    name: Text
    module: Text
    is_importable: bool
    bases: list[int]
    members: list[str]  # the special methods that it has and, if it is the learner's, its public names


class Parcel(Struct, tag="parcel", tag_field="is", omit_defaults=True):
    """A value that crosses a link, with all else that the other end has yet to hear."""

    value: Packed = None
    classes: Annotated[list[Class], Meta(max_length=2_000)] = []
    changed: list[Packed] = []
    dropped: list[int] = []
    taken_over: dict[int, Linked] = {}  # a test's objects, and the copies of them that have been changed
    generators: Packed = None
    stdout: str = ""
    stderr: str = ""
    warnings: Packed = None
    is_first: bool = False  # of a new link
    without_grad: bool = False
    reseeds: bool = False
    wants_warnings: bool = False


class Call(Struct):
    """Answered by an `Outcome`, after any number of `Ask`s."""

    name: str  # of a function or, with a parcel, of an operation
    arguments: tuple[Any, ...] | Packed | Parcel  # packed when they come from another process
    max_calls: int
    fuel: int | None = None  # lines of the learner's code that may run
    observe: bool = False  # record the path and the output
    patch: Patch | None = None


class Raised(Struct, frozen=True, omit_defaults=True):
    kind: Text
    message: Text
    frames: Annotated[list[tuple[Text, int]], Meta(max_length=MAX_FRAMES)] = []
    module: Text = ""  # that lacks the attribute. With none, the attribute is a missing library.
    cls: Text = ""  # the module's class, if it is that which lacks it
    attribute: Text = ""
    filename: Text = ""
    errno: int = 0  # its own, or that of the exception which it began as
    called: Text = ""  # the library's function in which it was raised, as in `DataFrame.mean`
    outdated: Text = ""  # a library whose earlier versions accepted these very values

    @property
    def is_colabs(self) -> bool:
        """`google.colab` could not be imported."""
        return (self.module, self.attribute) in (("", "google"), ("google", "colab"))

    def is_met_by(self, opened: str) -> bool:
        """Whether the search for data that this was a step of has succeeded, once that file is opened."""
        return self.is_colabs or fnmatchcase(opened, self.filename.replace("\\", "/").rpartition("/")[2])

    @property
    def is_numerical(self) -> bool:
        """What `math` raises where NumPy returns inf or NaN: a wrong path, not broken code."""
        outside = self.kind == "ValueError" and self.message.startswith(("math domain", "expected a "))
        return outside or self.kind in ("OverflowError", "FloatingPointError")


class Outcome(Struct, tag=True, omit_defaults=True):
    value: Packed = None
    raised: Raised | None = None
    stop: Stop | None = None
    calls: int = 0
    unused: list[int] = []  # positions of function arguments that were never called
    lines: int = 0
    changed_arguments: bool = False
    path: Annotated[list[Point], Meta(max_length=MAX_PATH_POINTS)] = []
    printed: Text = ""
    flooded: bool = False
    missed: Annotated[list[Raised], Meta(max_length=MAX_MISSES)] = []  # in all calls so far
    opened: list[Text] = []  # after a miss: the files that were there for this call
    refusal: Text = ""  # what the value is, if it cannot cross
    is_confused: bool = False  # the parcel could not be opened, so the link has to be replaced
    parcel: Parcel | None = None  # answers one: it holds the value, or the exception
    tried: "list[Outcome]" = []  # answers a `Screen`: one for each of its patches

    @property
    def returned(self) -> bool:
        return not (self.raised or self.stop)

    @property
    def is_broken_code(self) -> bool:
        """It raised, and not because a limit or a runaway path made it."""
        return self.raised is not None and not (self.stop or self.raised.is_numerical)


class Ask(Struct, tag=True):
    """A call of a function in another process, or of an operation on a link. Answered by an `Outcome`."""

    name: str
    arguments: Packed | Parcel
