"""seccomp: the system calls a learner process may make. All others are refused.

That leaves no network, new processes or signals, and no change to a file's mode, owner or times, or
to another process's limits or priority: Landlock would allow those.
"""

import ctypes
import errno
import fcntl
import os
import signal
import socket
import tempfile
import termios
from collections.abc import Callable
from contextlib import suppress

import pyseccomp as seccomp

ALLOWED = """
    read readv pread64 preadv preadv2 write writev pwrite64 lseek close close_range dup dup2 dup3
    stat lstat fstat newfstatat statx statfs fstatfs access faccessat faccessat2 readlink readlinkat
    getdents getdents64 getcwd chdir fchdir mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2
    creat ftruncate fsync fdatasync pipe pipe2 eventfd2 poll ppoll select pselect6
    epoll_create1 epoll_ctl epoll_wait epoll_pwait sendto recvfrom getsockname
    mmap munmap mremap mprotect madvise brk membarrier mbind get_mempolicy
    futex set_robust_list set_tid_address rseq sched_yield sched_getaffinity getcpu exit exit_group
    rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack restart_syscall pause alarm setitimer getitimer
    clock_gettime clock_getres clock_nanosleep nanosleep gettimeofday time times getrusage getrlimit
    getpid getppid gettid getuid geteuid getgid getegid getgroups uname sysinfo getrandom
""".split()  # noqa: SIM905 - a list would take a hundred lines
# Calls newer than libseccomp 2.4. They have the same number on every architecture that NumPy supports.
RECENT = {"clone3": 435, "close_range": 436, "faccessat2": 439}
CLONE_THREAD = 0x10000
PR_SET_PDEATHSIG, PR_SET_NAME, PR_SET_SECCOMP, PR_SET_NO_NEW_PRIVS = 1, 15, 22, 38
SECCOMP_MODE_FILTER = 2
CAPABILITY_VERSION_3 = 0x20080522
INSTRUCTION_BYTES = 8


class _Program(ctypes.Structure):
    _fields_ = (("length", ctypes.c_ushort), ("instructions", ctypes.c_char_p))


def _number(name: str) -> int:
    number: int = RECENT.get(name) or seccomp.resolve_syscall(seccomp.Arch.NATIVE, name)
    if number == -1:
        raise OSError(f"this libseccomp does not know the system call {name}. Install version 2.4 or later")
    return number


def _compile() -> bytes:
    rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.EPERM))
    # As it takes a filter, the kernel runs it for every system call, which a tree makes quicker than a list.
    with suppress(OSError):  # libseccomp 2.4 makes none
        rules.set_attr(seccomp.Attr.CTL_OPTIMIZE, 2)

    def allow(name: str, *conditions: object) -> None:
        rules.add_rule(seccomp.ALLOW, _number(name), *conditions)

    for name in ALLOWED:
        allow(name)
    # Before Linux 6.2, Landlock misses that opening a file "read-only" with O_TRUNC empties it.
    for name, flags in (("open", 1), ("openat", 2)):
        allow(name, seccomp.Arg(flags, seccomp.MASKED_EQ, os.O_TRUNC, 0))
        for mode in (os.O_WRONLY, os.O_RDWR):
            allow(name, seccomp.Arg(flags, seccomp.MASKED_EQ, os.O_ACCMODE, mode))
    # Threads, but no processes. A filter cannot see clone3's flags; ENOSYS makes libc use clone.
    allow("clone", seccomp.Arg(0, seccomp.MASKED_EQ, CLONE_THREAD, CLONE_THREAD))
    rules.add_rule(seccomp.ERRNO(errno.ENOSYS), _number("clone3"))
    # asyncio wakes itself through a connected pair of sockets, which can reach nothing else.
    pair = (
        seccomp.Arg(0, seccomp.EQ, socket.AF_UNIX),
        seccomp.Arg(1, seccomp.MASKED_EQ, 0xF, socket.SOCK_STREAM),
    )
    allow("socketpair", *pair)
    allow("prlimit64", seccomp.Arg(0, seccomp.EQ, 0), seccomp.Arg(2, seccomp.EQ, 0))
    allow("prctl", seccomp.Arg(0, seccomp.EQ, PR_SET_NAME))
    # Other commands take locks and leases on shared libraries, or send signals.
    for command in (fcntl.F_DUPFD_CLOEXEC, fcntl.F_GETFD, fcntl.F_SETFD, fcntl.F_GETFL, fcntl.F_SETFL):
        allow("fcntl", seccomp.Arg(1, seccomp.EQ, command))
    for command in (termios.TCGETS, termios.FIOCLEX, termios.FIONCLEX, termios.FIONBIO):
        allow("ioctl", seccomp.Arg(1, seccomp.EQ, command))
    with tempfile.TemporaryFile() as file:
        rules.export_bpf(file)
        file.seek(0)
        return file.read()


def prepare() -> Callable[[], None]:
    """Compiles the filter once, which takes longer than a fork. The function returned applies it."""
    instructions = _compile()
    program = _Program(len(instructions) // INSTRUCTION_BYTES, instructions)
    libc = ctypes.CDLL(None, use_errno=True)
    prctl, capset = libc.prctl, libc.capset
    prctl.argtypes = (ctypes.c_int, *[ctypes.c_ulong] * 4)
    this_process, no_capabilities = (ctypes.c_uint32 * 2)(CAPABILITY_VERSION_3, 0), (ctypes.c_uint32 * 6)()

    def apply() -> None:
        if (
            capset(this_process, no_capabilities)
            or prctl(PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0)
            or prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
            or prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, ctypes.addressof(program), 0, 0)
        ):
            raise OSError(ctypes.get_errno(), "seccomp refused the filter")

    return apply
