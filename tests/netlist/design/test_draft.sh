#!/bin/bash
# check --init: file lists, defines, parameters, packed operands and the inputs left over.
# shellcheck disable=SC2016
# shellcheck source=tests/support/common.sh
source "$LINEFLIP_SOURCE_DIR/tests/support/common.sh"
export LINEFLIP_CACHE=$PWD/cache
mkdir -p rtl/inc
echo '`define FROM_INCLUDE 1' >rtl/inc/k.vh
cat >rtl/d.v <<'END'
`include "k.vh"
module d #(parameter W = 8) (input clk, input [3*W-1:0] operands, input [1:0] op, input [`N:0] spare,
                             output reg [W-1:0] result);
  always @(posedge clk) result <= operands[W-1:0] ^ operands[3*W-1:W] ^ op ^ spare ^ `FROM_INCLUDE;
endmodule
END
printf '// sources\r\n+incdir+inc /* and */ ${NAME}.v\r\n' >rtl/inner.f
echo '+define+N=2+OTHER -F rtl/inner.f' >all.f
NAME=d "$LINEFLIP" check --init -f all.f -G W=32 >d.yaml
for line in 'format: binary32' '"operands[31:0]": a, "operands[63:32]": b, "operands[95:64]": c' \
    'input spare, 3 bits'; do
    grep -qF "$line" d.yaml || fail "no '$line' in: $(cat d.yaml)"
done
expect_exit 1 "Undriven  spare (always 0)" "$LINEFLIP" check --design d.yaml --operands 100
"$LINEFLIP" check --design d.yaml --operands 100 >screen.txt || true
(($(wc -l <screen.txt) <= 30 && $(wc -L <screen.txt) <= 100)) || fail "too large: $(cat screen.txt)"

# With raw words the draft has no use for the opcode, and must say so.
"$LINEFLIP" check --init rtl/d.v --include-dir rtl/inc -D N=0 >raw.yaml
grep -q 'input op, 2 bits' raw.yaml || fail "the opcode is not listed: $(cat raw.yaml)"
expect_exit 0 "Nothing was compared with IEEE 754" "$LINEFLIP" check --design raw.yaml
expect_equal 0 "$("$LINEFLIP" check --design raw.yaml --json | jq .compared)" "sets compared"

# A dot unit. Its ports show neither the format nor the latency, so check must find both.
format_hint() { ("$LINEFLIP" check --design "$1" --operands 100 || true) | tr '\n' ' ' | grep -o 'The results are right[^.]*\.'; }
cat >dot.v <<'END'
module unit (input clock, input [63:0] left, right, input [31:0] addend, output reg [31:0] sum);
  wire [31:0] late;
  dot #(5, 2, 1, 13, 13) inner (clock, {192'b0, left}, {192'b0, right}, addend, late);
  always @(posedge clock) sum <= late;
endmodule
END
"$LINEFLIP" check --init dot.v "$LINEFLIP_SOURCE_DIR/netlist/rtl/dot/dot.v" >dot.yaml
for line in 'left: a, right: b, addend: c' 'dot: {terms: 4, accumulator: binary32}'; do
    grep -qF "$line" dot.yaml || fail "no '$line' in: $(cat dot.yaml)"
done
expect_equal 'The results are right with `format: e5m2`, `terms: 8`, `accumulator: binary32` and `latency: 6`.' \
    "$(format_hint dot.yaml)" "the hint"
sed -i 's/bfloat16/e5m2/; s/terms: 4/terms: 8/; s/latency: 1/latency: 6/' dot.yaml
expect_exit 0 "dot" "$LINEFLIP" check --design dot.yaml --operands 1000

# An odd number of bytes, summed in bfloat16.
cat >odd.v <<'END'
module unit (input clock, input [39:0] left, right, input [15:0] addend, output [15:0] sum);
  wire [31:0] wide;
  dot #(5, 2, 1, 13, 13) inner (clock, {216'b0, left}, {216'b0, right}, {addend, 16'b0}, wide);
  assign sum = wide[31:16];
endmodule
END
"$LINEFLIP" check --init odd.v "$LINEFLIP_SOURCE_DIR/netlist/rtl/dot/dot.v" >odd.yaml
expect_equal 'The results are right with `format: e5m2`, `terms: 5`, `accumulator: bfloat16` and `latency: 5`.' \
    "$(format_hint odd.yaml)" "the hint"

expect_exit 1 'rtl/inner.f:2: the environment variable $NAME' env -u NAME "$LINEFLIP" check --init -f all.f
echo '-f all.f' >all.f
expect_exit 1 "nested deeper" "$LINEFLIP" check --init -f all.f
echo '-y rtl' >all.f
expect_exit 1 "all.f:1: '-y' is not read" "$LINEFLIP" check --init -f all.f
