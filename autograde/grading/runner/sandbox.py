"""Confinement without root: Landlock for files, seccomp for everything else.

A runner cannot start a process, so killing it leaves nothing behind.
"""

import ctypes
import errno
import os
import site
import struct
import sys
import sysconfig
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from autograde.files import PACKAGE

# From <linux/landlock.h>. The three system calls have the same numbers on every architecture.
CREATE_RULESET, ADD_RULE, RESTRICT_SELF = 444, 445, 446
WRITE_FILE, READ_FILE, READ_DIR = 1 << 1, 1 << 2, 1 << 3
REMOVE_DIR, REMOVE_FILE, MAKE_DIR, MAKE_REG, REFER = 1 << 4, 1 << 5, 1 << 7, 1 << 8, 1 << 13
PR_SET_PDEATHSIG, PR_SET_SECCOMP, PR_SET_NO_NEW_PRIVS = 1, 22, 38
CLONE_THREAD = 0x10000

SYSTEM_FILES = """/usr/lib /usr/lib64 /usr/local/lib /lib /lib64 /usr/share/fonts
    /usr/share/zoneinfo /etc/ld.so.cache /etc/localtime /etc/mime.types /dev/urandom /dev/zero
    /proc/cpuinfo /proc/meminfo /sys/devices/system/cpu"""
ALLOWED_CALLS = """read readv pread64 write writev pwrite64 lseek close close_range dup dup2 dup3
    pipe pipe2 poll ppoll select pselect6 epoll_create1 epoll_ctl epoll_wait epoll_pwait eventfd2
    stat lstat fstat newfstatat statx statfs fstatfs access faccessat faccessat2 readlink
    readlinkat getdents64 getcwd chdir fchdir mkdir mkdirat rmdir unlink unlinkat rename renameat
    renameat2 ftruncate fsync fdatasync sendfile brk mmap munmap mremap mprotect madvise
    futex set_robust_list set_tid_address rseq sched_yield sched_getaffinity getcpu membarrier
    rt_sigaction rt_sigprocmask rt_sigreturn rt_sigsuspend sigaltstack restart_syscall pause
    nanosleep clock_nanosleep clock_gettime clock_getres gettimeofday time times alarm getitimer
    setitimer getpid getppid gettid getuid geteuid getgid getegid getrusage getrlimit sysinfo
    uname getrandom sendto recvfrom getsockname getsockopt exit exit_group"""
# Landlock does not cover these. They report success and do nothing, so shutil.copy still works.
IGNORED_CALLS = "chmod fchmod fchmodat utimensat"
# Descriptor flags and locks, but no F_SETOWN, which can signal another process.
FCNTL_COMMANDS = (0, 1, 2, 3, 5, 6, 7, 1030)
IOCTL_REQUESTS = (0x5401, 0x5413, 0x5421, 0x5450, 0x5451)  # is it a terminal; blocking; CLOEXEC

_libc = ctypes.CDLL(None, use_errno=True) if sys.platform == "linux" else None


class _Program(ctypes.Structure):
    _fields_ = (("length", ctypes.c_ushort), ("instructions", ctypes.c_char_p))


def why_unavailable() -> str:
    """The reason that this machine has no sandbox, or "" when it has one."""
    if sys.platform != "linux":
        return "it needs Linux"
    try:
        _call("syscall", CREATE_RULESET, 0, 0, 1)
    except OSError:
        return "this kernel has no Landlock, which came with Linux 5.13"
    try:
        import pyseccomp  # noqa: F401
    except (ImportError, RuntimeError, OSError):
        return "the library libseccomp is not installed"
    return ""


def die_with_parent() -> None:
    if _libc:
        _call("prctl", PR_SET_PDEATHSIG, 9, 0, 0, 0)


