#!/bin/sh
# Fills wheels/ with the packages that `make bench-gpu` needs on a Linux node with no network.
set -eu
python=${PYTHON:-python3}
machine=${NODE_MACHINE:-x86_64}
platforms="--platform manylinux2014_$machine"
for glibc in 17 24 26 27 28; do
  platforms="$platforms --platform manylinux_2_${glibc}_$machine"
done
rm -rf wheels.part
# $platforms is several words.
"$python" -m pip download -qq --dest wheels.part --only-binary :all: --python-version "${NODE_PYTHON:-3.12}" \
  $platforms -r benchmarks/gpu/wheels.txt
rm -f wheels.part/numpy-*  # the node's own stays, since its PyTorch goes with it
mkdir -p wheels
rm -f wheels/*.whl
mv wheels.part/*.whl wheels
rmdir wheels.part
du -sh wheels
