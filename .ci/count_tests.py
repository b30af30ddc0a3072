"""Prints a CI run's last line and gives its exit status: count_tests.py FOLDER [FAILED_STEP]...

FOLDER holds Bazel's build events as events.json, and the JUnit reports of any tests that ran outside Bazel.
"""

import json
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote, urlparse
from xml.etree import ElementTree


def _outcomes(report: Path) -> Iterator[str]:
    for case in ElementTree.parse(report).iter("testcase"):
        tags = {child.tag for child in case}
        if tags & {"failure", "error"}:
            yield "failed"
        else:
            yield "skipped" if "skipped" in tags or case.get("status") == "notrun" else "passed"


def _bazel_reports(events: Path) -> Iterator[Path]:
    """Those of this run alone: bazel-testlogs also keeps the reports of tests that are gone."""
    for line in events.read_text().splitlines() if events.exists() else []:
        for output in json.loads(line).get("testResult", {}).get("testActionOutput", []):
            if output["name"] == "test.xml":
                yield Path(unquote(urlparse(output["uri"]).path))


def main(folder: Path, failed_steps: list[str]) -> int:
    reports = [*_bazel_reports(folder / "events.json"), *folder.glob("*.xml")]
    counts = Counter(outcome for report in reports for outcome in _outcomes(report))
    for step in failed_steps:
        print(f"failed: {step}")
    # A step can fail without a failed case: a linter, or a test that does not compile.
    failed = max(counts["failed"], len(failed_steps))
    skipped = f", {counts['skipped']} skipped" if counts["skipped"] else ""
    print(f"{counts['passed']} passed, {failed} failed{skipped}")
    return 1 if failed or not counts["passed"] else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), sys.argv[2:]))
