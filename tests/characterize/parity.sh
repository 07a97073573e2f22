# shellcheck shell=bash
# The design of tests/data/parity, as plain.yaml, checked.yaml and, with an operation, copy.yaml;
# and its testbench's dump.
# shellcheck source=tests/characterize/campaign.sh
source "$LINEFLIP_SOURCE_DIR/tests/characterize/campaign.sh"

command -v iverilog >/dev/null || skip "Icarus Verilog is not installed"
cp "$LINEFLIP_SOURCE_DIR"/tests/data/parity/* .
printf '%s\n' 'sources: parity.v' 'clock: clk' >plain.yaml
echo 'alarms: [err]' | cat plain.yaml - >checked.yaml
cat checked.yaml - >copy.yaml <<'END'
format: bits4
drive: [{cycle: 0, set: {x: a}}]
latency: 1
result: q
operations: {copy: {}}
END

# dump CYCLES: writes bench.vcd.
dump() {
    iverilog -o bench -Pbench.CYCLES="$1" bench.v parity.v
    quietly vvp bench
}

# counts OPTION...: masked, state, value, latent, dangerous and detected, safe and detected.
counts() {
    "$LINEFLIP" characterize "$@" --json 2>notes.txt |
        jq -r '.runs[0] | [.masked, .state, .value, .latent, .dangerous_detected, .safe_detected] | map(tostring) | join(" ")' ||
        fail "$*: $(<notes.txt)"
}
