from voteens_telugu import TELUGU
from voteens_telugu.wx import to_wx


def test_wx_writes_the_inherent_vowel_and_drops_the_virama():
    assert to_wx("తెలుగు హైదరాబాద్ గురువారం ఒక కళ") == "weVlugu hExarAbAx guruvAraM oVka kalYa"


def test_stop_words_are_in_both_scripts():
    assert {"కూడా", "kUdA"} <= TELUGU.stop_words
