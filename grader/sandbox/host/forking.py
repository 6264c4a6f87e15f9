"""The judge's side of a warm parent."""

import json
import os
import select
import shutil
import socket
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

from grader.errors import GraderFault
from grader.protocol.confinement import Confinement
from grader.sandbox.host.interpreter import CHUNK_BYTES, Child, command, environment


class WarmParent:
    """Forks one child at a time, always into the same, emptied, scratch folder."""

    def __init__(self, confinement: Confinement, libraries: tuple[str, ...]) -> None:
        self.scratch = Path(tempfile.mkdtemp(prefix="grader-")).resolve() / "work"
        self.scratch.mkdir(mode=0o700)
        self.has_child = False
        self.control, far_end = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        self.errors = tempfile.TemporaryFile()  # noqa: SIM115 - open until `close`
        with far_end:
            self.process = subprocess.Popen(
                command("warm_parent", str(far_end.fileno())),
                cwd=self.scratch,
                env=environment(self.scratch),
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=self.errors,
                pass_fds=[far_end.fileno()],
                start_new_session=True,  # Ctrl-C must not stop it before it has cleaned up
            )
        settings = {"method": confinement.method, "protected": confinement.protected, "libraries": libraries}
        self.control.send(json.dumps(settings).encode())

    def start(self, libraries: tuple[str, ...], memory: int) -> Child:
        assert not self.has_child, "a warm parent has one child at a time"
        child_reads, judge_writes = os.pipe()
        judge_reads, child_writes = os.pipe()
        try:
            order = json.dumps({"libraries": libraries, "memory": memory}).encode()
            socket.send_fds(self.control, [order], [child_reads, child_writes])
            return _Forked(self, int(self.control.recv(32)), judge_reads, judge_writes)
        except BaseException as error:
            os.close(judge_reads)
            os.close(judge_writes)
            if isinstance(error, OSError | ValueError):
                raise GraderFault(f"The warm parent process has stopped. {self.complaint()}") from error
            raise
        finally:
            os.close(child_reads)
            os.close(child_writes)

    def complaint(self) -> str:
        self.errors.seek(0)
        return self.errors.read().decode("utf-8", "replace").strip().rpartition("\n")[2]

    def close(self) -> None:
        with suppress(OSError):
            self.control.shutdown(socket.SHUT_RDWR)  # reaches it even if a forked worker holds a copy
        self.control.close()
        self.errors.close()
        if self.process.wait():
            shutil.rmtree(self.scratch.parent, ignore_errors=True)


class _Forked:
    def __init__(self, parent: WarmParent, pid: int, replies: int, requests: int) -> None:
        self.parent, self.pid, self.scratch = parent, pid, parent.scratch
        self.replies, self.requests = replies, requests
        parent.has_child = True
        os.set_blocking(requests, False)  # a child that stops reading must not stop the judge

    def exchange(self, outgoing: bytearray, timeout: float) -> bytes | None:
        if outgoing:
            try:
                del outgoing[: os.write(self.requests, outgoing)]
            except BlockingIOError:
                pass
            except BrokenPipeError:
                outgoing.clear()
        poller = select.poll()
        poller.register(self.replies, select.POLLIN)
        if outgoing:
            poller.register(self.requests, select.POLLOUT)
        ready = dict(poller.poll(timeout * 1000))
        return os.read(self.replies, CHUNK_BYTES) if self.replies in ready else None

    def end(self) -> None:
        self.parent.has_child = False
        with suppress(OSError):
            self.parent.control.send(b"!")
        os.close(self.replies)
        os.close(self.requests)
