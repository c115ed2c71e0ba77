"""spaCy's file formats."""

import voteens
from voteens_spacy_files.doc_bin import DocBinFile
from voteens_spacy_files.doc_json import DocJson

VOTEENS_INTERFACE = 1


@voteens.hookimpl
def voteens_formats() -> dict[str, type]:
    return {"spacy-json": DocJson, "spacy": DocBinFile}
