#!/usr/bin/env bash
# Installs VarSieve into a fresh environment outside the checkout, and runs the self-check there.
# check_install.sh [WHAT], where WHAT is anything that pip takes. By default, a wheel built now.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

if [ $# -eq 0 ]; then
  uv build --quiet --out-dir . "$root"
  set -- ./*.whl
fi
uv venv --quiet --python python3 env
uv pip install --quiet --python env "$1"
env/bin/varsieve --self-check
env/bin/varsieve select --example river | grep -E "^Rain +keep .* latest value; 2 days earlier$"
