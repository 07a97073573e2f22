#!/bin/bash
# Outcomes against `characterize` and `trace`, on a program of one multiply-add.
# shellcheck source=tests/abft/preload.sh
source "$LINEFLIP_SOURCE_DIR/tests/abft/preload.sh"
victim=$LINEFLIP_BUILD_DIR/test-bin/abft_victim

inject() {
    "$LINEFLIP" inject --json --threads 2 "$@" >result.json 2>messages || fail "inject $*: $(<messages)"
}

# holds TEST [JQ OPTION...]: $none and $abft are the schemes.
holds() {
    jq -e "${@:2}" ".schemes[0] as \$none | .schemes[-1] as \$abft | $1" result.json >/dev/null ||
        fail "$1 in $(jq -c 'del(.schemes[].modules, .schemes[].intervals)' result.json)"
}

# near COUNT OP KEY OPTION...: the count's share of the trials is, within 4 sigma, what a whole sweep finds.
near() {
    "$LINEFLIP" characterize --json --op "$2" --operands-file operands.csv --threads 1 "${@:4}" >sweep.json 2>/dev/null
    # shellcheck disable=SC2016
    holds '($sweep[0].runs[0] | .'"$3"' / .injections * $none.trials) as $mean |
           $mean > 10 and ('"$1"' - $mean | fabs) < 4 * ($mean | sqrt)' --slurpfile sweep sweep.json
}

