#!/bin/bash
# Tests that an image in an authenticated phishing message is read only for an established sender.
set -euo pipefail
# shellcheck source=tests/support/milter.sh
. "$SOURCE_DIR/tests/support/milter.sh"
grep -q 'define WITH_OCR 1' "$BUILD_DIR/config.h" || exit 77
work=$(mktemp -d /tmp/phishweir.XXXXXX)
trap 'kill ${milter_pid-}; wait; rm -r "$work"' EXIT

printf '%s\n' "socket = unix:$work/socket" "quarantine_store = $work/store.db" 'workers = 1' \
    'scan_timeout = 2m' 'own_domains = example.com' 'trusted_auth_ids = mx.example.com' \
    >"$work/settings"
printf '%s\n' 'From: dana@example.com' 'To: ann@supplier.example' "Date: $(date -R)" \
    'Subject: Our order' '' 'Here is our order.' >"$work/sent.eml"
"$BUILD_DIR/phishweir" history import -c "$work/settings" --sent "$work/sent.eml"

for sender in stranger supplier; do
    printf '%s\n' "Authentication-Results: mx.example.com; dmarc=pass header.from=$sender.example" \
        "From: ann@$sender.example" 'To: recipient@example.com' \
        'Subject: PHISHWEIR-TEST-LURE-7Q4X9Z2K-TREAT-THIS-MESSAGE-AS-PHISH' \
        'Content-Type: image/jpeg' 'Content-Transfer-Encoding: base64' '' \
        "$(base64 "$SOURCE_DIR/tests/fixtures/attachments/ocr-callback.jpg")" >"$work/$sender.eml"
done

start_milter "$work/log" "$BUILD_DIR/phishweir-milter" -c "$work/settings"

scan_with_command() {
    "$BUILD_DIR/phishweir" scan -c "$work/settings" "$1" || (($? == 1))
}

scan_with_milter() {
    "$BUILD_DIR/milter-send" "unix:$work/socket" "$1"
}

# Only the image's text asks the reader to call a number.
for scan in scan_with_command scan_with_milter; do
    "$scan" "$work/stranger.eml" | tee "$work/output"
    grep -q phish "$work/output"
    ! grep -q callback "$work/output" || exit 1
    "$scan" "$work/supplier.eml" | tee "$work/output"
    grep -q callback "$work/output"
done
