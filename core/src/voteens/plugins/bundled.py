"""The folders under plugins/ that provide each bundled name, for the install command of one that is missing."""

BUNDLED: dict[str, dict[str, str]] = {
    "classifier": {
        "crf": "classifiers/crf",
        "decision-tree": "classifiers/decision-tree",
        "encoder": "classifiers/transformer",
        "hmm": "classifiers/hmm",
        "maxent": "classifiers/maxent",
        "memory-based": "classifiers/memory-based",
        "naive-bayes": "classifiers/naive-bayes",
        "predictions": "classifiers/predictions",
        "pretrained": "classifiers/transformer",
        "svm": "classifiers/svm",
        "tnt": "classifiers/hmm",
    },
    "combiner": {
        "consensus": "combiners/consensus",
        "stacker": "combiners/stacker",
    },
    "command": {
        "distil": "commands/loop",
        "explain": "commands/explain",
        "redact": "commands/redact",
        "review": "commands/loop",
        "serve": "commands/explain commands/redact commands/serve",
        "study": "commands/study",
        "suggest": "commands/loop",
    },
    "executor": {
        "dask": "executors/dask",
    },
    "feeder": {"bulk": "feeders/bulk"},
    "feature_set": {
        "columns": "features/columns",
        "document": "features/document",
        "gazetteer": "features/gazetteer",
    },
    "format": {
        "brat": "formats/brat",
        "conllu": "formats/conllu",
        "csv": "formats/csv",
        "doccano": "formats/doccano",
        "doccano-code-points": "formats/doccano",
        "gliner": "formats/tagger-output",
        "hf": "formats/tagger-output",
        "json-rows": "feeders/bulk",
        "label-studio": "formats/label-studio",
        "label-studio-predictions": "formats/label-studio",
        "offsets": "formats/tagger-output",
        "parquet": "formats/parquet",
        "prodigy": "formats/prodigy",
        "pubtator": "formats/pubtator",
        "spacy": "formats/spacy-files",
        "spacy-json": "formats/spacy-files",
        "ssf": "languages/indic",
        "webanno": "formats/webanno",
    },
    "language": {
        "bengali": "languages/indic languages/bengali",
        "hindi": "languages/indic languages/hindi",
        "odia": "languages/indic languages/odia",
        "oriya": "languages/indic languages/odia",
        "telugu": "languages/indic languages/telugu",
        "urdu": "languages/indic languages/urdu",
    },
    "optimizer": {
        "amosa": "optimizers/annealing",
        "ga": "optimizers/ga",
        "lbfgs": "optimizers/lbfgs",
        "nsga2": "optimizers/nsga2",
        "sa": "optimizers/annealing",
    },
    "recognizer": {
        "hf": "classifiers/transformer recognizers/hf",
        "llm": "recognizers/llm",
        "patterns": "recognizers/patterns",
        "spacy": "recognizers/spacy",
        "voteens": "recognizers/saved-model",
    },
    "report": {
        "html": "reports/html",
    },
    "step": {
        "alignment": "steps/alignment",
        "cutting": "steps/cutting",
        "findings": "steps/slips",
        "offsets": "steps/slips",
        "serial-numbers": "steps/slips",
    },
}

# What to tell the user to install when the recipe, `init --encoder` or a vote with no gold lacks its plugins.
FOR_RECIPE = {"classifier": ("crf", "svm"), "combiner": ("stacker",)}
FOR_ENCODER = "encoder"
FOR_NO_GOLD = "consensus"

# What a run says of each step that it goes on without.
WITHOUT_STEP = {
    "cutting": "raw text is cut by general rules, and not as the training data is",
    "findings": "the data is checked only for leaks",
}
