#!/bin/sh
# install.sh VENV "LEFT OUT" PACKAGE...: install at the pinned versions, less some dependencies.
set -eu
venv=$1 left_out=$2
shift 2
work=$(mktemp -d)
python3 -m venv "$work"
"$work/bin/pip" install --quiet --no-cache-dir --disable-pip-version-check uv
echo "$left_out" | tr ' ' '\n' >"$work/left-out.txt"
[ -d "$venv" ] || python3 -m venv --without-pip "$venv"
"$work/bin/uv" pip install --quiet --no-cache --no-sources --python "$venv" \
    --constraints constraints.txt --excludes "$work/left-out.txt" "$@"
rm -rf "$work"
