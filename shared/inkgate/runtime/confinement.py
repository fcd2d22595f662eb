"""Takes from a process all that reading a scan does not need, by Linux's own means.

A seccomp filter leaves it no way to write a file, open a connection, start a program or signal
a process. Landlock lets it read only code and fonts. docs/security.md says where each holds.
"""

import ctypes
import errno
import os
import resource
import struct
import sys
from collections.abc import Iterable
from ctypes import c_long, c_uint32, c_void_p
from pathlib import Path

# Beside Python's own path: shared libraries, the fonts that PDFium draws with, and the processor.
_READABLE = (
    f"{sys.base_prefix}/lib",
    *("/lib", "/lib64", "/usr/lib", "/usr/lib64", "/etc/ld.so.cache"),
    *("/usr/share/fonts", "/usr/share/X11/fonts", "/usr/local/share/fonts"),
    *("/proc/cpuinfo", "/sys/devices/system/cpu"),
)
_CALLS = (
    "brk madvise mmap mprotect mremap munmap",
    "close dup2 dup3 fcntl getdents64 lseek pread64 read",
    "access faccessat faccessat2 fstat getcwd lstat newfstatat readlink readlinkat stat statx",
    "recvfrom sendto write",  # on the descriptors that it has already
    "exit exit_group futex rseq sched_getaffinity sched_yield set_robust_list",
    "restart_syscall rt_sigaction rt_sigprocmask rt_sigreturn setitimer sigaltstack",
    "clock_getres clock_gettime clock_nanosleep gettimeofday",
    "getegid geteuid getgid getpid getrandom gettid getuid sysinfo uname",
)
_CLONE_THREAD = 0x10000
# Each is allowed only if that argument, under that mask, has that value.
_LIMITED_CALLS = {
    "openat": (2, os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC, 0),
    "clone": (0, _CLONE_THREAD, _CLONE_THREAD),
}

# From seccomp.h.
_ALLOW, _FAIL_WITH, _MASKED_EQUAL = 0x7FFF0000, 0x00050000, 7
# From prctl.h and landlock.h. The calls' numbers are the same on x86-64 and Arm.
_NO_NEW_PRIVILEGES = 38
_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF, _PATH_BENEATH = 444, 445, 446, 1
_READ_FILE, _READ_FOLDER = 4, 8

_libc = ctypes.CDLL(None, use_errno=True)


def confine() -> None:
    """Confines this process for good, on Linux. Call it while the process has one thread."""
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # a dump would hold a scan
    if sys.platform == "linux":
        _checked(_libc.prctl(_NO_NEW_PRIVILEGES, *map(c_long, (1, 0, 0, 0))))
        if has_landlock():
            _read_only_from(Path(each) for each in (*sys.path, *_READABLE))
        _filter_calls()


def has_landlock() -> bool:
    return bool(_libc.syscall(c_long(_CREATE_RULESET), None, c_long(0), c_long(1)) > 0)


def _read_only_from(paths: Iterable[Path]) -> None:
    """Forbids reading anything else, other processes' memory and variables included."""
    ruleset = _landlock(_CREATE_RULESET, struct.pack("=Q", _READ_FILE | _READ_FOLDER), 8, 0)
    for path in filter(os.path.exists, paths):
        rights = _READ_FILE | _READ_FOLDER if path.is_dir() else _READ_FILE
        place = os.open(path, os.O_PATH)
        _landlock(_ADD_RULE, ruleset, _PATH_BENEATH, struct.pack("=Qi", rights, place), 0)
        os.close(place)
    _landlock(_RESTRICT_SELF, ruleset, 0)
    os.close(ruleset)


def _landlock(*arguments: int | bytes) -> int:
    return _checked(_libc.syscall(*(c_long(a) if isinstance(a, int) else a for a in arguments)))


def _checked(result: int) -> int:
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


def _filter_calls() -> None:
    seccomp = ctypes.CDLL("libseccomp.so.2")
    seccomp.seccomp_init.restype = c_void_p
    # Told that a call does not exist, libraries do without it, or use an older one.
    rules = c_void_p(seccomp.seccomp_init(c_uint32(_FAIL_WITH | errno.ENOSYS)))

    def allow(name: str, *conditions: bytes) -> None:
        # One that this machine lacks is not added, and so stays refused.
        call = seccomp.seccomp_syscall_resolve_name(name.encode())
        seccomp.seccomp_rule_add_array(rules, _ALLOW, call, len(conditions), b"".join(conditions))

    for name in " ".join(_CALLS).split():
        allow(name)
    for name, (argument, mask, value) in _LIMITED_CALLS.items():
        allow(name, struct.pack("=IIQQ", argument, _MASKED_EQUAL, mask, value))
    if failure := -seccomp.seccomp_load(rules):
        raise OSError(failure, f"seccomp: {os.strerror(failure)}")
