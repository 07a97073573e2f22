# shellcheck shell=bash
# Sourced by every shell test: strict mode, a scratch folder to work in, and assertions.
set -euo pipefail

# Public test data is not part of the project; tests that read it skip where it is absent.
export LINEFLIP_DATA="${LINEFLIP_DATA:-$LINEFLIP_SOURCE_DIR/../shared/data}"

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

fail() {
    echo "FAIL: $*" >&2
    exit 1
}

skip() {
    echo "SKIP: $*"
    exit 77
}

# expect_equal WANTED GOT WHAT
expect_equal() {
    [[ $1 == "$2" ]] || fail "$3: wanted '$1', got '$2'"
}

# expect_exit STATUS TEXT COMMAND...: the command exits with STATUS and prints TEXT somewhere.
expect_exit() {
    local wanted=$1 text=$2 status=0 output
    shift 2
    output=$("$@" 2>&1) || status=$?
    [[ $status == "$wanted" ]] || fail "$* exited with $status, not $wanted: $output"
    [[ $output == *"$text"* ]] || fail "$* did not say '$text': $output"
}
