"""Counts verdicts, and groups them by cause."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Generic, TypeVar

from tests.conformance.trial import FAULTS, SUCCESSES, Outcome, Verdict

Job = TypeVar("Job")


class Tally(Generic[Job]):
    def __init__(self, verdicts: Iterable[tuple[Job, Verdict]]) -> None:
        self.counts: Counter[Outcome] = Counter()
        self.groups: dict[tuple[Outcome, str], list[tuple[Job, Verdict]]] = defaultdict(list)
        for job, verdict in verdicts:
            self.counts[verdict.outcome] += 1
            if verdict.outcome is not Outcome.OK:
                self.groups[verdict.outcome, verdict.cause].append((job, verdict))

    @property
    def faults(self) -> list[tuple[Job, Verdict]]:
        return [found for (outcome, _), group in self.groups.items() if outcome in FAULTS for found in group]

    @property
    def share_ok(self) -> float:
        """Of the trials that ended in a refusal, a fault or agreeing values."""
        ok = sum(self.counts[outcome] for outcome in SUCCESSES)
        return ok / max(ok + self.counts[Outcome.REFUSED] + len(self.faults), 1)

    def findings(self) -> str:
        return "\n".join(f"=== {job}, {found.outcome}: {found.cause}\n{found.detail}\n" for job, found in self.faults)

    def __str__(self) -> str:
        lines = []
        for outcome in Outcome:
            groups = [(cause, group) for (kind, cause), group in self.groups.items() if kind is outcome]
            for cause, group in sorted(groups, key=lambda entry: (-len(entry[1]), entry[0])):
                lines.append(f"{len(group):6} {outcome}: {cause} [{', '.join(str(job) for job, _ in group[:4])}]")
        counts = ", ".join(f"{self.counts[outcome]} {outcome}" for outcome in Outcome)
        return "\n".join(
            [*lines, f"{self.counts.total()} trials: {counts}; {self.share_ok:.1%} of those judged are ok"]
        )
