"""Two requests to glibc's allocator, which left to itself keeps hundreds of megabytes."""

import ctypes
import platform

_M_ARENA_MAX = -8  # From malloc.h.


def share_among_threads() -> None:
    """Otherwise each thread that has run the model keeps a heap of tens of MB for good."""
    if glibc := _glibc():
        glibc.mallopt(_M_ARENA_MAX, 1)


def give_back() -> None:
    """Return what has been freed to the system."""
    if glibc := _glibc():
        glibc.malloc_trim(0)


def _glibc() -> ctypes.CDLL | None:
    return ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
