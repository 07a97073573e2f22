#!/bin/bash
# However a tuning or comparison is split, stopped or spread, it ends in the same rows.
# shellcheck source=tests/support/common.sh
source "$LINEFLIP_SOURCE_DIR/tests/support/common.sh"

rows() {
    sqlite3 "$1" 'SELECT * FROM thresholds; SELECT * FROM threshold_sweep ORDER BY 1, 3, 4;
        SELECT * FROM missed_sites ORDER BY 1, 3, 4;
        SELECT scheme, trials, correct, tolerated, corrected, recomputed, silent, hang, failed,
               silent_high, exposure, finished, command FROM comparisons ORDER BY position'
}

same_rows() {
    [[ -n $(rows whole.db) ]] || fail "no rows"
    diff <(rows whole.db) <(rows "$1") >&2 || fail "$2 changes the rows"
}

check_shards() {
    rm -f ./*.db
    "$LINEFLIP" "$@" --threads 1 -o whole.db --json >whole.json
    for shard in 1 2 3; do
        "$LINEFLIP" "$@" --threads 2 --engine portable --shard $shard/3 -o part$shard.db >part.txt
    done
    grep -q UNFINISHED part.txt || fail "a shard's result is not marked"
    "$LINEFLIP" merge part3.db part1.db part2.db part1.db -o merged.db >/dev/null 2>&1
    same_rows merged.db "sharding $*"
    "$LINEFLIP" "$@" -o whole.db --json >again.json 2>stderr
    grep -q "already finished" stderr || fail "a finished campaign ran again"
    cmp whole.json again.json || fail "the stored result differs"
}

check_shards compare --design fpu16 --size 3 --trials 1000 --faults 3
check_shards compare --design fpu16 --size 2 --trials 100 --permanent shared
check_shards tune --design fpu16 --size 2 --trials all --products 2 --clean-runs 50 --tolerance 0
tuning=(tune --design fpu32 --size "3,5" --trials 2000 --products 3 --fma --clean-runs 100)
check_shards "${tuning[@]}"

# The stored command repeats the campaign.
stored=$(sqlite3 whole.db 'SELECT command FROM thresholds LIMIT 1')
expect_exit 0 "already finished" bash -c "\"\$LINEFLIP\" ${stored#lineflip } -o whole.db"

if command -v mpirun >/dev/null && [[ -e $LINEFLIP_BUILD_DIR/lib/lineflip/mpi.so ]]; then
    # Open MPI keeps memory until the process ends.
    ASAN_OPTIONS=detect_leaks=0 mpirun -n 3 --allow-run-as-root --oversubscribe --bind-to none \
        --mca pml ob1 --mca btl self,vader --mca oob_tcp_if_include lo \
        "$LINEFLIP" "${tuning[@]}" --threads 1 -o ranks.db --json >ranks.json
    same_rows ranks.db MPI
    cmp whole.json ranks.json || fail "three ranks print another result"
else
    echo "SKIP: no MPI here"
fi

# Killed three times, each after it has committed more.
rm -f ./*.db
tuning=(tune --source bitflip --size "6,12" --trials 120000 --clean-runs 200 --threads 1)
"$LINEFLIP" "${tuning[@]}" -o whole.db >/dev/null
progress() { sqlite3 -readonly killed.db 'SELECT sum(done) FROM jobs' 2>/dev/null || true; }
for goal in 1 10000 60000; do
    "$LINEFLIP" "${tuning[@]}" --checkpoint 0.01 -o killed.db >/dev/null 2>&1 &
    pid=$!
    while kill -0 $pid 2>/dev/null && (($(progress) + 0 < goal)); do sleep 0.02; done
    kill -9 $pid 2>/dev/null || true
    wait $pid 2>/dev/null || true
done
"$LINEFLIP" "${tuning[@]}" -o killed.db >/dev/null 2>&1
same_rows killed.db "being killed"
