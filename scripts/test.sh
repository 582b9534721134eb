#!/bin/sh
# Sets zhrel up with its development tools and runs the tests. Arguments go to pytest.
set -eu
cd "$(dirname "$0")/.."
scripts/setup.sh dev
exec .venv/bin/python -m pytest "$@"
