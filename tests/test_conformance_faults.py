"""The checks pass a sound plugin, and tell a faulty one what is wrong with it."""

import re
from contextlib import suppress
from unittest import SkipTest

import pytest
from faulty_plugins import Climb, Dictator, Follower, Lookup, Position, Rows, Summary

from voteens import Language, testing

CHECKS = {
    Lookup: testing.CLASSIFIER_CHECKS,
    Climb: testing.OPTIMIZER_CHECKS,
    Position: testing.FEATURE_SET_CHECKS,
    Dictator: testing.ENCODING_CHECKS,
    Follower: testing.COMBINER_CHECKS,
    Rows: testing.FORMAT_CHECKS,
    Summary: testing.REPORT_CHECKS,
    Language: testing.LANGUAGE_CHECKS,
}
FAULTS = [
    (Lookup("learns nothing"), "learns_a_learnable_corpus", "F1 is 0.0"),
    (Lookup("renumbers labels"), "learns_when_some_labels_never_occur", "F1 is"),
    (Lookup("unseeded"), "repeats_under_a_seed", "one seed differ"),
    (Lookup("no label for new words"), "copes_with_unseen_words", "not a place"),
    (Lookup("needs long sentences"), "copes_with_one_token_sentences", "no pairs"),
    (Lookup("needs two classes"), "copes_with_a_single_class", "one class"),
    (Lookup("changes labels"), "leaves_its_input_alone", "labels"),
    (Lookup("looks at the batch"), "tags_alike_however_sentences_are_batched", "other sentences"),
    (Lookup("forgets"), "survives_save_and_load", "loaded tagger differs"),
    (Lookup("saves a set"), "survives_save_and_load", "type set"),
    (Lookup("uses the cache"), "tags_alike_with_and_without_a_cache", "cache folder"),
    (Lookup("ends its worker"), "runs_in_a_worker_process", "died"),
    (Lookup("uses hash"), "runs_in_a_worker_process", "another process"),
    (Climb("minimises"), "beats_random_search_on_real_genes", "random candidates"),
    (Climb("ignores binary"), "beats_random_search_on_binary_genes", "0 and 1 alone"),
    (Climb("ignores starts"), "is_no_worse_than_its_starts", "as good as the start"),
    (Climb("returns everything"), "returns_the_best_alone_or_a_front", "one solution"),
    (Climb("logs the mean"), "keeps_a_true_history", "never fall"),
    (Climb("unseeded"), "repeats_under_a_seed", "two searches differ"),
    (Climb("seeds the global generator"), "leaves_its_input_alone", "global"),
    (Climb("borrows the global generator"), "ignores_the_global_generator", "depends on the global"),
    (Position("numbers"), "gives_features_that_core_can_number", "strings"),
    (Position("changing name"), "gives_the_same_features_for_every_text", "names"),
    (Position("finds nothing"), "finds_what_it_describes", "differ"),
    (Position("counts from the batch"), "never_looks_beyond_a_sentence", "other sentences"),
    (Position("integer keys"), "survives_save_and_load", "integer keys"),
    (Dictator("miscounts"), "counts_what_its_vote_finds", "count says"),
    (Dictator("overlaps"), "votes_for_entities_that_do_not_overlap", "overlap"),
    (Dictator("half the gradient"), "gives_the_true_gradient_of_its_loss", "slope"),
    (Follower("follows the worst"), "beats_the_mean_member", "on average"),
    (Follower("returns triples"), "beats_the_mean_member", "Spans.from_triples"),
    (Follower("unpacks the gold"), "beats_the_mean_member", "Combiner.learn(self, ballots: Ballots, gold: Spans"),
    (Follower("needs the text"), "copes_with_bare_labels", "expected a plugin that copes with bare labels"),
    (Follower("looks at the batch"), "votes_alike_however_sentences_are_batched", "other sentences"),
    (Follower("unseeded"), "repeats_under_a_seed", "one seed differ"),
    (Language("A", split=str.split), "splits_a_line_without_losing_anything", "a list of (start, end)"),
    (Language("A", split=lambda line: [line.split()]), "keeps_marks_with_their_letters", "a list of (start, end)"),
    (Language("A", split=lambda line: [(0, len(line))]), "keeps_marks_with_their_letters", "a list of (start, end)"),
    (Language("A", rules={"list": lambda _, old: list(old)}), "has_rules_that_only_add_entities", "Spans.join"),
    (Rows("splits tokens"), "keeps_or_refuses_odd_tokens", "read back as"),
    (Rows("counts from 0"), "gives_the_line_of_every_token", "not on line 0"),
    (Rows("holds everything"), "writes_as_the_sentences_come", "stream"),
    (Rows("crashes"), "meets_a_damaged_file_with_a_message", "JSONDecodeError"),
    (Summary("needs a test set"), "renders_a_run_with_one_system_that_found_nothing", "NoneType"),
    (Summary("does not escape"), "keeps_the_users_text_from_becoming_markup", "escaped"),
    (Language("A", scripts=("Hindi",)), "describes_itself", "Unicode script"),
    (Language("A", stop_words=frozenset({"e\u0301"})), "has_stop_words_that_can_match_a_token", "NFC"),
    (Language("A", tagsets={"short": {"B-NEP": "PER"}}), "maps_types_to_types", "bare type"),
    (Language("A", split=lambda line: []), "splits_a_line_without_losing_anything", "in no token"),
    (Language("A", split=lambda line: [[(0, 1), (1, len(line))]]), "keeps_marks_with_their_letters", "mark"),
    (Language("A", rules={"drop": lambda _, old: old[old.starts > 0]}), "has_rules_that_only_add_entities", "old"),
]


@pytest.mark.parametrize(
    "plugin", [Lookup(), Climb(), Position(), Dictator(), Follower(), Rows(), Summary(), Language("A")]
)
def test_a_sound_plugin_passes_every_check(plugin):
    for check in CHECKS[type(plugin)]:
        with suppress(SkipTest):
            check(plugin)


@pytest.mark.parametrize(("plugin", "name", "message"), FAULTS, ids=[name for _, name, _ in FAULTS])
def test_a_fault_fails_the_check_that_is_named_for_it(plugin, name, message):
    (check,) = (check for check in CHECKS[type(plugin)] if check.__name__ == name)
    with pytest.raises(AssertionError, match=re.escape(message)):
        check(plugin)
