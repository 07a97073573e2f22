# shellcheck shell=bash
# What the campaign tests share.
# shellcheck source=tests/support/common.sh
source "$LINEFLIP_SOURCE_DIR/tests/support/common.sh"

shopt -s inherit_errexit
cp "$LINEFLIP_SOURCE_DIR"/tests/data/example/* .

# The example multiplier, whose results come in cycles 3 to 13.
# shellcheck disable=SC2034
example=("$LINEFLIP" characterize --design serial_mul.yaml --threads 1)

# quietly COMMAND...: shows its output only if it fails.
quietly() {
    "$@" >quiet.log 2>&1 || fail "$*: $(<quiet.log)"
}

ask() {
    sqlite3 -cmd '.timeout 20000' "$@"
}

# A hash of all that may not depend on how a campaign was run.
fingerprint() {
    ask "$1" "
        SELECT run_id, op, finished, sites, operands, planned_operands, masked, state, value, hang,
               masked_low, state_high, value_low, hang_high, histogram_operands, histogram_errors,
               ieee_checked, ieee_wrong, identity, command FROM runs ORDER BY 1;
        SELECT finished FROM campaigns;
        SELECT * FROM site_details ORDER BY run_id, site_id;
        SELECT * FROM cycles ORDER BY run_id, module, cycle;
        SELECT * FROM histograms ORDER BY run_id, kind, bin;
        SELECT * FROM sample_entries;
        SELECT count(*) FROM sample" >fingerprint.txt
    "$LINEFLIP" export "$1" --table injections >>fingerprint.txt 2>/dev/null
    sha256sum <fingerprint.txt
}

# expect_same_rows WANTED_FINGERPRINT DB WHAT
expect_same_rows() {
    local got
    got=$(fingerprint "$2")
    expect_equal "$1" "$got" "$3"
}

# await_progress DB [SETS]: until a running campaign has committed more operand sets than that.
await_progress() {
    local tries
    for ((tries = 0; tries < 1500; tries++)); do
        [[ -s $1 && $(ask "$1" "SELECT sum(done) > ${2:-0} FROM jobs" 2>/dev/null) == 1 ]] && return
        sleep 0.05
    done
    fail "nothing was committed to $1"
}

# The example again, as two operations.
sed 's/^  mul: {}/&\n  add: {ieee: false}/' serial_mul.yaml >two.yaml
