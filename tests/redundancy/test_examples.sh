#!/bin/bash
# The examples run, and print what the manual says.
# shellcheck source=tests/support/common.sh
source "$LINEFLIP_SOURCE_DIR/tests/support/common.sh"
examples=$LINEFLIP_BUILD_DIR/examples

expect_exit 0 "no majority in 1 of the elements: y[7] = 7," "$examples/saxpy"
expect_exit 0 "frame 12: replica 1 restarted
frame 25: replica 2 restarted
40 frames, 20 and 3 pixels outvoted in replicas 0 and 1, 0 frames wrong" "$examples/sobel"

# At every rate, the errors left are within four standard deviations of the closed form.
"$examples/vote" >curve
awk 'NR > 1 { rows++; if (($3 - $4) ^ 2 > 16 * $4 + 1) bad = 1 } END { exit bad || rows != 9 }' curve ||
    fail "the curve is off: $(cat curve)"
