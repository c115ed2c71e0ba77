"""What the members' feature sets have to say about the training data."""

from collections.abc import Iterable
from typing import Any

from voteens.base.errors import Notice
from voteens.corpus.corpus import Corpus
from voteens.corpus.labels import Task
from voteens.experiment.members import MemberSpec


def feature_notices(members: Iterable[MemberSpec], train: Corpus, task: Task) -> list[Notice]:
    asked: list[Any] = []
    for feature_set in (component.value for member in members for component in member.features.values()):
        if hasattr(feature_set, "notices") and feature_set not in asked:
            asked.append(feature_set)
    return list(dict.fromkeys(notice for feature_set in asked for notice in feature_set.notices(train, task)))
