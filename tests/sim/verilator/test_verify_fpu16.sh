#!/usr/bin/env bash
# Verilator agrees with the engine on the built-in binary16 unit, for every operation and fault.
# shellcheck source=tests/support/common.sh
source "$LINEFLIP_SOURCE_DIR/tests/support/common.sh"

[[ $LINEFLIP_SANITIZED == 0 ]] || skip "the plain build makes this slow comparison"

"$LINEFLIP" verify --design fpu16 --injections 12000 --threads 1 --json >verdict.json
expect_equal '[12000,0,6]' "$(jq -c '[([.runs[].injections] | add), .mismatches, (.runs | length)]' \
    verdict.json)" "injections, mismatches and operations"
# Pulses are compared only with --fault pulse.
expect_equal true "$(jq '[.runs[] | del(.faults.pulse) | .masked, .state, .value, .faults[]] |
    all(. > 0)' verdict.json)" \
    "every outcome and fault kind is in the sample"
