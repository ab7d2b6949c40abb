#!/bin/bash
# Tests list, delete and expire on an SQLite store whose file system is full. $FILL_MILTER names
# another milter, such as an earlier release's, to create and fill the store.
if [[ ${1-} != inside ]]; then
    unshare=(unshare --mount)
    ((EUID == 0)) || unshare+=(--map-root-user)
    "${unshare[@]}" true || { echo "Skipped: this system does not allow namespaces" && exit 77; }
    exec "${unshare[@]}" bash "$0" inside
fi
# shellcheck source=tests/support/common.sh
source "$SOURCE_DIR/tests/support/common.sh"
# shellcheck source=tests/support/milter.sh
source "$SOURCE_DIR/tests/support/milter.sh"
milter_pid=
mkdir disk
mount -t tmpfs -o size=6m small disk
trap 'stop_milter; umount -l "$scratch/disk"; rm -rf "$scratch"' EXIT
printf '%s\n' "quarantine_store = $scratch/disk/store" "socket = unix:$scratch/socket" \
    "on_phish = quarantine" "workers = 1" "scan_timeout = 120s" >empty.conf
{ print_phish large && seq 15000; } | sed 's/$/\r/' >message.eml

# start_test_milter [PROGRAM]: starts PROGRAM, by default the built milter, with the test's settings.
start_test_milter() {
    start_milter milter.log "${1:-$BUILD_DIR/phishweir-milter}" -c empty.conf
}

stop_milter() {
    [[ -z $milter_pid ]] || { kill "$milter_pid" && wait "$milter_pid"; }
    milter_pid=
}

send_messages() {
    "$BUILD_DIR/milter-send" --count "$1" "unix:$scratch/socket" message.eml >responses
}

get_free_kilobytes() {
    df -k --output=avail disk | tail -n 1
}

fill_with_file() {
    cat /dev/zero >>disk/padding 2>/dev/null || true
}

run_sql() {
    python3 -c 'import sqlite3, sys
db = sqlite3.connect("disk/store", isolation_level=None)
print(*(row[0] for sql in sys.argv[1:] for row in db.execute(sql)))' "$@"
}

# Drops each index, table and column that the fixture of schema version 1 lacks.
downgrade_store() {
    python3 - "$SOURCE_DIR/tests/fixtures/store-1.sql" <<'END'
import sqlite3, sys
old, new = sqlite3.connect(":memory:"), sqlite3.connect("disk/store", isolation_level=None)
old.executescript(open(sys.argv[1]).read().replace("SERIAL_KEY", "INTEGER PRIMARY KEY"))
new.execute("PRAGMA wal_autocheckpoint = 1")  # Otherwise the log of these changes fills the disk.
objects = "FROM sqlite_master AS object %s WHERE object.name NOT LIKE 'sqlite%%' AND object.type = "
for statements in (
        "'DROP INDEX ' || name " + objects % "" + "'index'",
        "'DROP TABLE ' || name " + objects % "" + "'table'",
        "'ALTER TABLE ' || object.name || ' DROP COLUMN ' || field.name "
        + objects % ", pragma_table_info(object.name) AS field" + "'table'"):
    for (statement,) in {*new.execute("SELECT " + statements)} - {*old.execute("SELECT " + statements)}:
        new.execute(statement)
new.execute("DELETE FROM schema_versions WHERE version > 1")
# The disk has no space for the log of both the statements above and VACUUM.
new.executescript("PRAGMA wal_checkpoint(TRUNCATE); VACUUM")
END
}

list_ids() {
    assert_status 0 run_phishweir quarantine list
    mapfile -t ids < <(sed '1d; s/ .*//' out)
}

