#!/bin/bash
# Tests that a running milter starts new children without access to its program and plugin files.
# shellcheck source=tests/support/common.sh
. "$SOURCE_DIR/tests/support/common.sh"
# shellcheck source=tests/support/wait.sh
. "$SOURCE_DIR/tests/support/wait.sh"
umask 022

has_ready_count() {
    (($(grep -c event=ready log) >= $1))
}

list_children() {
    cat "/proc/$milter_pid/task/$milter_pid/children"
}

assert_scanning_works() {
    assert_status 0 "$BUILD_DIR/milter-send" "unix:$PWD/run/socket" phish.eml
    assert_contains out 'Verdict: phish'
}

mkdir -p copy/plugins
mkdir -m 777 run
cp "$BUILD_DIR/phishweir-milter" copy
install "$BUILD_DIR"/plugins/*.so copy/plugins
install -m 644 "$BUILD_DIR/models/default.model" .
# The number of inherited plugins has no fixed limit.
touch copy/plugins/unused{1..20}.so
print_phish upgrade >phish.eml
printf '%s\n' "socket = unix:$PWD/run/socket" "model = $PWD/default.model" 'workers = 1' \
    'journal_retention = 0' 'scan_timeout = 2m' \
    "metrics_listen = unix:$PWD/run/metrics" >milter.conf
if ((EUID == 0)); then
    echo 'user = nobody' >>milter.conf
    chmod 755 .
    chmod 700 copy
fi

: >log
# The milter exits with this script, even if an assertion fails.
setpriv --pdeathsig TERM copy/phishweir-milter -c "$PWD/milter.conf" 2>>log &
milter_pid=$!
wait_until has_ready_count 1
assert_scanning_works

# Like a package manager, this replaces each file instead of overwriting its contents.
for path in copy/phishweir-milter copy/plugins/*.so; do
    rm "$path"
    echo 'another build' >"$path"
done
read -ra child_pids <<<"$(list_children)"
kill -KILL "${child_pids[@]}"
wait_until has_ready_count 2
assert_scanning_works

rm -r copy
kill -HUP "$milter_pid"
wait_until has_ready_count 3
assert_scanning_works

kill "$milter_pid"
wait "$milter_pid"
! grep -E 'event=[a-z]+-failed' log || fail_test 'the milter logged a failure'
