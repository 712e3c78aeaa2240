"""Settings of the whole process, which the commands may change and the library may not."""

import atexit
import ctypes
import gc
import logging
import os
import platform
import sys

LIBRARY_SETTINGS = {
    "TRANSFORMERS_VERBOSITY": "error",
    "HF_HUB_VERBOSITY": "error",
    "HF_HUB_DISABLE_PROGRESS_BARS": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    # oneDNN keeps a kernel for each shape of batch. Its default of 1,024 takes over half a gigabyte.
    "ONEDNN_PRIMITIVE_CACHE_CAPACITY": "64",
    "LRU_CACHE_CAPACITY": "64",
}
M_TRIM_THRESHOLD, M_MMAP_THRESHOLD = -1, -3  # mallopt(3)


def set_up() -> None:
    for name, value in LIBRARY_SETTINGS.items():
        os.environ.setdefault(name, value)
    logging.getLogger().setLevel(logging.WARNING)
    logging.getLogger("hydra").setLevel(logging.INFO)
    # A corpus is millions of tuples without cycles. So new objects are scanned seldom, and those that last more seldom.
    gc.set_threshold(200_000, 50, 2)
    if platform.libc_ver()[0] == "glibc":  # which would hand each batch's memory back, and fault it in again
        ctypes.CDLL(None).mallopt(M_MMAP_THRESHOLD, 32 * 2**20)
        ctypes.CDLL(None).mallopt(M_TRIM_THRESHOLD, 2**31 - 1)


def leave_at_once() -> None:
    """An exit handler for a run that succeeded. Python would take two seconds more to free torch's objects singly."""
    atexit.unregister(leave_at_once)
    atexit._run_exitfuncs()
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(0)
