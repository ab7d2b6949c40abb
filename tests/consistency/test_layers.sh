#!/bin/bash
# Tests that the source tree matches the table of layers in docs/architecture.md.
# shellcheck source=tests/support/common.sh
source "$SOURCE_DIR/tests/support/common.sh"

check_layers() {
    python3 "$SOURCE_DIR/tests/consistency/check_layers.py" "$1"
}

assert_status 0 check_layers "$SOURCE_DIR"

# assert_violation MESSAGE LINE FILE...: appends LINE to each FILE in a small valid tree.
assert_violation() {
    local path
    rm -rf tree
    mkdir -p tree/{docs,base/mail,milter,cli,tests/{base/mail,support}}
    touch tree/{base,milter,cli}/local.mk tree/tests/{base/mail/test_address.c,support/files.c}
    echo '#include "base/error.h"' | tee tree/{base/mail/address.c,milter/main.c} >tree/cli/main.c
    printf '%s\n' '| base/ | | | . mail |' '| milter/ | | base | . |' '| cli/ | | base | . |' \
        >tree/docs/architecture.md
    touch tree/base/{1..25}.h
    assert_status 0 check_layers tree

    for path in "${@:3}"; do
        mkdir -p "$(dirname "tree/$path")"
        echo "$2" >>"tree/$path"
    done
    assert_status 1 check_layers tree
    assert_contains out "$1"
}

assert_violation 'base/1.h may not include base/mail/address.h' \
    '#include "base/mail/address.h"' base/1.h
assert_violation 'cli/main.c may not include milter/log.h' '#include "milter/log.h"' cli/main.c
assert_violation 'cli/main.c may not include milter/log.h' '# include <milter/log.h>' cli/main.c
assert_violation 'cli/main.c may not include ../milter/log.h' \
    '#include "../milter/log.h"' cli/main.c
assert_violation 'base/http/ is not in the table' '' base/http/http.c
assert_violation 'web/ is not in the table' '' web/local.mk web/web.c
assert_violation 'web/ is in the table but has no sources' '| web/ | | | . |' docs/architecture.md
assert_violation 'web/ depends on later/, which is not above it' \
    '| web/ | | later | . |' docs/architecture.md
assert_violation 'base/ has 26 .c and .h files' '' base/26.c
assert_violation 'tests/corpus/ mirrors no source directory' '' tests/corpus/test_scan.sh
