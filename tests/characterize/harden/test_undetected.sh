#!/bin/bash
# harden with alarms, waveforms, and two kinds of fault together, on a design worked out by hand.
# shellcheck source=tests/characterize/parity.sh
source "$LINEFLIP_SOURCE_DIR/tests/characterize/parity.sh"

hardened() {
    "$LINEFLIP" harden "${@:2}" --json 2>notes.txt | jq -c "$1" || fail "$*: $(<notes.txt)"
}

# Four live flip-flops, each of whose upsets the parity catches.
quietly "$LINEFLIP" characterize --design copy.yaml --fault seu -o copy.db
expect_equal '[0,4,0]' "$(hardened '[.fit, .fit_dangerous, .plan.cells]' copy.db --upset-rate 1)" "undetected upsets"
expect_equal '[4,4]' "$(hardened '[.fit, .plan.cells]' copy.db --upset-rate 1 --errors dangerous)" "dangerous upsets"

# The same four also have outputs that can flip: their cells count once, with both rates.
expect_exit 1 'no characterize run of --fault flip' "$LINEFLIP" harden copy.db --upset-rate seu=2,flip=0.5
quietly "$LINEFLIP" characterize --design copy.yaml -o copy.db
both=(copy.db --errors dangerous --share 100% --upset-rate 'seu=2,flip=0.5')
expect_equal '[10,4]' "$(hardened '[.fit, .plan.cells]' "${both[@]}")" "flips and upsets"
quietly "$LINEFLIP" characterize --design copy.yaml --site 'q_reg*' -o copy.db
expect_exit 2 'choose one' "$LINEFLIP" harden "${both[@]:0:5}" --upset-rate flip=0.5,seu=2
expect_equal 10 "$(hardened .fit "${both[@]}" --study 1)" "the study that goes with the upsets"
expect_exit 2 'each kind of fault its rate' "$LINEFLIP" harden copy.db --upset-rate flip=1,seu

# In a waveform, only the counter is unguarded.
dump 300
quietly "$LINEFLIP" characterize --design checked.yaml --stimulus bench.vcd --fault seu -o wave.db
quietly "$LINEFLIP" harden wave.db --share 100% --upset-rate 300 -o cells.csv
expect_equal "$(sqlite3 -csv wave.db "SELECT site, dangerous FROM detection WHERE site LIKE 'n_reg%' ORDER BY 1")" \
    "$(tail -n +2 cells.csv | cut -d, -f2,11 | sort)" "FIT of the counter's bits"

printf '%s\n' site 'q_reg[0]' >list.csv
quietly "$LINEFLIP" characterize --design copy.yaml --fault-list list.csv -o list.db
expect_exit 2 'fault list list.csv' "$LINEFLIP" harden list.db --run 1
