#!/bin/bash
# An OpenCL program becomes replicated by changing ten lines or fewer.
# shellcheck source=tests/support/common.sh
source "$LINEFLIP_SOURCE_DIR/tests/support/common.sh"
example=$LINEFLIP_SOURCE_DIR/abft/redundancy/examples/opencl.c

changed=$(awk '/^#(else|endif)/ { inside = 0 } inside { n++ } /^#ifdef REPLICATED/ { inside = 1 }
               END { print n }' "$example")
((changed > 0 && changed <= 10)) || fail "$changed lines change"
cc -fsyntax-only -Wall -Werror "$example"

output=$("$LINEFLIP_BUILD_DIR/examples/opencl" 2>&1) || {
    [[ $output != "OpenCL error -1001" ]] || skip "no OpenCL platform"
    fail "$output"
}
expect_equal "0 wrong elements" "$output" "the example's output"
