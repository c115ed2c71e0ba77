"""Run the hybrid paper's experiments and print their scores beside the paper's, as a Markdown table.

python benchmarks/hybrid.py DATA_ROOT [LANGUAGE]... [--output DIR] [--cache DIR]
"""

import argparse
import tomllib
from pathlib import Path

import voteens

EXAMPLES = Path(__file__).parent.parent / "examples" / "hybrid"
# Maximal, nested and lexical F, from the paper's Table 1.
PRINTED = {
    "bengali": (35.65, 33.94, 40.63),
    "hindi": (48.71, 50.47, 50.06),
    "odia": (29.29, 26.06, 39.04),
    "telugu": (8.19, 43.19, 40.94),
    "urdu": (39.86, 39.01, 43.46),
}
HEADER: tuple[str, ...] = (
    "Language",
    "Maximal",
    "Nested",
    "Nested, no rule",
    "Lexical",
    "Lexical, inner too",
    "Unseen entities, %",
)
HEADER += ("With `dates`, not the paper's: maximal, nested, lexical",)


def row(cells: tuple[str, ...]) -> str:
    return f"| {' | '.join(cells)} |"


def measure(language: str, keep_serials: bool, arguments: argparse.Namespace) -> tuple[str, ...]:
    name = f"{language}-with-serials" if keep_serials else language
    overrides: dict[str, object] = {"data.root": str(arguments.root)}
    overrides |= {"data.drop_serial_numbers": False} if keep_serials else {}
    # The later runs take the first one's CRF from the cache.
    ruled, plain = (
        voteens.run(EXAMPLES / f"{language}.toml", arguments.output / folder, overrides=more, cache=arguments.cache)
        for folder, more in (
            (name, overrides),
            (f"{name}-no-rule", overrides | {"data.rules": []}),
        )
    )
    test, without_rule = (run.results.systems[run.results.selected].test for run in (ruled, plain))
    with_dates = None
    if language == "telugu":
        more = overrides | {"data.rules": ["nested-numbers", "dates"]}
        folder = arguments.output / f"{name}-dates"
        results = voteens.run(EXAMPLES / "telugu.toml", folder, overrides=more, cache=arguments.cache).results
        with_dates = results.systems[results.selected].test
    # A run leaves out the nested score where nothing nests, and it then equals the maximal one.
    nested_without_rule = without_rule.nested or without_rule
    maximal, nested, lexical = PRINTED[language]
    return (
        language.title() + (", serial numbers kept" if keep_serials else ""),
        f"{test.f1:.2f} ({maximal})",
        f"{test.nested.f1:.2f} ({nested})",
        f"{nested_without_rule.f1:.2f}",
        f"{test.lexical.f1:.2f} ({lexical})",
        f"{test.lexical_inner.f1:.2f}",
        f"{ruled.results.data['test'].unseen_entities:.1f}",
        f"{with_dates.f1:.2f}, {with_dates.nested.f1:.2f}, {with_dates.lexical.f1:.2f}" if with_dates else "",
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path, help="the folder that holds ssea/")
    parser.add_argument("languages", nargs="*", default=list(PRINTED))
    parser.add_argument("--output", type=Path, default=Path("runs/hybrid"))
    parser.add_argument("--cache", type=Path)
    arguments = parser.parse_args()
    print(row(HEADER), row(("---",) * len(HEADER)), sep="\n")
    for language in arguments.languages:
        print(row(measure(language, False, arguments)), flush=True)
        data = tomllib.loads((EXAMPLES / f"{language}.toml").read_text(encoding="utf-8"))["data"]
        if data.get("drop_serial_numbers"):
            print(row(measure(language, True, arguments)), flush=True)


if __name__ == "__main__":
    main()
