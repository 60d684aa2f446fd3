"""The temporary folder of a run, which holds the guest's memory as a sparse file."""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .disk import MEMORY_BYTES
from .settings import RunError

# A linker that fails removes its output, and so frees this much at most.
NEARLY_FULL_BYTES = 4 << 20


def unwind_on_signals() -> None:
    """So that the folder is removed. A signal that is ignored, as under nohup, stays so."""
    for ending in (signal.SIGHUP, signal.SIGTERM):
        if signal.getsignal(ending) == signal.SIG_DFL:
            signal.signal(ending, lambda number, _: sys.exit(128 + number))


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """A full disk shows in many ways, such as SIGBUS in QEMU, so any failure leads to a look."""
    unwind_on_signals()
    with tempfile.TemporaryDirectory(prefix="kprof-") as name:
        folder = Path(name)
        os.environ["TMPDIR"] = name  # so the compiler's files are on that disk too
        try:
            yield folder
        except (RunError, OSError, subprocess.CalledProcessError) as error:
            if shutil.disk_usage(folder).free >= NEARLY_FULL_BYTES:
                raise
            raise RunError(
                f"{error}\nkprof: {folder.parent} is full; set TMPDIR to a folder with room for "
                f"the guest's memory, up to {MEMORY_BYTES >> 20} MiB") from error
