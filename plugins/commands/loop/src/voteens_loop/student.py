"""What the student is: the recipe's first classifier, alone."""

from typing import Any

import voteens


def student_experiment() -> dict[str, Any]:
    """Without its `data`. It has no folds, so the dev set alone chooses among the fit's variants, and calibrates."""
    member = voteens.recipe()["classifiers"][0]
    return {"classifiers": [member | {"name": "student"}], "tuning": {"folds": 1}}
