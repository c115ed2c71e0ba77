import pytest

from voteens.testing import CLASSIFIER_CHECKS
from voteens_perceptron import Perceptron


@pytest.mark.parametrize("check", CLASSIFIER_CHECKS)
def test_it_conforms(check):
    check(Perceptron())


def test_it_needs_at_least_one_pass():
    with pytest.raises(ValueError, match="passes"):
        Perceptron(passes=0)
