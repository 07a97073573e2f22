#!/bin/bash
# `tune` and `compare` on dot units: counts against exact arithmetic in Python, shards, refusals.
# shellcheck source=tests/tune/support/rows.sh
source "$LINEFLIP_SOURCE_DIR/tests/tune/support/rows.sh"

cat >truth.py <<'END'
import json, math, random, struct, subprocess, sys
from fractions import Fraction

def bits(x): return struct.unpack('I', struct.pack('f', x))[0]
def value(word): return struct.unpack('f', struct.pack('I', word))[0]
def exponent(x): return max(math.frexp(x)[1] - 1, -126)
def cut(x, place): return int(Fraction(x) / Fraction(2) ** place) * Fraction(2) ** place
def bfloat16(x): return value(bits(x) + 0x7fff + (bits(x) >> 16 & 1) & 0xffff0000)

def block(pairs, c):
    top = max([exponent(a) + exponent(b) for a, b in pairs] + [exponent(c)] * (c != 0))
    total = sum(cut(term, top - 25) for term in [a * b for a, b in pairs] + [c])
    return float(cut(total, exponent(total) - 23))

def element(row, column, struck=None, bit=0):
    c, pairs = 0.0, list(zip(row, column))
    for k in range(0, len(pairs), 16):
        c = block(pairs[k:k + 16], c)
        c = value(bits(c) ^ 1 << bit) if k == struck else c
        if not math.isfinite(c):
            return math.inf
    return finish(c)

def residual(c):
    lines = [(sum(c[i]), [A[i]], B) for i in range(2)]
    lines += [(c[0][j] + c[1][j], A, [B[j]]) for j in range(3)]
    return max(abs(total - sum(a * b for x in xs for y in ys for a, b in zip(x, y)))
               for total, xs, ys in lines)

random.seed(1)
A, B = [[[bfloat16(random.uniform(0.01, 1)) for _ in range(40)] for _ in range(n)] for n in (2, 3)]
for name, rows in (('a.csv', A), ('b.csv', zip(*B))):
    open(name, 'w').writelines(','.join(map(repr, row)) + '\n' for row in rows)
for result, finish, tolerance in (('binary32', float, 1e-6), ('bfloat16', bfloat16, 0)):
    clean = [[element(a, b) for b in B] for a in A]
    want = dict(value=residual(clean), value_errors=0, detected=0, missed=0, tolerated=0)
    for i, j, k, bit in ((i, j, k, bit) for i in range(2) for j in range(3)
                         for k in (0, 16, 32) for bit in range(32)):
        c = [row[:] for row in clean]
        c[i][j] = element(A[i], B[j], k, bit)
        error, fires = abs(c[i][j] - clean[i][j]), residual(c) > want['value']
        want['value_errors'] += 1
        want['detected' if fires else 'missed' if error > tolerance else 'tolerated'] += fires or error > 0
    found = json.loads(subprocess.check_output([sys.argv[1]] + f'''tune --design dotbf16 --json
        --matrix-a a.csv --matrix-b b.csv --source bitflip --trials all --calibrate 1 --clean-runs 1
        --tolerance {tolerance} --result-format {result}'''.split()))
    got = {key: found['sizes'][0]['schemes'][0][key] for key in want}
    assert got == want and want['missed'] and want['value'], (got, want)
    assert found['dot']['result_format'] == result
END
python3 truth.py "$LINEFLIP"

