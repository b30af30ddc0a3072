#!/usr/bin/env bash
# Builds a libFuzzer target with the pinned Clang, ASan and UBSan, and runs it. The corpus and any failing
# input stay in opshift's cache folder. Usage: run.sh wire|reference [SECONDS]
set -euo pipefail
source "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/../../../tools/environment.sh"
target=${1:-} seconds=${2:-600}
[[ $target == wire || $target == reference ]] || opshift_fail "usage: $0 wire|reference [SECONDS]"
cd "$OPSHIFT_ROOT"
env=$OPSHIFT_BUILD_ENV work=$OPSHIFT_CACHE/fuzz/$target
mkdir -p "$work/corpus"

# NDEBUG_SANITIZER keeps Abseil's containers laid out as in the prebuilt libraries.
"$OPSHIFT_TOOLS_ENV/bin/clang++-22" -std=c++20 -O1 -gline-tables-only -DNDEBUG -DNDEBUG_SANITIZER \
  -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all \
  --target=x86_64-conda-linux-gnu --sysroot="$env/x86_64-conda-linux-gnu/sysroot" --gcc-toolchain="$env" \
  --ld-path="$env/bin/x86_64-conda-linux-gnu-ld" -DONNX_ML=1 -DONNX_NAMESPACE=onnx -I. -isystem "$env/include" \
  tests/io/fuzz/{fuzzer,targets}.cc ir/{data_type,tensor}.cc \
  ir/io/{reference,tensor_data,transfer,wire_format,wire_reader,wire_writer}.cc \
  -L"$env/lib" -Wl,-rpath,"$env/lib" -lonnx -lprotobuf -Wl,--as-needed "$env"/lib/libabsl_*.so -o "$work/fuzzer"

"$env/bin/python" tests/io/fuzz/seeds.py "$target" "$work/corpus"
# The prebuilt protobuf does not keep the container annotations that its inline code makes.
FUZZ_TARGET=$target ASAN_OPTIONS=detect_container_overflow=0 exec "$work/fuzzer" "$work/corpus" \
  -max_total_time="$seconds" -max_len=2048 -timeout=10 -artifact_prefix="$work/" -print_final_stats=1
