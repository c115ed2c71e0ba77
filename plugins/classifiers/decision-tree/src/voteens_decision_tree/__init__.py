"""A decision tree classifier for voteens."""

import voteens
from voteens_decision_tree.tree import DecisionTree

VOTEENS_INTERFACE = 1


@voteens.hookimpl
def voteens_classifiers() -> dict[str, type[voteens.Classifier]]:
    return {"decision-tree": DecisionTree}
