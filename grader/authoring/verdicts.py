"""Prints what `verify` found."""

from collections.abc import Iterable

from grader.authoring.verify import Verdict
from grader.text import printable


def print_verdicts(verdicts: Iterable[Verdict]) -> bool:
    """True if nothing was found."""
    counts = {"verified": 0, "failed": 0, "skipped": 0}
    for verdict in verdicts:
        if verdict.findings:
            outcome, detail = "failed", f"{len(verdict.findings)} to fix"
        elif verdict.exercise.unavailable:
            outcome, detail = "skipped", verdict.exercise.unavailable
        else:
            caught = verdict.mutants - verdict.equivalent
            outcome, detail = "verified", f"{caught} changes caught, {verdict.equivalent} marked equivalent"
        counts[outcome] += 1
        refreshed = "; wrote fingerprints.json" if verdict.refreshed else ""
        print(printable(f"{outcome:<8} {verdict.exercise.id}: {detail}{refreshed}"), flush=True)
        for finding in verdict.findings:
            print(
                f"  {printable(str(finding))}", *map(printable, finding.details), sep="\n      ", flush=True
            )
    print(", ".join(f"{count} {outcome}" for outcome, count in counts.items() if count) + ".")
    return not counts["failed"]
