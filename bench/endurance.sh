#!/bin/bash
# Injects process kills, a full disk and database crashes under load, on each kind of store.
# It needs root to mount a small tmpfs in a private mount namespace. ENDURANCE_KILLS sets the
# number of kills on each store, and the database crashes a tenth as often.
set -euo pipefail
[[ ${1-} == inside ]] || exec unshare --mount "$0" inside
# shellcheck source=tests/support/postgres.sh
source "$SOURCE_DIR/tests/support/postgres.sh"

run_endurance_test() {
    python3 "$SOURCE_DIR/bench/endurance.py" "$@"
}

postgres_create
export POSTGRES
export -f postgres_control postgres_start
crash='postgres_control stop --mode=immediate && postgres_start'

kill_count=${ENDURANCE_KILLS:-200}
run_endurance_test kill "$POSTGRES/sqlite.db" "$kill_count"
run_endurance_test kill "$POSTGRES_URI" "$kill_count"
run_endurance_test restart "$POSTGRES_URI" $(((kill_count + 9) / 10)) "$crash"

disk=$POSTGRES/disk
mkdir "$disk"
mount -t tmpfs -o size=400m small "$disk"
trap 'postgres_control stop --mode=immediate || true; umount -l "$disk"; rm -r "$POSTGRES"' EXIT
run_endurance_test fill "$disk/sqlite.db" "$disk" true

postgres_control stop
rm -r "$POSTGRES/data" "$disk"/sqlite.db*
install -d -m 700 -o nobody "$disk/data"
ln -s "$disk/data" "$POSTGRES/data"
postgres_init
# PostgreSQL may shut down permanently when its write-ahead log has no space.
run_endurance_test fill "$POSTGRES_URI" "$disk" \
    'postgres_control stop --mode=immediate; postgres_start'
