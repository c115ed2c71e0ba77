"""The checks pass a sound recognizer, and tell a faulty one what is wrong with it."""

from unittest import SkipTest

import pytest
from faulty_recognizer import Places

from voteens import InputFile
from voteens.testing import RECOGNIZER_CHECKS

CHECKS = {check.__name__: check for check in RECOGNIZER_CHECKS}
TAUGHT = Places()
TAUGHT.learnt.append("Sonpur")
FAULTS = [
    (Places("number"), "has_a_steady_fingerprint", "must give a string"),
    (Places("counts calls"), "has_a_steady_fingerprint", "changed"),
    (Places("drops repeats"), "answers_each_text_in_order", "5 answers for 6 texts"),
    (Places("sorts by length"), "answers_each_text_in_order", "that very text"),
    (Places("returns triples"), "answers_each_text_in_order", "voteens.Mention"),
    (Places("repeats"), "answers_each_text_in_order", "twice"),
    (Places("half abstains"), "answers_each_text_in_order", "abstains"),
    (Places("gives labels"), "answers_each_text_in_order", "token's label"),
    (Places("percent"), "answers_each_text_in_order", "from 0 to 1"),
    (Places("counts bytes"), "counts_offsets_in_the_text_as_given", "outside the text"),
    (Places("normalises"), "counts_offsets_in_the_text_as_given", "point at"),
    (Places("needs a word"), "copes_with_empty_and_odd_texts", "IndexError"),
    (Places("truncates"), "reads_a_long_text_to_its_end", "nothing after"),
    (Places("looks at the batch"), "answers_alike_however_texts_are_batched", "other texts"),
    (Places("sorts in place"), "leaves_its_input_alone", "texts"),
    (Places(least=0.5), "survives_a_model_file", "a whole number"),
    (TAUGHT, "survives_a_model_file", "other answers"),
    (Places("names its process"), "runs_in_a_worker_process", "another process"),
    (Places("says nothing"), "announces_its_work_in_a_sentence", "must return a sentence"),
]


@pytest.mark.parametrize("check", RECOGNIZER_CHECKS)
def test_a_sound_recognizer_passes(check):
    check(Places())


@pytest.mark.parametrize(("recognizer", "name", "message"), FAULTS, ids=[name for _, name, _ in FAULTS])
def test_a_fault_fails_the_check_that_is_named_for_it(recognizer, name, message):
    with pytest.raises(AssertionError, match=message):
        CHECKS[name](recognizer)


def test_offsets_do_not_pass_for_want_of_entities():
    with pytest.raises(SkipTest, match="finds nothing"):
        CHECKS["counts_offsets_in_the_text_as_given"](Places(files={"LOC": InputFile("far.txt", b"Atlantis")}))
