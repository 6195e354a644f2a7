"""Run a command, and fail if it and its children ever hold more than a number of bytes."""

import contextlib
import sys
import time

import psutil

limit, *command = sys.argv[1:]
process, peak = psutil.Popen(command), 0
while process.poll() is None:
    with contextlib.suppress(psutil.Error):
        family = [process, *process.children(recursive=True)]
        peak = max(peak, sum(member.memory_info().rss for member in family))
    time.sleep(0.05)
print(f"Peak memory: {peak / 1e6:.0f} MB, of {float(limit) / 1e6:.0f} MB allowed")
sys.exit(process.returncode or peak > float(limit))
