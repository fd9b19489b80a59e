"""A contributor's and an instructor's commands. The tests start with no notebook run."""

import shutil
import subprocess
import sys
import time
from functools import partial

from timing import seconds

from book.tools import BUILD, ROOT


def tables():
    for folder in "executed", "doctrees", "html", "latex", "course":
        shutil.rmtree(BUILD / folder, ignore_errors=True)
    rows = []
    for task in "test", "course":
        run = partial(subprocess.run, [sys.executable, "make.py", task], cwd=ROOT, check=True)
        rows.append({"Command": f"`make {task}`", "Seconds": seconds(run, 1, time.perf_counter)})
    yield "One after the other, once their packages are installed", rows
