#!/bin/sh
# Makes .venv, with the CPU build of PyTorch where there is no NVIDIA GPU.
set -eu
TORCH=torch==2.13.0  # the release that the tests run on
SUPPORTED=$(sed -n 's/^ *\(torch[<>=].*\)/\1/p' setup.cfg)  # for a Python or a machine that it has no wheel for
python=${PYTHON:-python3}
bin=${BIN:-.venv/bin}
"$python" -c 'import sys; sys.exit(sys.version_info < (3, 11) and "g2lc needs Python 3.11 or later: pass PYTHON=")'
echo "Setting up .venv (a few minutes, once)"
[ -x $bin/pip ] || "$python" -m venv .venv
pip="$bin/pip install -qq --no-compile"

# PyPI's build for Linux brings gigabytes of CUDA. Without a GPU, take a CPU build that pip already knows of, or
# else PyTorch's own.
cpu_build() {
  [ "$(uname)" = Linux ] && ! nvidia-smi -L >/dev/null 2>&1 || return 1
  index=https://download.pytorch.org/whl/cpu
  $pip "$TORCH+cpu" ||
    $pip --retries 1 --timeout 15 "$TORCH+cpu" --extra-index-url $index ||
    $pip --retries 1 --timeout 15 "$SUPPORTED" --index-url $index
} 2>/dev/null

# PyPI's build for Windows has no CUDA. With a GPU, take PyTorch's own.
cuda_build() {
  [ "${OS:-}" = Windows_NT ] && nvidia-smi -L >/dev/null 2>&1 || return 1
  index=https://download.pytorch.org/whl/cu130
  $pip --retries 1 "$TORCH" --index-url $index || $pip --retries 1 "$SUPPORTED" --index-url $index
}

if ! $bin/pip show -qq torch; then
  cpu_build || cuda_build || $pip "$TORCH" 2>/dev/null || $pip "$SUPPORTED" || {
    echo "g2lc needs $SUPPORTED, which pip could not install for this Python and machine. Intel Macs have none." >&2
    exit 1
  }
fi
$pip --upgrade "setuptools>=77"
$pip --no-build-isolation -e ".[dev,serve]" --config-settings editable_mode=strict
# As pip would, but on every core. Some packages hold files for other versions of Python.
$bin/python -m compileall -qq -j0 .venv/lib >/dev/null 2>&1 || true
