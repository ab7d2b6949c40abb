#!/bin/bash
# `phishweir-milter -t` fails on a store that the milter cannot use, and changes no store.
set -euo pipefail
# shellcheck source=tests/support/scratch.sh
. "$SOURCE_DIR/tests/support/scratch.sh"
store=$scratch/store.db

# run_sql SCRIPT: executes SCRIPT on the store, then prints the names of its schema objects.
run_sql() {
    python3 -c 'import sqlite3, sys
database = sqlite3.connect(sys.argv[1])
database.executescript(sys.argv[2])
print(*(row[0] for row in database.execute("SELECT name FROM sqlite_master")))' "$store" "$1"
}

check_store() {
    "$BUILD_DIR/phishweir-milter" -t -c /dev/null -o "quarantine_store=$store" "$@" 2>&1
}

# expect_failure PATTERN [OPTION]...: expects an error that matches PATTERN, then removes the store.
expect_failure() {
    local output
    if output=$(check_store "${@:2}") || [[ $output != *quarantine_store:*$1* ]]; then
        echo "FAILED: expected '$1', got: $output"
        exit 1
    fi
    rm -f "$store"*
}

check_store
[[ ! -e $store ]]
run_sql 'CREATE TABLE unrelated (x)'
check_store
[[ $(run_sql '') == unrelated ]]

run_sql 'CREATE TABLE messages (x)'
expect_failure 'already exists'
run_sql 'CREATE TABLE schema_versions (version); INSERT INTO schema_versions VALUES (999)'
expect_failure 'version 999'
run_sql 'CREATE TABLE schema_versions (x)'
expect_failure 'no such column'
run_sql 'PRAGMA page_size = 4096; CREATE TABLE schema_versions (version)'
printf 'damaged' | dd of="$store" bs=4096 seek=1 conv=notrunc status=none
expect_failure malformed
seq 1000 >"$store"
expect_failure 'not a database'

ln -s missing/store.db "$store"
expect_failure 'cannot create'
if ((EUID == 0)); then
    run_sql 'CREATE TABLE unrelated (x)'
    expect_failure 'Permission denied' -o user=nobody -o spool_directory=/tmp
fi
ln -s missing "$scratch/link"
store=$scratch/link/store.db
expect_failure 'cannot create'
