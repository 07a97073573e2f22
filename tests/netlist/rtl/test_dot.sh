#!/bin/bash
# The dot units give an H100's recorded bits, and every command takes them.
# shellcheck source=tests/characterize/campaign.sh
source "$LINEFLIP_SOURCE_DIR/tests/characterize/campaign.sh"

for format in bf16 fp16 e4m3 e5m2; do
    recorded=$LINEFLIP_SOURCE_DIR/tests/netlist/rtl/h100/$format.csv
    quietly "$LINEFLIP" characterize --design dot$format --operands-file "$recorded" \
        --site 'operands.d_q_reg[0]' --cycle 0 --keep all -o $format.db
    expect_equal "$(tail -n +2 "$recorded")" \
        "$(sqlite3 -separator , $format.db 'SELECT a, b, c, golden FROM operand_sets ORDER BY operand')" "dot$format"
    expect_exit 0 "agree with an H100's bits" "$LINEFLIP" check --design dot$format --operands 5000 --threads 1
done

unit=(--design dote4m3 --threads 1)
quietly "$LINEFLIP" characterize "${unit[@]}" --operands 16 -o dot.db
expect_equal 'e4m3|32|signed|1' "$(sqlite3 dot.db "SELECT format, result_bits, inputs,
    (SELECT sum(count) FROM histograms WHERE kind IN ('same_sign', 'sign_flip', 'infinity', 'nan')) = value FROM runs")" "the run"
c=$(sqlite3 dot.db 'SELECT c FROM sample LIMIT 1')
expect_equal "[\"value\",\"$c\"]" "$("$LINEFLIP" trace dot.db -c "$c" --json | jq -c '[.outcome, .c]')" "a picked injection"
expect_exit 0 'harden' "$LINEFLIP" harden dot.db
quietly "$LINEFLIP" report dot.db -o dot.html

# A pulse on a bit of the result is seen at as many strike times as it is wide.
site=$(sqlite3 dot.db "SELECT site FROM site_details WHERE is_storage AND example_cycle = 5 LIMIT 1")
expect_equal 50 "$("$LINEFLIP" characterize "${unit[@]}" --width 50 --site "$site" --cycle 5 --operands 1 -o pulse.db --json |
    jq '.runs[0].value')" "a pulse under the nominal delays"

# Small whole numbers are summed exactly, so each step of the product is known.
/usr/bin/python3 -c 'import numpy' || skip "NumPy is not installed"
/usr/bin/python3 - <<'PYTHON'
import numpy as np
np.save("a.npy", np.arange(40.0).reshape(1, 40) % 5)
np.save("b.npy", np.full((40, 1), 2, np.float32))
np.save("rows.npy", [[448.0] + [0] * 31 + [-0.5] + [0] * 31 + [0.25]])
np.save("large.npy", np.full((1, 40), 500.0))
np.save("small.npy", [[0.0] * 37 + [1e-4, 1e-4, 1]])
np.save("raw.npy", np.full((1, 40), 0x38, np.uint8))
np.savez("archive.npz", a=np.ones((1, 40)))
PYTHON
one=("${unit[@]}" --site 'operands.d_q_reg[0]' --cycle 0 --keep all)
quietly "$LINEFLIP" characterize "${one[@]}" --matrix-a a.npy --matrix-b b.npy --operands 16 -o product.db
expect_equal '0x00000000|0x42f40000 0x42f40000|0x43200000' \
    "$(sqlite3 product.db 'SELECT DISTINCT c, golden FROM injections ORDER BY c' | xargs)" "0 to 122, and on to 160"
quietly "$LINEFLIP" characterize "${one[@]}" --operands-file rows.npy -o rows.db
expect_equal 0xc35fc000 "$(sqlite3 rows.db 'SELECT golden FROM injections')" "448 x -0.5 + 0.25"
for refusal in 'large.npy: element [0, 0]: 500 is too large for e4m3' 'small.npy: 2 of the 3 nonzero values round to 0' \
    'raw.npy holds 8-bit integers' 'archive.npz: such a file is not read'; do
    for command in characterize tune; do
        expect_exit 1 "$refusal" "$LINEFLIP" $command --design dote4m3 --matrix-a "${refusal%%[: ]*}" --matrix-b b.npy
    done
done
expect_exit 1 'transpose it' "$LINEFLIP" characterize "${one[@]}" --matrix-a b.npy --matrix-b b.npy
expect_exit 1 'rows of 65 floats' "$LINEFLIP" characterize "${one[@]}" --operands-file a.npy

# As a user's own unit: the same gates, held to a bound.
shipped=$LINEFLIP_BUILD_DIR/share/lineflip/designs
own() {
    printf '%s\n' "sources: $shipped/dote4m3.json" 'clock: clk_i' "format: $1" "latency: $2" 'result: result_o' \
        'drive: [{cycle: 0, set: {a_i: a, b_i: b, c_i: c}}]' "operations: {dot: {$3}}" >own.yaml
}
checked=("$LINEFLIP" check --design own.yaml --operands 500 --threads 1)
own e4m3 5 'terms: 32, accumulator: binary32'
expect_exit 0 'within the bound' "${checked[@]}"
own e5m2 5 'terms: 32, accumulator: binary32'
expect_exit 1 'the sum is near' "${checked[@]}"
own e4m3 3 'terms: 32, accumulator: binary32'
expect_exit 1 'latency: 5' "${checked[@]}"
expect_exit 1 'results of dot are wrong' "$LINEFLIP" characterize --design own.yaml
own e4m3 5 'terms: 33, accumulator: binary32'
expect_exit 1 own.yaml:6 "${checked[@]}"
own e4m3 5 'terms: 32, accumulator: binary16'
expect_exit 1 'binary16 has 16' "${checked[@]}"
