import pytest

import voteens

MEMBERS = '[[classifiers]]\nplugin = "svm"\nparams = { solver = "sequential", lean = [0.5, 1] }\n'


@pytest.fixture(scope="session")
def train():
    """Runs a small experiment on the files of a folder."""

    def run(folder, data='train = "train.conll"', rest='[[ensembles]]\nname = "vote"\n[tuning]\nfolds = 2\n'):
        (folder / "e.toml").write_text(f"[data]\n{data}\n{MEMBERS}{rest}", encoding="utf-8")
        return voteens.run(folder / "e.toml", folder / "run", jobs=1, on_notice=lambda _: None)

    return run


@pytest.fixture(autouse=True)
def _no_reports(request, monkeypatch):
    """Drawing one takes longer than these runs do."""
    if "report" not in request.node.name:
        monkeypatch.setattr("voteens_html.page.render_page", lambda _: "")
