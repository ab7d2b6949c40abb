# shellcheck shell=bash
# Tests recipient address syntaxes with either MTA. Source scenarios.sh first.

# The MTA may deliver each of these addresses to dana, or reject it at RCPT.
AMBIGUOUS_RECIPIENTS=(
    '<@":dana@example.com(":postmaster@example.com)>'
    '<dana@example.com>:postmaster'
    '<dana@example.com>:erin@example.com'
    '<@mx.example.com:dana@example.com>'
    '<@mx.example.com,@example.com:dana@example.com>'
    '<<dana@example.com>>'
    '<Name <dana@example.com>>'
    '<postmaster <dana@example.com>>'
    '<group:dana@example.com;>'
    '<dana(postmaster)@example.com>'
    '<dana@example.com(erin@example.com)>'
    '<"dana"@example.com>'
    '<"dana@example.com">'
    '<d\ana@example.com>'
    '< dana@example.com >'
    '<dana@example.com.>'
    '<dana@[127.0.0.1]>'
    '<dana%example.com@example.com>'
    '<example.com!dana>'
    '<example.com!dana@example.com>'
    '<dana@example.com@example.com>'
    '<dana@example.com>x'
)

# send_to_raw_recipients FILE RCPT_ARGUMENT...: like send_message, with verbatim RCPT TO arguments.
# Returns 1 if the MTA refuses a recipient.
send_to_raw_recipients() {
    local argument reply
    smtp_open
    smtp_send_command "MAIL FROM:<sender@example.org>${MAIL_PARAMETERS-}"
    for argument in "${@:2}"; do
        smtp_send_command "RCPT TO:$argument"
        if [[ $SMTP_REPLY != 250* ]]; then
            smtp_close
            return 1
        fi
    done
    smtp_send_data "$1"
    reply=$SMTP_REPLY
    smtp_close
    SMTP_REPLY=$reply
}

expect_no_other_delivery() {
    wait_until is_queue_empty
    expect_match "the other deliveries" "$(find "$RIG/mail" -type f)" ""
}

count_quarantined() {
    "$BUILD_DIR/phishweir" quarantine list --json -c "$RIG/phishweir.conf" | wc -l
}

test_ambiguous_recipient_is_neither_exempted_nor_removed() {
    local action recipient accepted_count=0
    for action in reject quarantine discard; do
        milter_start "quarantine_store=$RIG/ambiguous.db" exempt_recipients=erin@example.com \
            '[dana@example.com]' "on_phish=$action"
        for recipient in "${AMBIGUOUS_RECIPIENTS[@]}"; do
            send_to_raw_recipients "$PHISH" "$recipient" || continue
            expect_match "the reply for $recipient" "$SMTP_REPLY" '550 5.7.1 *'
            send_to_raw_recipients "$PHISH" '<postmaster@example.com>' "$recipient"
            expect_match "the reply for postmaster and $recipient" "$SMTP_REPLY" '550 5.7.1 *'
            ((++accepted_count))
        done
    done
    ((accepted_count >= 30)) || fail_test "the MTA accepted only $accepted_count recipients"
    expect_match "the number quarantined" "$(count_quarantined)" 0
    expect_no_other_delivery
    send_to_raw_recipients "$HAM" '<@mx.example.com:dana@example.com>'
    receive_message dana
}

test_plain_recipient_is_removed_and_postmaster_retained() {
    local recipient count=0
    milter_start "quarantine_store=$RIG/plain.db" '[example.com]' on_phish=quarantine
    for recipient in '<dana@example.com>' '<DANA@Example.COM>' 'dana@example.com' \
        ' <dana@example.com>' '<dana+news@example.com>' '<dana>' "<o'neil@example.com>" \
        '<dana+#$&*=?^_`{}~-@example.com>' '<dana+désirée@example.com>' '<ÉMILE@example.com>'; do
        MAIL_PARAMETERS=${UTF8_PARAMETER-} send_to_raw_recipients "$PHISH" \
            '<Postmaster@example.com>' "$recipient" ||
            { echo "refused at RCPT: $recipient" && continue; }
        expect_match "the reply for $recipient" "$SMTP_REPLY" '250 *'
        expect_match "the number quarantined" "$(count_quarantined)" $((++count))
        receive_message postmaster
        expect_no_other_delivery
    done
    ((count >= 7)) || fail_test "the MTA accepted only $count recipients"
}
