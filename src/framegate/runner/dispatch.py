"""Doing one piece of work for each scene, on this machine's cores or on a cluster."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor, as_completed
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial

from framegate.cache import trim_caches
from framegate.errors import FORESEEN, FramegateError, message_of
from framegate.model.spec import SceneSpec
from framegate.pipeline.context import Progress, RunContext, Work, ignore_progress
from framegate.runner.workers import SCENES_WORTH_WORKERS, default_jobs, in_a_worker
from framegate.sources.processes import Killed
from framegate.sources.resources import SharedResources
lazy from framegate.runner.cluster import cluster_executor

type Task[Result] = Callable[[SceneSpec], Result | FramegateError]


@dataclass(frozen=True)
class RunOptions:
    """How the work is done. None of this changes a result."""

    jobs: int | None = None  # scenes at once; by default one for each core
    cluster: str | None = None  # the address of a Dask scheduler
    cache: bool = True
    progress: Progress = ignore_progress


def for_each_scene[Result](
    work: Work[Result], specs: Sequence[SceneSpec], options: RunOptions
) -> tuple[dict[str, Result], dict[str, str]]:
    """Return the results and the errors, in the scenes' order. One scene's error stops no other."""
    if not specs:
        return {}, {}
    with _executor(work, specs, options) as (executor, task):
        futures = [executor.submit(task, spec) for spec in specs]
        options.progress("", 0, len(specs))
        for done, _ in enumerate(as_completed(futures), 1):
            options.progress("", done, len(specs))
        outcomes = {spec.name: future.result() for spec, future in zip(specs, futures, strict=True)}
    trim_caches(specs[0].root)
    errors = {name: each for name, each in outcomes.items() if isinstance(each, FramegateError)}
    results = {
        name: each for name, each in outcomes.items() if not isinstance(each, FramegateError)
    }
    return results, {name: _without_root(str(error), specs[0]) for name, error in errors.items()}


def attempt[Result](
    work: Work[Result], context: RunContext, spec: SceneSpec
) -> Result | FramegateError:
    """Return the scene's result or its error. A process that was killed gets a second try."""
    try:
        try:
            return work(spec, context)
        except Killed:
            return work(spec, context)
    except FORESEEN as error:
        return FramegateError(message_of(error))


@contextmanager
def _executor[Result](
    work: Work[Result], specs: Sequence[SceneSpec], options: RunOptions
) -> Iterator[tuple[Executor, Task[Result]]]:
    if options.cluster:
        with cluster_executor(options.cluster, specs[0].root) as executor:
            yield executor, partial(_alone, work, options.cache)
        return
    if options.jobs is not None and options.jobs < 1:
        raise FramegateError(f"jobs is {options.jobs}. Give 1 or more.")
    jobs = options.jobs or default_jobs()
    if jobs > 1 and len(specs) >= SCENES_WORTH_WORKERS:
        work = partial(in_a_worker, work)
    pool = ThreadPoolExecutor(jobs, "framegate-scene")
    try:
        with SharedResources() as resources:
            yield (
                pool,
                partial(attempt, work, RunContext(resources, options.cache, options.progress)),
            )
    finally:
        pool.shutdown(
            cancel_futures=True
        )  # after the resources, whose closing interrupts the scenes


def _alone[Result](work: Work[Result], cache: bool, spec: SceneSpec) -> Result | FramegateError:
    with SharedResources() as resources:
        return attempt(work, RunContext(resources, cache), spec)


def _without_root(message: str, spec: SceneSpec) -> str:
    """Errors enter the row, which holds no path of this machine."""
    return message.replace(str(spec.root / "_")[:-1], "") if spec.root.name else message
