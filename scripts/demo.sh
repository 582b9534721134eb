#!/bin/sh
# Sets zhrel up and extracts the triples of the sample text.
set -eu
cd "$(dirname "$0")/.."
scripts/setup.sh
exec .venv/bin/zhrel extract corpora/samples/sample.txt --format text "$@"
