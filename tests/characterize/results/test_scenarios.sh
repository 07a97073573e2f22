#!/bin/bash
# trace and verify on waveforms, alarms, lists and neighbouring bits.
# shellcheck source=tests/characterize/parity.sh
source "$LINEFLIP_SOURCE_DIR/tests/characterize/parity.sh"

dump 300
echo 'alarm_within: 1' >>copy.yaml
printf '%s\n' id,site,fault,cycle 'pair,q_reg[0],seu,1' 'pair,q_reg[1],seu,1' 'held,p_reg,stuck1,0' >list.csv

# traced FILTER OPTION...
traced() {
    "$LINEFLIP" trace "${@:2}" --json | jq -c "$1"
}
upset=(--design copy.yaml --stimulus bench.vcd --fault seu)
expect_equal '["value",{"signal":"count[0]","cycle":6},false,2]' \
    "$(traced '[.outcome, .wrong, .detected, .cycles[0].cycle]' "${upset[@]}" --site 'n_reg[0]' --cycle 2)" "a counter's upset"
expect_equal '["state",true,299]' \
    "$(traced '[.outcome, .latent, .cycles[-1].cycle]' "${upset[@]}" --site 'n_reg[0]' --cycle 270)" "a latent upset"
expect_exit 0 'alarm      in cycle 7: detected' "$LINEFLIP" trace "${upset[@]}" --site 'q_reg[1]' --cycle 7 --vcd out.vcd
grep -q alarm_differs out.vcd || fail "the dump lacks the alarm"
expect_equal '[[0,1],false,2]' "$(traced '[.flipped_bits, .detected, (.faults | length)]' \
    --design copy.yaml --fault-list list.csv --id pair -a 5)" "an entry"

# Each stored kind of run can be picked from, and its printed command gives the same again.
for kind in '--stimulus bench.vcd --horizon 9' '--back-to-back 30 --mix copy=2 --seed 4 --inputs bits' \
    '--fault-list list.csv' '--adjacent 2' '--stimulus bench.vcd --fault-list list.csv'; do
    rm -f run.db
    # shellcheck disable=SC2086
    quietly "$LINEFLIP" characterize --design copy.yaml $kind -o run.db
    "$LINEFLIP" trace run.db >picked.txt || fail "trace of $kind"
    command=$(tail -1 picked.txt)
    expect_equal "$(head -n -3 picked.txt)" "$(bash -c "\"\$LINEFLIP\" ${command#*lineflip }")" "the command for $kind"
    # shellcheck disable=SC2086
    expect_exit 0 'agree on all 600' "$LINEFLIP" verify --design copy.yaml $kind --injections 600
done
expect_exit 0 'agree on all 600' "$LINEFLIP" verify --design copy.yaml --injections 600
expect_exit 2 'its --fault is seu' "$LINEFLIP" verify --design copy.yaml --adjacent 2 --width 20
expect_exit 2 'its --fault is seu' "$LINEFLIP" verify --design copy.yaml --adjacent 2 --fault pulse
