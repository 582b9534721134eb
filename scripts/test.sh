#!/bin/sh
# Sets zhrel up with its development tools and runs the tests. Arguments go to pytest.
set -eu
cd "$(dirname "$0")/.."
scripts/setup.sh dev
export MKL_NUM_THREADS=1  # Two processes share the cores, so torch gets one thread in each.
exec .venv/bin/python -m pytest --numprocesses 2 --dist loadfile "$@"
