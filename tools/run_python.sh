#!/usr/bin/env bash
# Runs the interpreter given first from a runfiles tree, with its root and the opshift module on the import path.
set -euo pipefail
export PYTHONPATH=$PWD:$PWD/tools/python PYTHONDONTWRITEBYTECODE=1 PYTHONNOUSERSITE=1 PYTHONSAFEPATH=1
export OPENBLAS_NUM_THREADS=1 OMP_NUM_THREADS=1
if [[ -n ${XML_OUTPUT_FILE:-} ]]; then
  export PYTEST_ADDOPTS="--junitxml=$XML_OUTPUT_FILE --basetemp=$TEST_TMPDIR/pytest --import-mode=importlib"
fi
exec "$@"
