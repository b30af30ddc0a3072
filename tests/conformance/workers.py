"""Runs trials in child processes, so that a crash or a hang costs one verdict."""

import multiprocessing
import signal
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from multiprocessing.connection import Connection, wait
from typing import Generic, TypeVar

from tests.conformance.trial import Outcome, Verdict, Watch

Job = TypeVar("Job")

# A source that onnxruntime mishandles can damage its heap, so a process does not live long.
_JOBS_PER_PROCESS = 100
_SECONDS_PER_JOB = 300


@dataclass
class _Child(Generic[Job]):
    process: multiprocessing.process.BaseProcess
    jobs: deque[Job]
    if_dead: Verdict


def _serve(work: Callable[[Job, Watch], Verdict], jobs: deque[Job], pipe: Connection) -> None:
    for job in jobs:
        signal.alarm(_SECONDS_PER_JOB)
        try:
            verdict = work(job, lambda if_dead: pipe.send((False, if_dead)))
        except Exception as error:
            verdict = Verdict(Outcome.CRASH, f"the test itself fails: {error!r}"[:160], repr(error))
        pipe.send((True, verdict))


def run_all(
    work: Callable[[Job, Watch], Verdict], jobs: Sequence[Job], processes: int = 1
) -> Iterator[tuple[Job, Verdict]]:
    context = multiprocessing.get_context("fork")
    unexplained = Verdict(Outcome.CRASH, "the process died")
    batches = deque(deque(jobs[at : at + _JOBS_PER_PROCESS]) for at in range(0, len(jobs), _JOBS_PER_PROCESS))
    children: dict[Connection, _Child[Job]] = {}
    while batches or children:
        while batches and len(children) < processes:
            reader, writer = context.Pipe(duplex=False)
            process = context.Process(target=_serve, args=(work, batches[0], writer), daemon=True)
            process.start()
            writer.close()
            children[reader] = _Child(process, batches.popleft(), unexplained)
        ready = wait(list(children))
        for pipe, child in [(pipe, child) for pipe, child in children.items() if pipe in ready]:
            try:
                final, verdict = pipe.recv()
            except EOFError:
                child.process.join()
                del children[pipe]
                if child.jobs:
                    yield child.jobs.popleft(), child.if_dead
                    batches.appendleft(child.jobs)
                continue
            child.if_dead = unexplained if final else verdict
            if final:
                yield child.jobs.popleft(), verdict