check_shards() {
    rm -f ./*.db
    "$LINEFLIP" "$@" --threads 1 -o whole.db >whole.txt
    for shard in 1 2; do
        "$LINEFLIP" "$@" --threads 2 --shard $shard/2 -o part$shard.db >/dev/null
    done
    "$LINEFLIP" merge part2.db part1.db -o merged.db >/dev/null 2>&1
    same_rows merged.db "sharding $*"
}

check_shards compare --design dote5m2 --size 5 --trials 300 --faults 2 --result-format binary16
grep -q "e5m2 into binary16" whole.txt || fail "compare does not name the formats"
check_shards tune --design dotfp16 --size 18 --trials 2000 --calibrate 5 --clean-runs 5 --result-format bfloat16
expect_equal "binary16 into bfloat16" "$(sqlite3 merged.db 'SELECT format FROM thresholds')" "the format"
stored=$(sqlite3 whole.db 'SELECT command FROM thresholds')
expect_exit 0 "already finished" bash -c "\"\$LINEFLIP\" ${stored#lineflip } -o whole.db"
"$LINEFLIP" tune --design dotfp16 --size 18 --trials 2000 --calibrate 5 --clean-runs 5 -o whole.db >/dev/null
expect_equal 2 "$(sqlite3 whole.db 'SELECT count(DISTINCT threshold) FROM thresholds')" "thresholds"

# As a user's own unit, the same gates are their own model, and must give the same figures.
# The guard knows only an H100's arithmetic, so it is left out.
printf '%s\n' "sources: $LINEFLIP_BUILD_DIR/share/lineflip/designs/dote4m3.json" 'clock: clk_i' 'format: e4m3' \
    'latency: 5' 'result: result_o' 'drive: [{cycle: 0, set: {a_i: a, b_i: b, c_i: c}}]' \
    'operations: {dot: {terms: 32, accumulator: binary32}}' >own.yaml
figures() {
    "$LINEFLIP" "$@" --size 33 --calibrate 3 --json | jq 'del(.. | (.h100, .guard, .setting, .recommendation)?) |
        del(.. | objects | select(.scheme == "abft" or .scheme == "adaptive"))'
}
for command in "tune --trials 1000 --clean-runs 3" "compare --trials 200 --faults 2 --result-format bfloat16"; do
    read -ra words <<<"$command"
    figures "${words[@]}" --design dote4m3 >modelled.json
    figures "${words[@]}" --design own.yaml >own.json
    cmp modelled.json own.json || fail "$command differs on a user's unit"
done
expect_equal false "$("$LINEFLIP" compare --design own.yaml --size 4 --trials 1 --json | jq .guard)" "the guard of another unit"
expect_exit 2 'arithmetic: h100' "$LINEFLIP" tune --design own.yaml --profile own.profile

# The guard is quiet on truncated sums of one sign, and repairs every flip of a sign or an exponent.
for design in dotbf16 dotfp16 dote4m3 dote5m2; do
    "$LINEFLIP" tune --design $design --size 16 --source bitflip --trials all --calibrate 1 --clean-runs 100 --json |
        jq -e '.sizes[0] | (.schemes | map(.scheme)) == ["paper", "adaptive"] and (.schemes[1] |
            .false_alarms == 0 and .detected >= 9 * 256 and .detected < .value_errors and .worst_missed < 0.5)' >/dev/null ||
        fail "the guard of $design"
done

# A permanent fault defeats reruns on the unit, but not the guard, which recomputes outside it.
"$LINEFLIP" compare --design dotbf16 --size 9 --permanent shared --trials 60 --json |
    jq -e '.guard and (.schemes | INDEX(.scheme) | .abft.failed == 0 and .abft.corrected > 0 and
        .abft_multi.failed > 0 and .abft.silent < .none.silent / 2)' >/dev/null || fail "the guard in compare"
"$LINEFLIP" compare --design dotbf16 --trials 10 --calibrate 1 -o default.db >/dev/null
[[ $(sqlite3 default.db 'SELECT command FROM campaigns') == *"--size 64 "* ]] || fail "the default size"

"$LINEFLIP" tune --design dotfp16 --size 32 --source bitflip --trials 100 --clean-runs 400 --false-alarm-rate 1% \
    --result-format binary16 --profile gpu.profile --json >tuned.json
expect_equal "format binary16 result binary16" "$(grep -E '^(format|result)' gpu.profile | xargs)" "the profile's formats"
jq -e --argjson written "$(sed -n 's/^factor //p' gpu.profile)" '.profile | .value == $written and .value < 1 and
    all(.tried[]; .with.false_alarms == 0 and .with.smallest_error <= .without.smallest_error) and
    any(.tried[]; .with.smallest_error < .without.smallest_error)' tuned.json >/dev/null || fail "the profile"
expect_exit 1 "nothing was protected" "$LINEFLIP" run --profile gpu.profile -- true

# Stored errors come at the netlist's rate. A built-in unit need not be named again.
"$LINEFLIP" characterize --design dote4m3 --inputs normal --operands 20 -o errors.db >/dev/null
stored=(--size 33 --calibrate 3 --clean-runs 3 --trials 4000 --inputs normal --json)
"$LINEFLIP" tune --errors errors.db "${stored[@]}" >stored.json
"$LINEFLIP" tune --errors errors.db --design dote4m3 "${stored[@]}" | cmp - stored.json || fail "--errors with --design"
jq -e --argjson rate "$(sqlite3 errors.db 'SELECT 1.0 * value / injections FROM runs')" '.dot.format == "e4m3" and
    (.sizes[0] | .approximate and (.value_errors / .trials - $rate | fabs) < 0.02 and .schemes[1].detected > 0)' \
    stored.json >/dev/null || fail "stored errors"
expect_exit 1 "no finished run of dot in bfloat16" "$LINEFLIP" tune --errors errors.db --design dotbf16
expect_exit 1 "no finished run of add, sub, mul or fma" "$LINEFLIP" tune --errors errors.db --design fpu16
"$LINEFLIP" characterize --design own.yaml --inputs normal --operands 2 -o own.db >/dev/null
expect_exit 2 "name its file with --design" "$LINEFLIP" tune --errors own.db

mkdir sample
touch sample/dgemm-1-{a,b}.npy
for option in --fma "--partition 7" "--kind rigorous" "--recording sample"; do
    read -ra words <<<"$option"
    expect_exit 2 "lineflip: ${words[0]}" "$LINEFLIP" tune --design dotbf16 "${words[@]}"
done
expect_exit 2 "--result-format is for a dot unit" "$LINEFLIP" tune --source bitflip --result-format bfloat16
expect_exit 2 "--result-format is for a dot unit" "$LINEFLIP" compare --design fpu16 --result-format bfloat16
expect_exit 1 "overflow e4m3" "$LINEFLIP" tune --design dote4m3 --inputs scaled --size 8
