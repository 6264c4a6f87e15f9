"""Reads single key presses without waiting for them."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

END_OF_INPUT = "\x04"

if sys.platform == "win32":
    import msvcrt

    @contextmanager
    def key_presses() -> Iterator[Callable[[], str]]:
        def pressed() -> str:
            key = msvcrt.getwch() if msvcrt.kbhit() else ""
            # An arrow or function key arrives as a prefix and then a letter.
            return key + msvcrt.getwch() if key in ("\x00", "\xe0") else key

        yield pressed

else:
    import select
    import termios
    import tty

    @contextmanager
    def key_presses() -> Iterator[Callable[[], str]]:
        keyboard = sys.stdin.fileno()

        def pressed() -> str:
            if not select.select([keyboard], [], [], 0)[0]:
                return ""
            key = os.read(keyboard, 1) or END_OF_INPUT.encode()
            # An arrow or function key arrives as an escape and then some letters.
            if key == b"\x1b" and select.select([keyboard], [], [], 0)[0]:
                key += os.read(keyboard, 16)
            return key.decode("utf-8", errors="replace")

        settings = termios.tcgetattr(keyboard)
        tty.setcbreak(keyboard)
        try:
            yield pressed
        finally:
            termios.tcsetattr(keyboard, termios.TCSADRAIN, settings)
