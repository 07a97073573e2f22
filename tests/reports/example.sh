# shellcheck shell=bash
# Sourced by the tests of report and harden: the example multiplier, with awkward cell names.
# shellcheck source=tests/support/common.sh
source "$LINEFLIP_SOURCE_DIR/tests/support/common.sh"

# These three cause the most value errors.
# shellcheck disable=SC2016
awkward=('</script><img src=x onerror=alert(1)><!--' "it's \$(touch pwned) \"µ\"; \\" '=1+2,@SUM(A1)')

design="my fpu's/serial_mul.yaml"
mkdir "${design%/*}"
cp "$LINEFLIP_SOURCE_DIR/tests/data/example/serial_mul.yaml" "$design"
jq '{g91: $ARGS.positional[0], g92: $ARGS.positional[1], g270: $ARGS.positional[2]} as $names
    | .modules[].cells |= with_entries(.key |= ($names[.] // .))' \
    "$LINEFLIP_SOURCE_DIR/tests/data/example/serial_mul.json" --args "${awkward[@]}" >"${design%.yaml}.json"

characterize() {
    "$LINEFLIP" characterize --design "$design" --threads 1 "$@" >characterize.log 2>&1 ||
        fail "characterize $*: $(cat characterize.log)"
}
