#!/bin/bash
# Fault lists, neighbouring bits, alarms in operations and operations back to back, all by hand.
# shellcheck source=tests/characterize/parity.sh
source "$LINEFLIP_SOURCE_DIR/tests/characterize/parity.sh"

dump 10
cat >list.csv <<'END'
id;site;fault;cycle;duration
pair;q_reg[0];;1;
one;q_reg[2];;1.0;
pair;q_reg[1];;1;
late;q_reg[0];flip;5;op
END
listed='SELECT id, injections, masked, state, value FROM listed'
for engine in reference auto; do
    rm -f ./*.db
    expect_equal '0 0 8 0 4 0' "$(counts --design copy.yaml --fault seu --fault-list list.csv --operands 4 --keep errors --engine $engine -o list.db)" "two upsets fool parity"
    expect_equal 'pair|4|0|0|4 one|4|0|0|4 late|0|0|0|0' "$(ask list.db "$listed" | xargs)" "entries of an operation"
    expect_equal 3 "$(ask list.db "SELECT golden, result FROM injections WHERE site = 'pair'" |
        while IFS='|' read -r golden result; do echo $((golden ^ result)); done | sort -u)" "the pair's error"
    expect_equal '0 0 3 0 2 0' "$(counts --design copy.yaml --fault seu --fault-list list.csv --stimulus bench.vcd --engine $engine)" "in a waveform"
    # Only q in cycle 1 is dangerous; q and p always raise the alarm, and a wrong n is latent.
    expect_equal '12 12 8 12 8 12' "$(counts --design copy.yaml --fault seu --operands 2 --engine $engine)" "alarms in an operation"
    expect_equal '0 0 30 0 0 0' "$(counts --design copy.yaml --adjacent 2 --site 'q_reg*' --stimulus bench.vcd --engine $engine)" "three pairs"
    expect_equal '0 0 20 0 20 0' "$(counts --design copy.yaml --adjacent 3 --site 'q_reg*' --stimulus bench.vcd --engine $engine)" "two triples"
    # 20 results of four bits, in 21 cycles.
    expect_equal '4 0 80 0 80 4' "$(counts --design copy.yaml --back-to-back 20 --fault seu --site 'q_reg*' --engine $engine)" "back to back"
done
printf 'site\nq_reg[0]\n' >plain.csv
quietly "$LINEFLIP" characterize --design copy.yaml --fault-list plain.csv --fault stuck1 --operands-file <(printf 'a\n0\n1\n') -o ids.db
expect_equal "'1'|2|1|0|1" "$(ask ids.db 'SELECT quote(id), injections, masked, state, value FROM listed')" "a row's number as its id"

# refused ROWS TEXT
refused() {
    printf '%b' "$1" >wrong.csv
    expect_exit 1 "$2" "$LINEFLIP" characterize --design copy.yaml --fault-list wrong.csv
}
refused 'site,cylce\np_reg,1\n' "wrong.csv:1: unknown column 'cylce'"
refused 'site\np_reg\nnone\n' "wrong.csv:3: the design has no site 'none'"
refused 'site,cycle\np_reg,-1\n' 'wrong.csv:2: cycle takes a whole number'
refused 'site,cycle\np_reg,00000000000000000000001x\n' 'wrong.csv:2: cycle takes a whole number'
refused 'id,site,fault\na,p_reg,stuck0\na,p_reg,stuck1\n' 'wrong.csv:3: this fault and that of line 2'
refused 'site\n' 'lists no faults'
expect_exit 2 'cannot go with' "$LINEFLIP" characterize --design copy.yaml --fault-list list.csv --cycle 1
expect_exit 1 'serves only --stimulus' "$LINEFLIP" characterize --design plain.yaml

# The serial multiplier takes one operation at a time.
quietly "${example[@]}" --back-to-back 5
echo 'interval: 1' | cat serial_mul.yaml - >hasty.yaml
expect_exit 1 'what it gives alone' "$LINEFLIP" characterize --design hasty.yaml --back-to-back 5
quietly "$LINEFLIP" characterize --design fpu16 --back-to-back 200 --site '*round*' --cycle 5:20
