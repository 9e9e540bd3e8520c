"""Doing one piece of work for each scene, on this machine's cores or on a cluster."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor, as_completed
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial

from framegate.errors import FORESEEN, FramegateError, message_of
from framegate.instrument.cache import trim_caches
from framegate.instrument.workbench import Progress, Result, Work, Workbench, ignore_progress
from framegate.model.take import Take
from framegate.project.workers import SCENES_WORTH_WORKERS, default_jobs, in_a_worker
from framegate.sources.processes import Killed
from framegate.sources.rendering import Studio

Task = Callable[[Take], Result | FramegateError]


@dataclass(frozen=True)
class Means:
    """How the work is done. None of this changes a result."""

    jobs: int | None = None  # scenes at once; by default one for each core
    cluster: str | None = None  # the address of a Dask scheduler
    cache: bool = True
    progress: Progress = ignore_progress


def for_each_scene(
    work: Work[Result], takes: Sequence[Take], means: Means
) -> tuple[dict[str, Result], dict[str, str]]:
    """Return the results and the errors, in the scenes' order. One scene's error stops no other."""
    if not takes:
        return {}, {}
    with _executor(work, takes, means) as (executor, task):
        futures = [executor.submit(task, take) for take in takes]
        means.progress("", 0, len(takes))
        for done, _ in enumerate(as_completed(futures), 1):
            means.progress("", done, len(takes))
        outcomes = {take.name: future.result() for take, future in zip(takes, futures, strict=True)}
    trim_caches(takes[0].root)
    errors = {name: each for name, each in outcomes.items() if isinstance(each, FramegateError)}
    results = {
        name: each for name, each in outcomes.items() if not isinstance(each, FramegateError)
    }
    return results, {name: _without_root(str(error), takes[0]) for name, error in errors.items()}


def attempt(work: Work[Result], bench: Workbench, take: Take) -> Result | FramegateError:
    """Return the scene's result or its error. A process that was killed gets a second try."""
    try:
        try:
            return work(take, bench)
        except Killed:
            return work(take, bench)
    except FORESEEN as error:
        return FramegateError(message_of(error))


@contextmanager
def _executor(
    work: Work[Result], takes: Sequence[Take], means: Means
) -> Iterator[tuple[Executor, Task[Result]]]:
    if means.cluster:
        from framegate.project.cluster import cluster_executor

        with cluster_executor(means.cluster, takes[0].root) as executor:
            yield executor, partial(_alone, work, means.cache)
        return
    if means.jobs is not None and means.jobs < 1:
        raise FramegateError(f"jobs is {means.jobs}. Give 1 or more.")
    jobs = means.jobs or default_jobs()
    if jobs > 1 and len(takes) >= SCENES_WORTH_WORKERS:
        work = partial(in_a_worker, work)
    pool = ThreadPoolExecutor(jobs, "framegate-scene")
    try:
        with Studio() as studio:
            yield pool, partial(attempt, work, Workbench(studio, means.cache, means.progress))
    finally:
        pool.shutdown(cancel_futures=True)  # after the studio, whose closing interrupts the scenes


def _alone(work: Work[Result], cache: bool, take: Take) -> Result | FramegateError:
    with Studio() as studio:
        return attempt(work, Workbench(studio, cache), take)


def _without_root(message: str, take: Take) -> str:
    """Errors enter the row, which holds no path of this machine."""
    return message.replace(str(take.root / "_")[:-1], "") if take.root.name else message
