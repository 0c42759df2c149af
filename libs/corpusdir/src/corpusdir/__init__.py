"""A corpus folder: inputs and answers, bound by one fingerprint."""

from corpusdir._corpus import FINGERPRINT_FILE, FORMAT, Corpus, CorpusError
from corpusdir._draft import Draft, Progress, drafting, no_progress

__all__ = [
    "FINGERPRINT_FILE",
    "FORMAT",
    "Corpus",
    "CorpusError",
    "Draft",
    "Progress",
    "drafting",
    "no_progress",
]
