#!/bin/bash
# Has the released code write tests/promises/released/ again: scripts/pin_release.sh [FOLDER_WITH_THAT_CODE]
# Needs the test environment's python. Starts Elasticsearch, unless BABELWIRE_TEST_ELASTICSEARCH_URL names one.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
code=$(mktemp -d)
trap 'rm -rf "$code"' EXIT

if [ $# -gt 0 ]; then tar -C "$1" -c .; else git -C "$root" archive ba29816; fi | tar -x -C "$code"
chmod -R u+w "$code"
cp -r "$root/tests/promises" "$code/tests/"
(cd "$code" && PYTHONPATH=$code python "$root/scripts/pin_release.py")
cp "$code"/tests/promises/released/{stored.tar.xz,answers.json,surface.json} "$root/tests/promises/released/"
