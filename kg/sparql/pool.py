"""Worker processes that a watchdog kills past the limits of time and memory, as Oxigraph cannot stop a query."""

import os
import pickle
import subprocess
import sys
import threading
import time
from contextlib import suppress

import psutil

from kg.sparql.jobs import Answer, BusyError, QueryJob, QueryMemoryError, QueryTimeoutError, StoreError
from ontologies.errors import EnseigneError, Message

TICK = 0.05
SLOW_CPU, SLOW_WALL = 2.0, 5.0  # seconds, after either of which a query gives way to the others
SLOW_SHARE = 0.75  # of the workers, at most, run such queries
IDLE_LIFE = 120.0
LONGEST_WAIT = 10.0
RESERVED = 2  # further workers, for the application's own queries
LOW_PRIORITY = getattr(psutil, "IDLE_PRIORITY_CLASS", 19)
CRASHED = Message("The query crashed its process. Try a simpler one.")


class Worker:
    def __init__(self) -> None:
        command = [sys.executable, "-P", "-m", "kg.sparql.worker", str(os.getpid())]
        environment = {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)}
        self.process = psutil.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment)
        self.ready = False
        self.since = time.monotonic()
        self.cpu_mark: float | None = None
        self.slow = False
        self.verdict: EnseigneError | None = None

    def run(self, job: QueryJob) -> Answer | EnseigneError:
        try:
            if not self.ready:
                pickle.load(self.process.stdout)
                self.since, self.ready = time.monotonic(), True
            self.process.stdin.write(pickle.dumps(job))
            self.process.stdin.flush()
            outcome: Answer | EnseigneError = pickle.load(self.process.stdout)
        except (EOFError, OSError, ValueError, pickle.UnpicklingError):
            self.verdict = outcome = self.verdict or StoreError(CRASHED)
        return outcome

    def family(self) -> list[psutil.Process]:
        """On Windows a virtual environment's Python is a launcher, whose child does the work."""
        return [self.process, *(self.process.children() if os.name == "nt" else ())]

    def cpu_spent(self) -> float:
        """Since the watchdog first looked at this query."""
        total: float = sum(sum(process.cpu_times()[:2]) for process in self.family())
        self.cpu_mark = self.cpu_mark or total
        return total - self.cpu_mark

    def kill(self, verdict: EnseigneError | None = None) -> None:
        self.verdict = self.verdict or verdict
        with suppress(psutil.Error):
            for process in self.family():
                process.kill()

    def close(self) -> None:
        self.kill()
        self.process.wait()
        for pipe in (self.process.stdout, self.process.stdin):
            with suppress(OSError):
                pipe.close()


class WorkerPool:
    def __init__(self, size: int, timeout: float, megabytes: int) -> None:
        self.size, self.timeout, self.megabytes = size, timeout, megabytes
        self.idle: list[Worker] = []
        self.busy: set[Worker] = set()
        self.waiting = 0
        self.changed = threading.Condition()
        self.closed = threading.Event()
        threading.Thread(target=self._watch, name="query-watchdog", daemon=True).start()

    def run(self, job: QueryJob) -> Answer:
        worker = self._acquire(self.size + RESERVED * job.trusted)
        try:
            outcome = worker.run(job)
        finally:
            self._release(worker)
        if isinstance(outcome, EnseigneError):
            raise outcome
        return outcome

    def close(self) -> None:
        self.closed.set()
        with self.changed:
            for worker in self.busy:
                worker.kill(BusyError(Message("The server is stopping.")))
            while self.idle:
                self.idle.pop().close()

    def _acquire(self, places: int) -> Worker:
        with self.changed:
            if len(self.busy) >= places:
                self.waiting += 1
                patience = LONGEST_WAIT if self.waiting <= 2 * places else 0
                free = self.changed.wait_for(lambda: len(self.busy) < places, patience)
                self.waiting -= 1
                if not free:
                    raise BusyError(Message("Too many queries are waiting. Try again shortly."))
            while self.idle and self.idle[-1].process.poll() is not None:
                self.idle.pop().close()
            worker = self.idle.pop() if self.idle else Worker()
            worker.since, worker.cpu_mark = time.monotonic(), None
            self.busy.add(worker)
            return worker

    def _release(self, worker: Worker) -> None:
        with self.changed:
            self.busy.remove(worker)
            self.changed.notify_all()
            # A lowered priority cannot be raised again.
            if not (worker.verdict or worker.slow or self.closed.is_set()):
                worker.since = time.monotonic()
                self.idle.append(worker)
                return
        worker.close()

    def _watch(self) -> None:
        while not self.closed.wait(TICK):
            with self.changed:
                now = time.monotonic()
                for worker in self.busy:
                    if worker.ready and not worker.verdict and now - worker.since > TICK:
                        with suppress(psutil.Error):
                            self._police(worker, now - worker.since)
                if len(self.idle) > 1 and now - self.idle[0].since > IDLE_LIFE:
                    self.idle.pop(0).close()

    def _police(self, worker: Worker, seconds: float) -> None:
        if seconds > self.timeout:
            why = Message("The query was stopped at the time limit of %(seconds)s s.", seconds=self.timeout)
            worker.kill(QueryTimeoutError(why))
        elif sum(process.memory_info().rss for process in worker.family()) > self.megabytes * 2**20:
            why = Message("The query was stopped at the memory limit of %(megabytes)s MB.", megabytes=self.megabytes)
            worker.kill(QueryMemoryError(why))
        elif not worker.slow and (worker.cpu_spent() > SLOW_CPU or seconds > SLOW_WALL):
            if sum(other.slow for other in self.busy) >= int(self.size * SLOW_SHARE):
                why = Message("Too many long queries are running, so this one was stopped. Try again later.")
                worker.kill(BusyError(why))
            else:
                worker.slow = True
                for process in worker.family():
                    process.nice(LOW_PRIORITY)
