#!/bin/bash
# Histograms and intervals, worked out again from the rows; and results wider than a word.
# shellcheck source=tests/characterize/campaign.sh
source "$LINEFLIP_SOURCE_DIR/tests/characterize/campaign.sh"

quietly "${example[@]}" --operands 30 --inputs corners --keep all -o half.db
sed 's/binary16/bfloat16\nieee: false/' serial_mul.yaml >brain.yaml
quietly "${example[@]}" --design brain.yaml --operands 30 --inputs bits --cycle 0 --keep all \
    -o brain.db
quietly "$LINEFLIP" characterize --op mul --operands 6 --inputs log-uniform --module round \
    --keep errors --threads 1 -o double.db
# With more than 64 operand sets, the lanes are counted together.
quietly "${example[@]}" --operands 100 --inputs corners --cycle 0:3 --keep errors -o dense_half.db
quietly "$LINEFLIP" characterize --op mul --operands 128 --inputs corners --module round \
    --keep errors --threads 1 -o dense_double.db

# 130 outputs, each the XOR of its input with a line that all share, so every error is known.
{
    for i in {0..129}; do echo "INPUT(i$i)"; done
    for i in {0..129}; do echo "OUTPUT(o$i)"; done
    echo 'shared = BUFF(i0)'
    for i in {0..129}; do echo "o$i = XOR(i$i, shared)"; done
} >wide.bench
quietly "$LINEFLIP" characterize --design wide.bench --operands 70 --keep all --threads 2 -o wide.db
expect_equal "$(ask -csv wide.db 'SELECT * FROM injections' | tr -d '\r' | sort)" \
    "$("$LINEFLIP" export wide.db --table injections | tail -n +2 | sort)" "exported wide rows"

/usr/bin/python3 - <<'PYTHON'
import collections, math, sqlite3, struct

def half(bits): return struct.unpack('<e', struct.pack('<H', bits))[0]
def brain(bits): return struct.unpack('<f', struct.pack('<I', bits << 16))[0]
def double(bits): return struct.unpack('<d', struct.pack('<Q', bits))[0]
def place(bits, sign): return -1 - (bits ^ 1 << sign) if bits >> sign else bits

def bins(golden, result, value):
    flipped = [i for i in range(130) if (golden ^ result) >> i & 1]
    yield from [('bit', i) for i in flipped] + [('flipped', len(flipped))]
    if not value: return
    right, wrong, sign = value(golden), value(result), 63 if value is double else 15
    if not math.isfinite(right): yield 'golden_not_finite', 0
    elif not math.isfinite(wrong): yield 'nan' if math.isnan(wrong) else 'infinity', 0
    else:
        yield 'sign_flip' if sign in flipped else 'same_sign', 0
        yield 'ulp', abs(place(golden, sign) - place(result, sign)).bit_length() - 1
        if math.isinf(wrong - right): wrong, right = wrong / 2, right / 2
        ratio = 0 if wrong == right else abs((wrong - right) / right) if right else math.inf
        yield 'relative', math.frexp(max(2.0 ** -64, min(2.0 ** 64, ratio)))[1] - 1

for name, value in ('half', half), ('brain', brain), ('double', double), ('dense_half', half), \
        ('dense_double', double), ('wide', None):
    db = sqlite3.connect(name + '.db')
    wanted = collections.Counter()
    for golden, result, count in db.execute(
            "SELECT golden, result, count(*) FROM injections WHERE outcome = 'value' GROUP BY 1, 2"):
        for key in bins(int(golden, 16), int(result, 16), value): wanted[key] += count
    got = {(kind, b): n for kind, b, n in db.execute('SELECT kind, bin, count FROM histograms')}
    assert got == wanted, (name, set(got.items()) ^ set(wanted.items()))
    assert not name.endswith('half') or len({kind for kind, _ in got}) == 9, 'a kind of error is not covered'

for view in 'injections', 'sample':
    rows = db.execute('SELECT a, site, golden, result FROM ' + view).fetchall()
    assert len(rows) == 70 * 131
    for a, site, golden, result in rows:
        ones = 2 ** 130 - 1
        assert int(golden, 16) == int(a, 16) ^ (ones if int(a, 16) & 1 else 0)
        assert int(golden, 16) ^ int(result, 16) == (ones if site == 'shared' else 1 << int(site[1:]))

db = sqlite3.connect('half.db')
sets = db.execute("SELECT count(*), sum(outcome = 'state') FROM numbered_injections GROUP BY operand").fetchall()
total = sum(x for x, _ in sets)
rate = sum(y for _, y in sets) / total
reach = 2.04523 * math.sqrt(sum((y - rate * x) ** 2 for x, y in sets) * 30 / 29) / total
low, high = db.execute('SELECT state_low, state_high FROM runs').fetchone()
# The room for unseen sets widens Student's interval.
assert rate - 2 * reach < low < rate - reach and rate + reach < high < rate + 8 * reach, (low, high)
PYTHON

# The sample is written while later operand sets are swept, and is that of a run without them.
sampled='SELECT * FROM sample_entries; SELECT * FROM histograms; SELECT * FROM design_sites'
quietly "${example[@]}" --operands 20 -o first.db
quietly "${example[@]}" --operands 9000 --histograms 20 --threads 2 -o longer.db
[[ $(ask first.db 'SELECT count(*) FROM sample') -gt 1000 ]] || fail "too small a sample"
expect_equal "$(ask first.db "$sampled" | sha256sum)" "$(ask longer.db "$sampled" | sha256sum)" \
    "a sample written beside a sweep"
