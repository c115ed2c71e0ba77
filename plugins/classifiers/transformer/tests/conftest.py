import string
from importlib.util import find_spec

import pytest

from voteens_testing import samples

BIO = ("O", "B-PER", "I-PER", "B-LOC", "I-LOC", "B-ORG", "I-ORG")


@pytest.fixture(autouse=True)
def _no_network(monkeypatch, tmp_path):
    if find_spec("huggingface_hub"):
        monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
        monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))


@pytest.fixture(scope="session")
def make_model(tmp_path_factory):
    """Builds a tiny BERT with random weights, whose windows hold 20 subwords. Returns its folder."""
    torch, transformers = pytest.importorskip("torch"), pytest.importorskip("transformers")
    torch.set_num_threads(1)
    letters = [prefix + letter for prefix in ("", "##") for letter in string.ascii_letters + "[]"]
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *samples.training_corpus().text.words, *letters]
    vocabulary = {word: number for number, word in enumerate(dict.fromkeys(words))}

    def make(labels=None, seed=0, **settings):
        folder = tmp_path_factory.mktemp("model")
        torch.manual_seed(seed)
        sizes = {"hidden_size": 32, "intermediate_size": 32, "num_attention_heads": 2, "num_hidden_layers": 3}
        config = transformers.BertConfig(
            vocab_size=len(vocabulary), max_position_embeddings=24, initializer_range=0.1, **sizes, **settings
        )
        if labels:
            config.id2label = dict(enumerate(labels))
        model = transformers.BertForTokenClassification(config) if labels else transformers.BertForMaskedLM(config)
        model.save_pretrained(folder)
        transformers.BertTokenizer(vocab=vocabulary, do_lower_case=False).save_pretrained(folder)
        return str(folder)

    return make


@pytest.fixture(scope="session")
def tiny_encoder(make_model):
    return make_model()


@pytest.fixture(scope="session")
def tiny_tagger(make_model):
    return make_model(BIO)
