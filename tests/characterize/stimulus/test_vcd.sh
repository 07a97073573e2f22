#!/bin/bash
# One waveform as several simulators spell it, and files that are wrong.
# shellcheck source=tests/characterize/parity.sh
source "$LINEFLIP_SOURCE_DIR/tests/characterize/parity.sh"

dump 10
run=(--design checked.yaml --stimulus)
wanted=$(counts "${run[@]}" bench.vcd)

gzip -k bench.vcd
expect_equal "$wanted" "$(counts "${run[@]}" bench.vcd.gz)" "gzip"
sed 's/$/\r/' bench.vcd >windows.vcd
expect_equal "$wanted" "$(counts "${run[@]}" windows.vcd --scope dut)" "CRLF, and a scope's last name"

# The same values by hand: split and ascending buses, capitals, weak levels, an alias, a real, and
# inputs that change at the edge's own timestamp.
{
    cat <<'END'
$comment made by hand $end $timescale 1 fs $end
$scope module top $end $var real 64 r level $end $var wire 1 c clk $end
$scope module u $end
$var wire 1 c CLK $end $var wire 1 ! rst $end $var wire 1 $ \show $end
$var wire 2 hi x[3:2] $end $var wire 1 x1 x [1] $end $var wire 1 x0 x [0] $end
$var wire 4 q q [0:3] $end
$upscope $end $upscope $end $enddefinitions $end
#0 $dumpvars 0c H! Z$ bU hi xx1 Lx0 bx q r0.5 r $end
END
    x=0
    for cycle in {0..9}; do
        q=$x
        x=$(((x * 5 + 3) % 16))
        echo "#$((10 * cycle + 5)) 0! $((cycle == 5))\$ b$(((x >> 3) * 10 + (x >> 2 & 1))) hi $((x >> 1 & 1))x1 $((x & 1))x0"
        echo "b$((q >> 3))$((q >> 2 & 1))$((q >> 1 & 1))$((q & 1)) q 1c #$((10 * cycle + 10)) 0c r1e3 r"
    done
    cat <<'END'
#200 $dumpoff xc x! x$ bx hi $end #300 $dumpon 1c 0! 0$ b0 hi $end
END
} >hand.vcd
expect_equal "$wanted" "$(counts "${run[@]}" hand.vcd)" "by hand"

# refused SED_SCRIPT TEXT
refused() {
    sed -E "$1" hand.vcd >wrong.vcd
    expect_exit 1 "$2" "$LINEFLIP" characterize "${run[@]}" wrong.vcd
}
refused '12s/^b0011 q/b0111 q/' 'in cycle 2 the file has q[2] = 1'
quietly "$LINEFLIP" characterize "${run[@]}" wrong.vcd --cycle 3:9
refused 's/2 hi x\[3:2\]/2 hi y[3:2]/' 'top.u, lacks x[2]'
refused '13s/ 0! / 0? /' "wrong.vcd:13: no \$var declares the code '?'"
refused '13s/^#25/#2/' 'wrong.vcd:13: the time goes back'
refused '13s/ b[01]+ hi/ b101 hi/' 'wrong.vcd:13: this is no value of 2 bits'
refused '7,/^never/d' 'wrong.vcd:6: the file ends within the declarations'
refused 's/ 1c / /' 'never changes from 0 to 1'
head -c -7 hand.vcd >wrong.vcd
expect_exit 1 'wrong.vcd:29: the last line has no line end' "$LINEFLIP" characterize "${run[@]}" wrong.vcd
expect_exit 1 'no VCD declaration' "$LINEFLIP" characterize "${run[@]}" parity.v

sed -i 's/^    always #5/    parity twin (.clk(clk), .rst(rst), .show(show), .x(~x));\n&/' bench.v
dump 10
expect_exit 1 'bench.twin' "$LINEFLIP" characterize "${run[@]}" bench.vcd
expect_equal "$wanted" "$(counts "${run[@]}" bench.vcd --scope bench.dut)" "one of two instances"

# An undriven net is refused only where the waveform lets it reach an output.
cat >loose.v <<'END'
module loose (input clk, input [1:0] pick, output y);
    wire first, second;
    assign y = &pick ^ (pick[0] && first) ^ (pick[1] && second);
endmodule
END
echo '{sources: loose.v, top: loose, clock: clk}' >loose.yaml
pick() {
    cat >loose.vcd <<END
\$scope module loose \$end \$var wire 1 c clk \$end \$var wire 2 p pick [1:0] \$end \$var wire 1 y y \$end
\$upscope \$end \$enddefinitions \$end
#0 0c b0 p 0y #5 1c #10 0c b$1 p #15 1c #20 0c
END
    "$LINEFLIP" characterize --design loose.yaml --stimulus loose.vcd --threads 1 -o "loose$1.db"
}
quietly pick 00
matters="has no driver, and its value changes an observed signal in cycle 1"
expect_exit 1 "loose.yaml: net 'first' into logic of loose at loose.v:3 $matters" pick 01
expect_exit 1 "loose.yaml: net 'second' into logic of loose at loose.v:3 $matters" pick 10
