#!/bin/bash
# The installed tree and the Debian package each run the main job: moved away from where they were
# installed, read-only, and as a user who is not root.
# shellcheck source=tests/support/common.sh
source "$LINEFLIP_SOURCE_DIR/tests/support/common.sh"

umask 022
chmod 755 .
as_user=()
if ((EUID == 0)); then
    as_user=(setpriv --reuid=65534 --regid=65534 --clear-groups)
fi

# run_main_job PREFIX
run_main_job() {
    local home=$scratch/home lineflip
    lineflip=("${as_user[@]}" env -i -C "$home" HOME="$home" PATH="$1/bin" lineflip)
    mkdir -m 777 "$home"
    chmod -R a-w "$1"
    local status=0
    "${lineflip[@]}" characterize --op add --operands 4 --threads 1 -o fpu.db >characterize.txt &&
        "${lineflip[@]}" tune --size 4 --trials 500 --clean-runs 500 --threads 1 -o fpu.db --json >tune.json &&
        "${lineflip[@]}" report fpu.db -o fpu.html || status=$?
    chmod -R u+w "$1"
    expect_equal 0 "$status" "the main job from $1"
    expect_equal add "$(sqlite3 "$home/fpu.db" \
        "SELECT group_concat(op) FROM runs WHERE finished AND value > 0 AND sites > 20000")" "runs"
    jq -e '.sizes[0] | .threshold > 0 and .detected > 0' tune.json >/dev/null || fail "$(cat tune.json)"
    grep -q '"fpu64"' "$home/fpu.html" || fail "the report does not name the design"
    rm -r "$home"
}

cmake --install "$LINEFLIP_BUILD_DIR" --prefix "$scratch/first" >/dev/null
mv first "moved tree"
for file in bin/lineflip include/lineflip/abft.h lib/libabft.so lib/libabft_blas.so \
    share/man/man1/lineflip.1 share/bash-completion/completions/lineflip share/doc/lineflip/copyright; do
    [[ -s "moved tree/$file" ]] || fail "$file is not installed"
done
run_main_job "$scratch/moved tree"

# Sanitized programs name their sources, and are not for packaging.
[[ $LINEFLIP_SANITIZED == 1 ]] && exit 0
command -v dpkg-shlibdeps >/dev/null || skip "no dpkg-dev, so no package"

cpack --config "$LINEFLIP_BUILD_DIR/CPackConfig.cmake" -B package >cpack.log 2>&1 || fail "$(cat cpack.log)"
depends=$(dpkg-deb --field package/lineflip_*.deb Depends)
for needed in libc6 libsqlite3 libmpfr libjansson blas; do
    [[ $depends == *"$needed"* ]] || fail "the package does not depend on $needed: $depends"
done
[[ ! $depends =~ mpi|cuda|cublas|opencl ]] || fail "the package depends on an optional part: $depends"
dpkg-deb --extract package/lineflip_*.deb unpacked
if grep -rlF -e "$LINEFLIP_SOURCE_DIR/" -e "$LINEFLIP_BUILD_DIR/" unpacked; then
    fail "the files above name the checkout"
fi
run_main_job "$scratch/unpacked/usr"
