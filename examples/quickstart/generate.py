"""Write the synthetic Hindi corpus of the quickstart: `python generate.py [FOLDER]`.

A model wrote these patterns and word lists, and the labels follow from them. The sentences state no facts.
"""

import random
import sys
from collections.abc import Iterator
from pathlib import Path

SIZES = {"train": 600, "dev": 250, "test": 250}
# Training sentences draw on this share of each list of names, so dev and test have names that are new.
SEEN_SHARE = 0.65


def choices(listed: str) -> list[str]:
    return [choice.strip() for choice in listed.split("|")]


# Many of these are common words too, and come again among the nouns and clauses: कमल is a lotus, गया is `went`.
NAMES = {
    "given": choices("""
        कमल | आशा | पूजा | किरण | प्रकाश | विकास | आनंद | सागर | रमेश | सुनीता | अनिल | मीना | राजेश | कविता | संजय | नेहा |
        इमरान | फ़रीदा | गुरप्रीत | जोसफ़ | अर्जुन | रेखा | मोहन | सरिता | देवेंद्र | शांति | सुरेश | ममता | हरीश | नसरीन |
        महेश | अनीता | दीपक | वर्षा | नरेंद्र | सलमा | प्रगति | योगेश | बबीता | विजय | तन्वी | ओमकार | ज्योति | यूसुफ़"""),
    "family": choices("""
        शर्मा | वर्मा | यादव | सिंह | गुप्ता | ख़ान | पटेल | मिश्रा | जोशी | चौधरी | नायर | दास | सोनी | ठाकुर | अंसारी |
        तिवारी | रेड्डी | मेहता | सक्सेना | कुरैशी | त्रिवेदी | बंसल | माली | राठौर"""),
    "town": choices("""
        गया | कोटा | मंडी | सागर | आनंद | दिल्ली | पटना | जयपुर | भोपाल | कानपुर | लखनऊ | इंदौर | रायपुर | अहमदाबाद |
        श्रीनगर | चंडीगढ़ | नई दिल्ली | उत्तर प्रदेश | बिहार | केरल | नेपाल | मुंबई | राँची | शिमला | नागपुर | फ़रीदाबाद |
        जामनगर | अलीगढ़ | मध्य प्रदेश | उदयपुर | असम | पुणे | बस्ती | मुरादाबाद | हिसार | भूटान | बिलासपुर | कोच्चि"""),
    "brand": choices("""
        सूर्योदय | नवभारती | जनहित | प्रगति | हरियाली | सहयोग | उजाला | संगम | नीलकंठ | अन्नपूर्णा | विकास | त्रिवेणी |
        समृद्धि | अरुणोदय | किरण | मेघदूत | परिवर्तन | गंगोत्री"""),
}

