"""IPython's own shell, for magics and `display`. It has no screen, and starts no other program."""

import os
import sys
from collections.abc import Callable
from functools import cache
from typing import Any, NoReturn

run_file: Callable[[str, dict[str, Any]], None] | None = None  # set when a submission is loaded


@cache
def get_ipython() -> Any:
    from IPython.core.interactiveshell import InteractiveShell
    from IPython.core.profiledir import ProfileDir
    from IPython.utils.syspathcontext import prepended_to_syspath
    from traitlets.config import Config

    class Shell(InteractiveShell):
        def init_profile_dir(self, profile_dir: object) -> None:
            """Making the usual one changes files' modes, which confinement refuses."""
            self.profile_dir = ProfileDir()

        def enable_gui(self, gui: str | None = None) -> None:
            pass

        def enable_matplotlib(self, gui: str | None = None) -> tuple[None, str]:
            return None, "agg"

        def system(self, command: str) -> None:
            pass

        def getoutput(self, *arguments: Any, **keywords: Any) -> NoReturn:
            raise PermissionError("shell commands are not run during grading")

        def safe_execfile(self, fname: str, *where: Any, **options: Any) -> None:
            """For `%run`, which keeps what a file has defined even if it then fails."""
            assert run_file
            with prepended_to_syspath(os.path.dirname(path := os.path.abspath(fname))):
                run_file(path, where[0])

        def showtraceback(self, *arguments: Any, **keywords: Any) -> None:
            """A magic would print an error and go on. It has to be noted."""
            if error := sys.exception():
                raise error

        showsyntaxerror = showtraceback

    main, hook = sys.modules["__main__"], sys.excepthook
    config = Config(HistoryManager={"enabled": False})
    shell = Shell.instance(user_module=main, user_ns=vars(main), config=config, ipython_dir=".")
    sys.excepthook = hook
    return shell


def display(*values: Any, **keywords: Any) -> Any:
    from IPython.display import display

    get_ipython()
    return display(*values, **keywords)  # type: ignore[no-untyped-call]
