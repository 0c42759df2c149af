#!/bin/sh
# Serve the environment that the corpus is for. Arguments go to `envserver serve`.
set -eu
environment=$(python - <<'END'
import os, pathlib, sys
from corpusdir import Corpus, CorpusError
try:
    print(Corpus.open(pathlib.Path(os.environ["ENVSERVER_CORPUS"])).environment)
except CorpusError as error:
    sys.exit(f"envserver: {error}")
END
)
exec envserver serve "$environment" "$@"
