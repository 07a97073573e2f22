#!/bin/bash
# At the highest optimization, the OpenCL voter still reads each replica for each of its two votes.
# shellcheck source=tests/support/common.sh
source "$LINEFLIP_SOURCE_DIR/tests/support/common.sh"
command -v clang >/dev/null || skip "no clang"

clang -x cl -cl-std=CL1.2 -O3 -w -S -emit-llvm -o voter.ll \
    "$LINEFLIP_SOURCE_DIR/abft/redundancy/opencl/voter.cl"
for type in i8 i16 i32 '<2 x i32>' '<4 x i32>' '<8 x i32>' '<16 x i32>'; do
    loads=$(grep -c "load volatile $type," voter.ll) || true
    ((loads >= 6)) || fail "only $loads loads of $type are left"
done
