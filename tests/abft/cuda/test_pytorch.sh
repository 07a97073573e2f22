#!/usr/bin/env bash
# `lineflip run` on PyTorch: clean results keep their bits, and a faulty cuBLAS is repaired.
# shellcheck source=tests/support/common.sh
source "$LINEFLIP_SOURCE_DIR/tests/support/common.sh"

python3 -c 'import torch; assert torch.cuda.get_device_capability() >= (8, 9)' 2>/dev/null ||
    skip "no PyTorch, or no GPU with FP8"
program=$LINEFLIP_SOURCE_DIR/tests/abft/cuda/products.py

# compare SET: runs it without and with protection.
compare() {
    python3 "$program" "$1" >"$1.plain" &
    # shellcheck disable=SC2016 # the inner shell expands them
    "$LINEFLIP" run --json -- sh -c 'python3 "$@" >"$2.protected"' - "$program" "$1" >"$1.json" ||
        fail "$1 under lineflip run"
    wait $! || fail "$1 by itself"
}

# holds SET CONDITION: of that run's report, in Python.
holds() {
    python3 -c 'import json, sys; assert eval(sys.argv[1], json.load(sys.stdin))' "$2" <"$1.json" ||
        fail "$1: not $2 in $(cat "$1.json")"
}

compare covered
cmp covered.plain covered.protected || fail "clean results changed"
holds covered "calls >= $(wc -l <covered.plain) and alarms == suspected == unchecked == 0"
holds covered "len([r for r in routines if r['routine'].startswith('cublas-')]) == 6"
holds covered "0 < protected_time_share < 1"

# A profile that is far too tight raises false alarms, which change nothing.
printf 'abft-profile 1\nformat bfloat16\nresult bfloat16\nfactor 0.01\n' >tight.profile
ABFT_PROFILE=tight.profile compare covered
cmp covered.plain covered.protected || fail "false alarms changed results"
holds covered "alarms == 0 and 0 < suspected <= next(r['calls'] for r in routines if r['routine'] == 'cublas-bf16')"

compare hard
cmp hard.plain hard.protected || fail "results on hard data changed"
holds hard "alarms == 0 and unchecked > 0 and {'cublas-other', 'cublas-e4m3'} <= set(unprotected)"

faulty=$LINEFLIP_BUILD_DIR/test-bin/libabft_faulty_cublas.so
LD_PRELOAD=$faulty compare repairable
expect_equal wrong "$(sort -u repairable.plain)" "results of the faulty cuBLAS"
expect_equal right "$(sort -u repairable.protected)" "repaired results"
holds repairable "corrected == 12 and failed == 0 and unchecked == 1"

# unrepairable ACTION: prints the program's status, and how many results it gave.
unrepairable() {
    local status=0
    ABFT_ON_FAILURE=$1 ABFT_LOG=$1.json LD_PRELOAD=$LINEFLIP_BUILD_DIR/lib/libabft_blas.so:$faulty \
        python3 "$program" unrepairable >"$1.out" 2>"$1.err" || status=$?
    grep -q "its recomputations disagree" "$1.err" || fail "no message under $1: $(cat "$1.err")"
    holds "$1" "calls == failed == 1 and corrected == 0"
    echo "$status $(wc -l <"$1.out")"
}

ulimit -c 0
expect_equal "134 0" "$(unrepairable abort)" "status and results of a program that is stopped"
expect_equal "0 1" "$(unrepairable warn)" "status and results of one that goes on"

cp "$LINEFLIP_BUILD_DIR/lib/libabft_blas.so" .
ABFT_LOG=alone.json LD_PRELOAD=$PWD/libabft_blas.so python3 "$program" covered >alone 2>warning
cmp covered.plain alone || fail "results changed without the guard's library"
grep -q "cuBLAS runs without checks" warning || fail "no warning without the guard's library"
holds alone "calls == unchecked > 0"
