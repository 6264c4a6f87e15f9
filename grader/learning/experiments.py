"""Lets a lesson run from top to bottom before its stubs are filled in."""

from types import TracebackType


class experiment:  # lower case, like `contextlib.suppress`
    """A `with` block that says which function to write first, instead of failing on its stub."""

    def __enter__(self) -> None:
        return None

    def __exit__(self, kind: object, error: BaseException | None, traceback: TracebackType | None) -> bool:
        if not isinstance(error, NotImplementedError) or traceback is None:
            return False
        innermost = traceback
        while innermost.tb_next:
            innermost = innermost.tb_next
        stub, block = innermost.tb_frame, traceback.tb_frame
        # Libraries raise NotImplementedError too, and the learner needs to see theirs.
        if stub is block or stub.f_globals is not block.f_globals:
            return False
        print(f"Write `{stub.f_code.co_name}` first, then run this experiment again.")
        return True
