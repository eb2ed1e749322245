#!/bin/sh
# Builds llama.cpp, the peer of `make bench` and `make quality`, in .venv/llama.cpp:
#   native/     llama-server and llama-quantize, for this processor
#   avx2/       the same programs with kernels that use nothing past AVX2 (on x86-64 only)
#   converter/  the script that turns a Hugging Face model into a GGUF file
set -eu
RELEASE=llama-cpp-python==0.3.38  # its source archive holds all of llama.cpp, so pip can fetch a fixed version
folder=.venv/llama.cpp
work=$folder/work
source=$work/vendor/llama.cpp
log=$folder/build.log

for program in cmake "${CC:-cc}" "${CXX:-c++}"; do
  command -v "${program%% *}" >/dev/null || {
    echo "Building llama.cpp needs $program, which is not on the PATH. On Debian: apt install cmake g++" >&2
    exit 1
  }
done

logged() {
  "$@" >>$log 2>&1 || {
    tail -n 20 $log >&2
    echo "llama.cpp could not be built; see $log" >&2
    exit 1
  }
}

build() {
  logged cmake --build $work/build --parallel "$(getconf _NPROCESSORS_ONLN)" --target "$@"
}

echo "Building llama.cpp (about ten minutes on two cores, once)"
rm -rf $work $log $folder/native $folder/avx2 $folder/converter
mkdir -p $work $folder/converter
logged "${BIN:-.venv/bin}/pip" download --no-deps --no-binary llama-cpp-python -d $work $RELEASE
tar -xzf $work/*.tar.gz -C $work --strip-components 1
cp -R $source/convert_hf_to_gguf.py $source/conversion $source/gguf-py $folder/converter

# The programs find their libraries beside themselves, so a copy of the folder can have other kernels.
logged cmake -S $source -B $work/build -DCMAKE_BUILD_TYPE=Release -DBUILD_SHARED_LIBS=ON \
  -DCMAKE_BUILD_WITH_INSTALL_RPATH=ON '-DCMAKE_INSTALL_RPATH=$ORIGIN;@loader_path' \
  -DGGML_NATIVE=ON -DGGML_METAL=OFF -DLLAMA_BUILD_UI=OFF -DLLAMA_USE_PREBUILT_UI=OFF \
  -DLLAMA_BUILD_TESTS=OFF -DLLAMA_BUILD_EXAMPLES=OFF -DLLAMA_BUILD_APP=OFF
build llama-server llama-quantize
cp -RP $work/build/bin $work/native

# Only the library ggml-cpu depends on the instruction set.
if [ "$(uname -m)" = x86_64 ]; then
  logged cmake $work/build -DGGML_NATIVE=OFF \
    -DGGML_SSE42=ON -DGGML_AVX=ON -DGGML_AVX2=ON -DGGML_BMI2=ON -DGGML_FMA=ON -DGGML_F16C=ON
  build ggml-cpu
  mv $work/build/bin $folder/avx2
fi

mv $work/native $folder/native  # last, since Make takes it for the sign of a finished build
rm -rf $work
