"""Conformance checks for each kind of plugin. A check takes a plugin, with its parameters set, and raises if it fails.

    @pytest.mark.parametrize("check", CLASSIFIER_CHECKS)
    def test_it_conforms(check):
        check(Perceptron(passes=5))

A check that does not apply raises `unittest.SkipTest`, which pytest reports as a skip.
"""

from voteens_testing.classifier import CLASSIFIER_CHECKS, OUTSIDE_CLASSIFIER_CHECKS
from voteens_testing.combiner import COMBINER_CHECKS
from voteens_testing.command import COMMAND_CHECKS
from voteens_testing.document_format import DOCUMENT_FORMAT_CHECKS
from voteens_testing.encoding import ENCODING_CHECKS
from voteens_testing.executor import EXECUTOR_CHECKS
from voteens_testing.feature_set import FEATURE_SET_CHECKS
from voteens_testing.feeder import FEEDER_CHECKS
from voteens_testing.format import FORMAT_CHECKS
from voteens_testing.language import LANGUAGE_CHECKS
from voteens_testing.optimizer import OPTIMIZER_CHECKS
from voteens_testing.recognizer import RECOGNIZER_CHECKS
from voteens_testing.report import REPORT_CHECKS

__all__ = [
    "CLASSIFIER_CHECKS",
    "COMBINER_CHECKS",
    "COMMAND_CHECKS",
    "DOCUMENT_FORMAT_CHECKS",
    "ENCODING_CHECKS",
    "EXECUTOR_CHECKS",
    "FEATURE_SET_CHECKS",
    "FEEDER_CHECKS",
    "FORMAT_CHECKS",
    "LANGUAGE_CHECKS",
    "OPTIMIZER_CHECKS",
    "OUTSIDE_CLASSIFIER_CHECKS",
    "RECOGNIZER_CHECKS",
    "REPORT_CHECKS",
]
