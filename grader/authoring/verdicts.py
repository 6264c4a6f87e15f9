"""Prints what `verify` found."""

from collections.abc import Iterable
from pathlib import Path

from grader.authoring.findings import Finding
from grader.authoring.verify import Verdict
from grader.text import printable


def describe(finding: Finding) -> list[str]:
    here = Path.cwd()
    path = finding.file.relative_to(here) if finding.file.is_relative_to(here) else finding.file
    place = f"{path}:{finding.line}" if finding.line else path
    return [f"{place}: {finding.problem} {finding.remedy}", *(f"    {line}" for line in finding.details)]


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
            print(*(f"  {printable(line)}" for line in describe(finding)), sep="\n", flush=True)
    print(", ".join(f"{count} {outcome}" for outcome, count in counts.items() if count) + ".")
    return not counts["failed"]
