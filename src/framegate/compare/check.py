"""All the causes of a `check`: those of its comparison, and those of the run alone."""

from msgspec.structs import replace

from framegate.compare.advice import next_step
from framegate.compare.causes import Located, grouped
from framegate.compare.own import own_doubts, own_failures, scene_errors
from framegate.model.comparison import Cause, Comparison
from framegate.model.results import CheckResult


def explained(result: CheckResult) -> Comparison:
    """Return the check as one comparison whose causes account for its outcome."""
    row = result.run.row
    comparison = result.comparison or Comparison(result.outcome, None, [], {})
    located: list[Located] = [*scene_errors(row)]
    for name, scene in row.scenes.items():
        located += [(name, cause) for cause in (*own_failures(scene), *own_doubts(scene))]
    causes = grouped([*((None, cause) for cause in comparison.causes), *located])
    if result.outcome.exit_status and all(cause.outcome is not result.outcome for cause in causes):
        causes.insert(0, Cause("no_baseline", result.outcome, "there is no row to compare with"))
    whole = replace(comparison, outcome=result.outcome, causes=causes)
    if result.comparison and result.comparison.outcome is result.outcome:
        return whole
    advice, command = next_step(whole)
    return replace(whole, advice=advice, next_command=command)
