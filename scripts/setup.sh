#!/bin/sh
# Makes .venv in the checkout and installs zhrel there, with the extras named: scripts/setup.sh [dev]
set -eu
cd "$(dirname "$0")/.."
extras=${1:-}
stamp=.venv/installed-${extras:-base}
cmp -s pyproject.toml "$stamp" && exit 0

[ -x .venv/bin/pip ] || "${PYTHON:-python3}" -m venv .venv
install() { .venv/bin/python -m pip install --disable-pip-version-check "$@" >&2; }

# On Linux, PyPI's torch brings gigabytes of CUDA. A torch that is installed already is left alone.
if [ "$(uname)" = Linux ] && ! .venv/bin/python -m pip show -q torch 2>/dev/null; then
    torch='torch==2.13.0+cpu'
    install --no-deps "$torch" 2>/dev/null || install --no-deps "$torch" --index-url https://download.pytorch.org/whl/cpu
fi
install -e ".${extras:+[$extras]}"
cp pyproject.toml "$stamp"
