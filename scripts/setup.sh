#!/bin/sh
# Makes .venv, with the CPU build of PyTorch where there is no NVIDIA GPU.
set -eu
TORCH=torch==2.13.0
python=${PYTHON:-python3}
"$python" -c 'import sys; sys.exit(sys.version_info < (3, 11) and "g2lc needs Python 3.11 or later: pass PYTHON=")'
echo "Setting up .venv (a few minutes, once)"
[ -x .venv/bin/pip ] || "$python" -m venv .venv
pip=".venv/bin/pip install -qq --no-compile"

if ! .venv/bin/pip show -qq torch; then
  if [ "$(uname)" != Linux ] || nvidia-smi -L >/dev/null 2>&1; then
    $pip "$TORCH"
  else
    # PyPI's build for Linux brings gigabytes of CUDA. Take a CPU build that pip already knows of, or
    # else PyTorch's own, and PyPI's only if neither can be had.
    $pip "$TORCH+cpu" 2>/dev/null ||
      $pip --retries 1 --timeout 15 "$TORCH+cpu" --extra-index-url https://download.pytorch.org/whl/cpu ||
      $pip "$TORCH"
  fi
fi
$pip --upgrade "setuptools>=77"
$pip --no-build-isolation -e ".[dev,serve]" --config-settings editable_mode=strict
# As pip would, but on every core. Some packages hold files for other versions of Python.
.venv/bin/python -m compileall -qq -j0 .venv/lib >/dev/null 2>&1 || true
