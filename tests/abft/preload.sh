# shellcheck shell=bash
# What the tests of libabft_blas.so share.
# shellcheck source=tests/support/common.sh
source "$LINEFLIP_SOURCE_DIR/tests/support/common.sh"

export OPENBLAS_NUM_THREADS=1
preload=$LINEFLIP_BUILD_DIR/lib/libabft_blas.so
if [[ $LINEFLIP_SANITIZED == 1 ]]; then
    preload=$(ldd "$preload" | awk '/libasan/ {print $3}'):$preload
    # The programs are not ours.
    export ASAN_OPTIONS=detect_leaks=0
fi

# protected COMMAND...: runs it with a new log.
protected() {
    rm -f log
    ABFT_LOG=log LD_PRELOAD=$preload "$@"
}

# logged KEY...: each key's total over the processes in the log.
logged() {
    jq -rs '[$ARGS.positional[] as $key | map(.[$key]) | add] | join(" ")' --args "$@" <log
}