def restrict_files(scratch: Path, secrets: Sequence[Path]) -> None:
    """From now on, this process and its forks read only Python and write only in `scratch`."""
    version = _call("syscall", CREATE_RULESET, 0, 0, 1)
    refer = REFER if version >= 2 else 0
    ruleset = _call("syscall", CREATE_RULESET, struct.pack("Q", (REFER - 1) | refer), 8, 0)

    def allow(path: Path, access: int) -> None:
        descriptor = os.open(path, os.O_PATH)
        access &= ~0 if path.is_dir() else READ_FILE | WRITE_FILE
        _call("syscall", ADD_RULE, ruleset, 1, struct.pack("=Qi", access, descriptor), 0)
        os.close(descriptor)

    roots = _python_folders()
    # The installed book, and any other installation of it that lies under these folders.
    books = ("autograde/book", "python3*/*-packages/autograde/book")
    hidden = {PACKAGE / "book", PACKAGE.parent / "solutions", PACKAGE.parent / "labs", *secrets}
    hidden |= {found for root in roots for pattern in books for found in root.glob(pattern)}
    hidden = {path.resolve() for path in hidden}
    for root in roots:
        allow(root, READ_DIR if root.is_dir() else READ_FILE)
        for part in _around(root, hidden):
            allow(part, READ_FILE)
    allow(Path(os.devnull), READ_FILE | WRITE_FILE)
    changing = WRITE_FILE | REMOVE_DIR | REMOVE_FILE | MAKE_DIR | MAKE_REG | refer
    allow(scratch, READ_FILE | READ_DIR | changing)
    _call("prctl", PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
    _call("syscall", RESTRICT_SELF, ruleset, 0)
    os.close(ruleset)


def compile_filter() -> bytes:
    """The seccomp program. It is made once, since each fork only has to load it."""
    import pyseccomp as seccomp

    rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.EPERM))

    def allow(name: str, *conditions: tuple[int, int, int]) -> None:
        masked = (seccomp.Arg(at, seccomp.MASKED_EQ, mask, value) for at, mask, value in conditions)
        rules.add_rule(seccomp.ALLOW, name, *masked)

    whole = 2**64 - 1
    for name in ALLOWED_CALLS.split():
        allow(name)
    for name in IGNORED_CALLS.split():
        rules.add_rule(seccomp.ERRNO(0), name)
    for name, flags in (("open", 1), ("openat", 2)):
        # O_RDONLY | O_TRUNC would empty a file that may only be read.
        allow(name, (flags, os.O_TRUNC, 0))
        allow(name, (flags, os.O_ACCMODE, os.O_WRONLY))
        allow(name, (flags, os.O_ACCMODE, os.O_RDWR))
    for command in FCNTL_COMMANDS:
        allow("fcntl", (1, whole, command))
    allow("fcntl", (1, whole, 4), (2, os.O_ASYNC, 0))
    for request in IOCTL_REQUESTS:
        allow("ioctl", (1, whole, request))
    allow("prlimit64", (2, whole, 0))  # read a limit, never set one
    allow("socketpair", (0, whole, 1), (1, 0xF, 1))  # a connected stream pair, for asyncio
    allow("clone", (0, CLONE_THREAD, CLONE_THREAD))
    # The flags of clone3 cannot be inspected. Told that it is missing, libc falls back to clone.
    rules.add_rule(seccomp.ERRNO(errno.ENOSYS), "clone3")
    with tempfile.TemporaryFile() as file:
        rules.export_bpf(file)
        file.seek(0)
        return file.read()


def restrict_calls(program: bytes) -> None:
    _call("prctl", PR_SET_SECCOMP, 2, ctypes.byref(_Program(len(program) // 8, program)), 0, 0)


def _python_folders() -> set[Path]:
    paths: list[str | Path] = [
        *SYSTEM_FILES.split(),
        *(sysconfig.get_path(name) for name in ("stdlib", "platstdlib", "purelib", "platlib")),
        *site.getsitepackages(),
        *(path for path in sys.path if path.endswith("-packages")),
        *(Path(prefix) / "lib" for prefix in (sys.prefix, sys.base_prefix)),
        # In an editable checkout, these are all that lies outside the installation.
        *(PACKAGE.parent / name for name in ("autograde", "labkit", "datasets")),
    ]
    return {Path(path).resolve() for path in paths if os.access(path, os.R_OK)}


def _around(path: Path, hidden: set[Path]) -> Iterator[Path]:
    """Cover `path` except for what is hidden in it. Landlock can only allow."""
    if path in hidden or path.is_symlink():
        return
    if any(path in secret.parents for secret in hidden if secret.exists()):
        for child in path.iterdir():
            yield from _around(child, hidden)
    else:
        yield path


def _call(function: str, *arguments: object) -> int:
    values = (ctypes.c_long(a) if isinstance(a, int) else a for a in arguments)
    result = getattr(_libc, function)(*values)
    if result < 0:
        raise OSError(ctypes.get_errno(), f"{function}: {os.strerror(ctypes.get_errno())}")
    return result