# A word in <brackets> is replaced by one of its choices. Those in capitals are entities.
GRAMMAR = {
    "NEP": choices("<given> | <given> | <given> <family> | <given> <family> | <family> | <given> कुमार <family>"),
    "NEL": choices("<town> | <town> | <town> | <town> | <town> | <given> नगर | <brand> विहार"),
    "NEO": choices("<brand> <body> | <town> <body> | <family> <body> | <brand> | <town> <field> <body>"),
    "NETI": choices("<day> <month> | <month> <year> | <year> | <weekday> | <day> <month> <year>"),
    "NEM": choices("<number> <unit>"),
    "NEN": choices("<number>"),
    "body": choices("बैंक | विश्वविद्यालय | समिति | मोटर्स | संस्थान | नगर निगम | ट्रस्ट | मंच | उद्योग"),
    "field": choices("कृषि | विकास | शिक्षा | किसान | महिला | खेल"),
    "day": [*map(str, range(1, 29)), "५", "१२", "२६"],
    "year": [*map(str, range(1985, 2025))],
    "month": choices("जनवरी | फ़रवरी | मार्च | अप्रैल | मई | जून | जुलाई | अगस्त | सितंबर | अक्टूबर | नवंबर | दिसंबर"),
    "weekday": choices("सोमवार | मंगलवार | बुधवार | गुरुवार | शुक्रवार | शनिवार | रविवार"),
    "number": choices("दो | तीन | चार | पाँच | दस | बीस | सौ | दो सौ | पाँच हज़ार | 12 | 40 | 75 | 350 | 2000 | १८ | ६०"),
    "unit": choices("किलो | लीटर | क्विंटल | टन | बोरी"),
    "goods": choices("चावल | गेहूँ | तेल | दूध | सामान | अनाज | कोयला"),
    "title": choices("डॉ. | श्री | मंत्री | अध्यक्ष | किसान | प्रोफ़ेसर | विधायक"),
    "role": choices("सरकार | पुलिस | अदालत | समिति | बैंक | पंचायत | कंपनी | प्रशासन | माली | डाकिये | पड़ोसी | प्रधान"),
    "people": choices("छात्र | किसान | मज़दूर | यात्री | खिलाड़ी | व्यापारी | लोग"),
    "spot": choices("गाँव | शहर | बाज़ार | मंडी | बस्ती | खेत | स्कूल | अस्पताल | सागर | नगर | पहाड़ | कस्बे | दफ़्तर"),
    "topic": choices("विकास | शांति | पूजा | कविता | प्रगति | सहयोग | वर्षा | शिक्षा | परिवर्तन | महँगाई | विजय | खेती"),
    "who": choices("<NEP> | <NEP> | <title> <NEP> | <NEO> | <NEO> | <role> | <role> | <NEL> के <title> <NEP>"),
    "where": choices("<NEL> | <NEL> | <NEL> | <spot> | <spot> | <NEO> | <NEL> के <spot>"),
    "what": choices("<topic> | <topic> | <NEP> | <NEL> | <NEO>"),
    "crowd": choices("<NEN> <people> | कई <people> | <NEL> के <people> | <NEO> के <NEN> <people> | कुछ <people>"),
    "when": choices("| | | <NETI> को | <NETI> से पहले | <NETI> के बाद | कल | आज | पिछले साल | सुबह | शाम को"),
    "how": choices("| | | फिर | भी | अचानक | आख़िर | जल्दी ही | चुपचाप"),
    "clause": choices("""
        <when> <who> ने <where> में <how> बैठक की | <who> ने <when> <what> पर <how> चर्चा की |
        <who> ने <who> को <when> पत्र लिखा | <when> <crowd> <where> से <where> <how> पहुँचे |
        <who> ने <where> से <NEM> <goods> <how> मँगाया | <when> <what> की ख़बर <where> तक <how> पहुँची |
        <NEP> और <NEP> <when> <where> में मिले | <crowd> <when> <what> के बारे में <how> पूछने लगे |
        <who> को <when> <who> से <how> मदद मिली | <where> में <when> <NEM> <goods> बिका |
        <when> <NEP> का भाई <where> <how> गया | <who> ने <what> की <how> तारीफ़ की |
        <where> और <where> के बीच <when> नई सड़क बनी | <when> <who> ने <NEN> नए केंद्र <how> खोले |
        <what> का नाम <when> <how> सूची में जोड़ा गया | <crowd> <where> में <who> का इंतज़ार करते रहे |
        <where> के तालाब में <when> कमल खिला | <who> को <what> से <how> बड़ी आशा है |
        <where> में <when> <topic> पर ज़ोर दिया गया | <who> ने <when> <goods> का कोटा <how> बढ़ाया |
        <crowd> <when> मेले का आनंद लेते रहे | <when> सूरज की पहली किरण <where> पर पड़ी |
        <NEP> <when> <NEO> छोड़कर <NEL> <how> लौटे | <where> में दीपक का प्रकाश <how> फैला |
        <who> ने <NEP> को <NEO> का सदस्य बनाया | <NEL> , <NEL> और <where> में <when> वर्षा हुई"""),
    "sentence": choices("""
        <clause> । | <clause> । | <clause> । | क्या <clause> ? | <clause> , लेकिन <clause> । |
        <who> ने बताया कि <clause> । | <who> के अनुसार <clause> । | जब <clause> , तब <clause> ।"""),
}


def expand(pattern: str, grammar: dict[str, list[str]], rng: random.Random) -> Iterator[tuple[str, str]]:
    """The tokens of one sentence or phrase, each with its label."""
    for word in pattern.split():
        if not word.startswith("<"):
            yield word, "O"
            continue
        symbol = word.strip("<>")
        # Of a generator's methods, Python promises the same results across versions for `random` alone.
        choice = grammar[symbol][int(rng.random() * len(grammar[symbol]))]
        for index, (token, label) in enumerate(expand(choice, grammar, rng)):
            yield token, f"{'I' if index else 'B'}-{symbol}" if symbol.isupper() else label


def write_corpus(folder: Path) -> None:
    rng = random.Random(0)
    used: set[tuple[str, ...]] = set()
    for split, size in SIZES.items():
        share = SEEN_SHARE if split == "train" else 1
        grammar = GRAMMAR | {symbol: names[: round(share * len(names))] for symbol, names in NAMES.items()}
        blocks: list[str] = []
        while len(blocks) < size:
            rows = list(expand("<sentence>", grammar, rng))
            if (tokens := tuple(token for token, _ in rows)) not in used:
                used.add(tokens)
                blocks.append("".join(f"{token}\t{label}\n" for token, label in rows))
        (folder / f"{split}.conll").write_text("\n".join(blocks), encoding="utf-8", newline="\n")


if __name__ == "__main__":
    write_corpus(Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent)
