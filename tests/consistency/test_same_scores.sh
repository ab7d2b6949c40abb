#!/bin/bash
# test_same_scores.sh [DIRECTORY]...: tests that the sandboxed milter and `phishweir scan` compute
# the same score for every message.
#
# The default messages cover each decoder and many charsets. A library often continues silently when
# the sandbox denies it a file or a system call, and only this test detects the changed result.
set -euo pipefail
# shellcheck source=tests/support/milter.sh
. "$SOURCE_DIR/tests/support/milter.sh"
work=$(mktemp -d /tmp/phishweir.XXXXXX)
trap 'kill ${milter_pid-}; wait; rm -r "$work"' EXIT

# write_message NAME TYPE < CONTENT: writes NAME.eml, with CONTENT as a body of MIME type TYPE.
write_message() {
    printf '%s\n' 'From: a@example.net' 'Subject: For you' "Content-Type: $2" \
        'Content-Transfer-Encoding: base64' '' "$(base64)" >"$work/mail/$1.eml"
}

write_default_messages() {
    local file pair
    mkdir "$work/mail"
    for file in "$SOURCE_DIR"/tests/fixtures/attachments/*.*; do
        write_message "${file##*/}" "application/octet-stream; name=${file##*/}" <"$file"
    done
    for pair in {windows-1252,iso-8859-15,utf-7,utf-16}:sécurité {koi8-r,windows-1251}:пароль \
        {shift_jis,iso-2022-jp,euc-jp}:パスワード {gb2312,big5}:安全 euc-kr:계정 windows-1256:حساب; do
        echo "${pair#*:} https://${pair#*:}.example/" | iconv -f utf-8 -t "${pair%:*}" |
            write_message "${pair%:*}" "text/plain; charset=${pair%:*}"
    done
}

if (($# == 0)); then
    write_default_messages
    set -- "$work/mail" "$SOURCE_DIR/samples"
fi
mapfile -t files < <(find "$@" -type f -name '*.eml' | sort)

start_milter "$work/log" "$BUILD_DIR/phishweir-milter" -c /dev/null -o "socket=unix:$work/socket" \
    -o scan_timeout=2m -o journal_retention=0

"$BUILD_DIR/milter-send" "unix:$work/socket" "${files[@]}" |
    sed -n 's/^ *add X-Phishweir-Score: //p' >"$work/milter-scores"
{ "$BUILD_DIR/phishweir" scan -c /dev/null --json "${files[@]}" || (($? == 1)); } |
    sed -E 's/^\{"path": "([^"]*)", "verdict": "[a-z]*", "score": ([^,]*),.*/\2 \1/' \
        >"$work/scan-scores"

# The X-Phishweir-Score header has 11 decimal places.
paste "$work/milter-scores" "$work/scan-scores" | awk -v expected="${#files[@]}" '
    NF < 3 || ($1 - $2) ^ 2 > 1e-22 { print "milter and scan differ:", $0; next }
    { match_count++ }
    END { print match_count + 0, "of", expected, "scores are the same"
          exit match_count != expected }'
# A worker that is replaced because its memory grew is killed or exits with 0. A crash does neither.
! grep -E 'Sanitizer|runtime error|worker-ended' "$work/log" |
    grep -vE ': (signal 9 |exit status 0")' || exit 1
