"""A process that answers jobs from its standard input, and may be killed at any time."""

import os
import pickle
import signal
import sys
import threading
import time
from contextlib import suppress

import psutil

from kg.sparql.evaluate import evaluate
from ontologies.errors import EnseigneError


def exit_with(server: psutil.Process) -> None:
    """A runaway query must not outlive a server that was killed."""
    with suppress(psutil.Error):
        while server.is_running() and server.status() != psutil.STATUS_ZOMBIE:
            time.sleep(1)
    os._exit(1)


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=exit_with, args=[psutil.Process(int(sys.argv[1]))], daemon=True).start()
    jobs, answers = sys.stdin.buffer, sys.stdout.buffer
    sys.stdout = sys.stderr
    with suppress(EOFError, BrokenPipeError):
        answers.write(pickle.dumps("ready"))
        while True:
            answers.flush()
            job = pickle.load(jobs)
            try:
                answers.write(pickle.dumps(evaluate(job)))
            except EnseigneError as error:
                answers.write(pickle.dumps(error))


if __name__ == "__main__":
    main()
