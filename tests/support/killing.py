"""Real commands, to be killed on the way."""

import os
import subprocess
import sys
from contextlib import contextmanager, suppress

import psutil


@contextmanager
def running(*arguments, **environment):
    """The command's process, with its messages on `stderr`. It and its workers are killed on leaving."""
    command = [sys.executable, "-m", "kg", *map(str, arguments)]
    with subprocess.Popen(
        command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, encoding="utf-8", env=os.environ | environment
    ) as process:
        try:
            yield process
        finally:
            with suppress(psutil.NoSuchProcess):
                for member in [psutil.Process(process.pid), *psutil.Process(process.pid).children(recursive=True)]:
                    with suppress(psutil.NoSuchProcess):
                        member.kill()


def reach(process, stage):
    """Returns once a verbose build has started that stage."""
    said = []
    for line in process.stderr:
        if line.strip() == f"Stage: {stage}":
            return
        said.append(line)
    raise AssertionError(f"The build ended before its {stage} stage: {''.join(said)}")
