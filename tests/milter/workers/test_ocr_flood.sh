#!/bin/bash
# Tests that only spare workers run OCR, and that queued OCR scans get the same score as the first.
set -euo pipefail
# shellcheck source=tests/support/milter.sh
. "$SOURCE_DIR/tests/support/milter.sh"
grep -q 'define WITH_OCR 1' "$BUILD_DIR/config.h" || exit 77
work=$(mktemp -d /tmp/phishweir.XXXXXX)
trap 'kill ${milter_pid-}; wait; rm -r "$work"' EXIT

printf '%s\n' 'From: a@example.net' 'Subject: For you' 'Content-Type: image/jpeg' \
    'Content-Transfer-Encoding: base64' '' \
    "$(base64 "$SOURCE_DIR/tests/fixtures/attachments/ocr-callback.jpg")" >"$work/image.eml"

start_milter "$work/log" "$BUILD_DIR/phishweir-milter" -c /dev/null -o "socket=unix:$work/socket" \
    -o scan_timeout=2m -o workers=1 -o journal_retention=0

count_spare_workers() {
    local pid pids count=0
    read -ra pids <<<"$(<"/proc/$milter_pid/task/$milter_pid/children")"
    for pid in "${pids[@]}"; do
        ! grep -qae --spare-worker "/proc/$pid/cmdline" || count=$((count + 1))
    done
    echo "$count"
}

(($(count_spare_workers) == 0))
"$BUILD_DIR/milter-send" "unix:$work/socket" "$work/image.eml" >"$work/expected"
grep -Eq 'X-Phishweir-Verdict: (suspect|phish)' "$work/expected"
# Under a sanitizer, memory growth restarts the spare worker, so it may be absent for a moment.
deadline=$((SECONDS + 60))
until (($(count_spare_workers) == 1)); do
    ((SECONDS < deadline))
    sleep 0.02
done

# There is one slow slot, so these scans queue for one spare worker. The reload replaces it.
client_pids=()
for index in {1..5}; do
    "$BUILD_DIR/milter-send" "unix:$work/socket" "$work/image.eml" >"$work/response-$index" &
    client_pids+=($!)
done
kill -HUP "$milter_pid"
wait "${client_pids[@]}"
for index in {1..5}; do
    diff <(grep Score "$work/expected") <(grep Score "$work/response-$index")
done
! grep -E 'Sanitizer|runtime error' "$work/log" || exit 1
# Queueing restarts no worker. Under a sanitizer, memory growth and preemption do.
grep -q '^CFLAGS = .*-fsanitize' "$BUILD_DIR/Makefile" || ! grep worker-ended "$work/log" || exit 1

# No spare worker runs at start-up, but a broken OCR plugin is still reported then.
mkdir -m 755 "$work/plugins"
install "$BUILD_DIR/phishweir-milter" "$work"
install "$BUILD_DIR"/plugins/*.so "$work/plugins"
echo 'not a plugin' >"$work/plugins/ocr.so"
! timeout 60 "$work/phishweir-milter" -c /dev/null -o "socket=unix:$work/other-socket" \
    -o "model=$BUILD_DIR/models/default.model" -o journal_retention=0 2>"$work/error" || exit 1
grep -q 'cannot load the ocr plugin' "$work/error"