# shellcheck disable=SC2016
{
    printf 'a,b,c\n1.1,3.3,0\n' >operands.csv
    inject --trials 3000 -o whole.db -- "$victim"
    cp result.json whole.json
    near '$none.silent' fma value --design fpu32
    holds '[.schemes[] | [.scheme, .masked + .hang + .stopped + .crash + .benign + .silent]] == [["none", 3000], ["abft", 3000]]'
    holds '$none.masked == $abft.masked and $abft.benign > 4 * $abft.silent and $abft.stopped + $abft.crash == 0'
    holds '([$none.modules[].silent] | add) == $none.silent and .design == "fpu32" and .multiply_adds == 1'

    # A stored trial repeats, and its result is that of the site and cycle that it names.
    IFS=$'\t' read -r command site cycle result < <(sqlite3 -tabs whole.db \
        "SELECT command, site, cycle, result FROM program_trials WHERE outcome = 'silent' AND scheme = 'none' ORDER BY trial")
    eval "inject ${command#lineflip inject }"
    holds '.site == $site and .result == $result and $none.outcome == "silent" and ($none.output | contains("wrong"))' \
        --arg site "$site" --arg result "$result"
    expect_equal "$(jq .trial result.json)" "$(jq '.schemes[0].first_silent_trial' whole.json)" "the first silent trial"
    expect_exit 0 "$result" "$LINEFLIP" trace --design fpu32 --op fma --site "$site" --cycle "$cycle" --a 1.1 --b 3.3 --c 0 --json
    expect_exit 0 "The outcome without protection is silent" eval "\"\$LINEFLIP\" ${command#lineflip }"

    inject --trials 300 --protect off --check 'grep -q .' -- "$victim"
    holds '(.schemes | length) == 1 and $none.silent == 0 and $none.benign > 0'
    wrong=$(jq '.schemes[0].benign' result.json)
    inject --trials 300 -- "$victim" aborts
    holds "\$none.crash == $wrong and \$abft.benign > 0"
    inject --trials 60 --protect off --timeout 1 -- "$victim" hangs
    holds '$none.hang > 0 and $none.hang + $none.masked == 60'

    inject --trials 150 --fault stuck1 --units 1 -- "$victim"
    near '$none.silent' fma value --design fpu32 --fault stuck1
    holds '$abft.stopped > 0 and $abft.benign == 0 and $abft.masked == $none.masked'

    # A dot step, against the same sweep and trace.
    dot_victim=$LINEFLIP_BUILD_DIR/test-bin/abft_dot_victim
    a=0x$(printf '3f8d%.0s' {1..16}) b=0x$(printf '4053%.0s' {1..16})
    printf 'a,b,c\n%s,%s,0\n' "$a" "$b" >operands.csv
    inject --trials 600 --protect off -o dot.db -- "$dot_victim"
    near '$none.silent' dot value --design dotbf16
    holds '.design == "dotbf16" and .multiply_adds == 16 and .reach == 1 and .repeatable'
    IFS=$'\t' read -r command site cycle result < <(sqlite3 -tabs dot.db \
        "SELECT command, site, cycle, result FROM program_trials WHERE a = '$a' AND b = '$b' ORDER BY trial")
    eval "inject ${command#lineflip inject }"
    holds '.op == "dot" and .routine == "cublas-bf16" and $none.output == $result + "\n"' --arg result "$result"
    expect_exit 0 "$result" "$LINEFLIP" trace --design dotbf16 --op dot --site "$site" --cycle "$cycle" --a "$a" --b "$b" --c 0 --json
    expect_exit 2 "products on a GPU" "$LINEFLIP" inject --fault stuck1 -- "$dot_victim"
    expect_exit 2 "not in bfloat16, as the program does" "$LINEFLIP" inject --design dotfp16 -- "$dot_victim"
    expect_exit 2 "does not compute dot products" "$LINEFLIP" inject --design fpubf16 -- "$dot_victim"

    # Runs are spared where rounding hides the error or protection stands by, and nothing else changes.
    right=$("$dot_victim" counted)
    for counts in counted lost; do
        rm -f runs
        inject --bit-flips --trials 40 -o $counts.db -- "$dot_victim" $counts
        runs=5 rows=0
        while read -r scheme outcome result output; do
            wanted=$(((result + 0x7fff + (result >> 16 & 1)) >> 16)) rows=$((rows + 1))
            alarm=$(((wanted ^ right) >> 7 != 0))
            [[ $scheme == abft || $counts == lost || $alarm == 1 ]] && runs=$((runs + (wanted != right)))
            [[ $scheme == abft && $alarm == 1 ]] && wanted=$right
            expect_equal "$( ((wanted == right)) && echo 'benign ' || printf 'silent 0x%08x' "$wanted")" \
                "$outcome $output" "$scheme with $result"
        done < <(sqlite3 -tabs $counts.db "SELECT scheme, outcome, result, trim(output, char(10)) FROM program_trials")
        expect_equal "80 $runs" "$rows $(wc -l <runs)" "trials and runs"
        holds '$none.silent > $abft.silent and $abft.silent > 0 and $none.benign > 0'
    done

    # A bit flip changes the bit that it names, and no other.
    inject --bit-flips --trial 1 --protect off -- "$dot_victim"
    expect_equal $((1 << $(jq -r '.site[7:-1]' result.json))) \
        $(($("$dot_victim") ^ $(jq -r '.schemes[0].output' result.json))) "the flipped bit"
    inject --bit-flips --trials 20 --protect off -- "$victim"
    holds '$none.silent == 20'
    expect_exit 2 "takes no --fault" "$LINEFLIP" inject --bit-flips --fault seu -- "$victim"
    printf 'a,b,c\n1.1,3.3,0\n' >operands.csv

    # A unit with no fma and no adder, whose multiplication may never end.
    cat >slow.v <<'END'
module slow(input clk, input start, input [31:0] a, b, output [31:0] z, output reg done);
    reg busy;
    always @(posedge clk) {done, busy} <= {busy, start};
    assign z = {a[31] ^ b[31], 31'h406851ec};
endmodule
END
    cat >slow.yaml <<'END'
top: slow
sources: [slow.v]
clock: clk
format: binary32
ieee: false
reset: [{cycles: 2, set: {start: 0}}]
drive: [{cycle: 0, set: {a: a, b: b, start: 1}}, {cycle: 1, set: {start: 0}}]
done: {signal: done, timeout: 5}
result: z
operations: {mul: {}}
END
    inject --trials 200 --design slow.yaml --protect off -- "$victim"
    near '$none.hang' mul hang --design slow.yaml
    inject --trials 30 --design slow.yaml --fault stuck0 --units 1 -- "$victim"
    holds '$none.hang > 0 and $abft.hang == $none.hang'

    expect_exit 1 "--check must say" "$LINEFLIP" inject -- "$victim" varies
    inject --trials 150 --protect off --check 'grep -q right' -- "$victim" varies
    holds '.repeatable == false and $none.silent > 0 and $none.benign == 0'
}

# The same rows in shards, on one thread, and when asked again.
for shard in 1 2; do
    inject --trials 3000 --threads 1 --shard $shard/2 -o $shard.db -- "$victim"
done
"$LINEFLIP" merge 2.db 1.db -o merged.db 2>/dev/null
for table in programs program_trials program_modules; do
    cmp <("$LINEFLIP" export whole.db --table $table) <("$LINEFLIP" export merged.db --table $table) || fail "$table differs"
done
expect_equal "$(jq -r '.schemes[0] | "\(.masked)|\(.silent)"' whole.json)" \
    "$(sqlite3 merged.db "SELECT masked, silent FROM programs WHERE scheme = 'none'")" "the stored counts"
"$LINEFLIP" merge --partial 1.db -o resumed.db 2>/dev/null
inject --trials 3000 -o resumed.db -- "$victim"
cmp whole.json result.json || fail "resuming gives other counts"
"$LINEFLIP" inject --trials 3000 -o resumed.db -- "$victim" >summary
(($(wc -l <summary) <= 30 && $(wc -L <summary) <= 100)) || fail "the summary is too large"

# An edited program is another campaign.
echo "'$victim'" >script
inject --trials 20 -o edited.db -- sh script
echo "'$victim' aborts" >script
inject --trials 20 -o edited.db -- sh script
expect_equal 2 "$(sqlite3 edited.db 'SELECT count(*) FROM campaigns')" "campaigns"

expect_exit 1 "makes no multiply-add" "$LINEFLIP" inject -- true
expect_exit 1 "status 3 even without a fault" "$LINEFLIP" inject -- sh -c 'exit 3'
expect_exit 1 "--check rejects" "$LINEFLIP" inject --check false -- "$victim"
expect_exit 2 "not in binary32, as the program does" "$LINEFLIP" inject --design fpu64 -- "$victim"
expect_exit 2 "is over before cycle 50" "$LINEFLIP" inject --cycle 50 -- "$victim"
expect_exit 2 "name the command" "$LINEFLIP" inject
