"""A quick pass of the generator of random models."""

import pytest

from tests.conformance import fuzz
from tests.conformance.trial import Outcome


@pytest.mark.parametrize(("direction", "floor"), [("up", 0.98), ("down", 0.75)])
def test_random_models(direction, floor):
    tally = fuzz.fuzz(direction, range(1500))
    assert not tally.faults, tally.findings()
    assert tally.share_ok > floor, tally
    assert tally.counts[Outcome.OK] > 0.65 * tally.counts.total(), tally