check_messages() {
    list_ids
    ((${#ids[@]} == $1)) || fail_test "expected $1 messages, found ${#ids[@]}"
    ((${#ids[@]} == 0)) || cmp <(run_phishweir quarantine show --raw "${ids[@]}") \
        <(for _ in "${ids[@]}"; do cat message.eml; done) ||
        fail_test "a stored message differs from message.eml"
}

# Usage: run_case store|file|version-1 running|stopped delete|expire
run_case() {
    echo "Filled by $1, milter $2, $3"
    rm -f disk/*
    start_test_milter "${FILL_MILTER-}"
    if [[ $1 == store ]]; then
        send_messages 80
        assert_contains responses 451
    else
        send_messages 20
    fi
    local count
    count=$(grep -c discard responses)
    [[ $2 == running && -z ${FILL_MILTER-} ]] || stop_milter
    [[ $1 != version-1 || -n ${FILL_MILTER-} ]] || downgrade_store
    [[ $1 == store ]] || fill_with_file
    [[ $2 == stopped || -n $milter_pid ]] || start_test_milter
    check_messages "$count"

    local free_before min_freed
    free_before=$(get_free_kilobytes)
    if [[ $3 == delete ]]; then
        assert_status 0 run_phishweir quarantine delete "${ids[@]:2:10}"
        count=$((count - 10)) min_freed=800
    else
        assert_status 0 run_phishweir quarantine expire -o quarantine_retention=0
        assert_contains out "Deleted $count messages"
        min_freed=$((count * 80)) count=0
    fi
    (($(get_free_kilobytes) - free_before >= min_freed)) ||
        fail_test "under $min_freed KB were freed"
    [[ ! -L disk/store-wal ]] || fail_test "the write-ahead log is still on another file system"

    [[ -n $milter_pid ]] || start_test_milter
    send_messages 1
    stop_milter
    check_messages $((count + 1))
    [[ $(run_sql 'PRAGMA integrity_check') == ok ]] || fail_test "PRAGMA integrity_check failed"
}

for fill_method in store file; do
    for milter in running stopped; do
        run_case "$fill_method" "$milter" delete
        run_case "$fill_method" "$milter" expire
    done
done
run_case version-1 stopped expire
run_case version-1 stopped delete

echo "Interrupted while the log, with a commit in it, is on another file system"
rm disk/padding
python3 -c 'import os, sqlite3
db = sqlite3.connect("disk/store")
db.execute("DELETE FROM copies WHERE serial = (SELECT max(serial) FROM copies)")
db.commit()
os._exit(0)'
mv disk/store-wal displaced.log
ln -s "$scratch/moved.log" disk/store-wal
assert_status 74 run_phishweir quarantine list
assert_contains err moved.log
mv displaced.log moved.log
assert_status 0 run_phishweir quarantine revoke
check_messages 10
[[ ! -L disk/store-wal && ! -e moved.log ]] || fail_test "the moved log was not cleaned up"

# Fills the disk and sets $count. The last messages exceed the free space and remain in the log.
fill_with_messages() {
    rm -f disk/*
    start_test_milter
    send_messages 80
    stop_milter
    count=$(grep -c discard responses)
    fill_with_file
}

echo "The log contains mail, and moving it frees no space"
fill_with_messages
ln disk/store-wal disk/hard-link
mkdir persistent
TMPDIR=$scratch/persistent assert_status 74 \
    run_phishweir quarantine expire -o quarantine_retention=0
assert_contains err "the latest changes are in $scratch/persistent/"
[[ $(stat -c %a persistent/*) == 600 ]] || fail_test "other users can read the moved log"
rm disk/hard-link
check_messages "$count"
[[ ! -L disk/store-wal ]] || fail_test "the write-ahead log was not merged"

echo "The log contains mail, and only /dev/shm is writable"
fill_with_messages
for directory in /tmp /var/tmp; do
    mount --rbind "$directory" "$directory"
    mount -o remount,bind,ro "$directory"
done
TMPDIR='' assert_status 74 run_phishweir quarantine expire -o quarantine_retention=0
umount -l /tmp /var/tmp
assert_contains err "no other disk has space"
[[ ! -L disk/store-wal ]] || fail_test "a log that contains mail was moved to tmpfs"
check_messages "$count"
