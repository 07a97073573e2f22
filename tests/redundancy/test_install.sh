#!/bin/bash
# The installed library stands alone, and programs build against it with pkg-config and CMake.
# shellcheck source=tests/support/common.sh
source "$LINEFLIP_SOURCE_DIR/tests/support/common.sh"
[[ $LINEFLIP_SANITIZED == 0 ]] || skip "a sanitized library needs sanitized programs"

cmake --install "$LINEFLIP_BUILD_DIR/abft/redundancy" --prefix first >/dev/null
mv first tree
library=tree/lib/libredundancy.so
cp tree/share/lineflip/examples/redundancy/* .

for symbol in $(nm -D --defined-only --format=just-symbols $library); do
    grep -qE "\b$symbol\b" tree/include/lineflip/redundancy.h || fail "$symbol is exported"
done
if readelf -d $library | grep NEEDED | grep -vE '\[(lib(c|dl|pthread|g?omp)\.so|ld-)'; then
    fail "the library needs more than libc and OpenMP"
fi

read -ra flags < <(PKG_CONFIG_PATH=tree/lib/pkgconfig pkg-config --cflags --libs redundancy)
cc -std=c99 -pedantic -Wall -Werror -o saxpy saxpy.c "${flags[@]}"
expect_exit 0 "0 wrong elements" env LD_LIBRARY_PATH=tree/lib ./saxpy
c++ -pedantic -Wall -Werror -fsyntax-only -x c++ tree/include/lineflip/redundancy.h

cat >CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.22)
project(user C)
find_package(redundancy 1.0 REQUIRED)
add_executable(saxpy saxpy.c)
target_link_libraries(saxpy redundancy::redundancy)
END
cmake -B build -DCMAKE_PREFIX_PATH="$PWD/tree" >/dev/null
cmake --build build >/dev/null
expect_exit 0 "0 wrong elements" build/saxpy
