"""The test models of the installed onnx package."""

import pytest

from tests.conformance import standard_models
from tests.conformance.trial import Outcome


@pytest.mark.parametrize("suite", standard_models.SUITES)
def test_every_model_goes_up(suite):
    tally = standard_models.score([suite], "up")
    assert not tally.faults, tally.findings()
    assert tally.counts[Outcome.REFUSED] == 0, tally
    assert tally.counts[Outcome.OK] > 0.8 * tally.counts.total(), tally


def test_most_models_go_down():
    tally = standard_models.score(list(standard_models.SUITES), "down")
    assert not tally.faults, tally.findings()
    assert tally.share_ok > 0.8, tally
