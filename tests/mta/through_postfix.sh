#!/bin/bash
# Tests the milter with a real Postfix.
set -euo pipefail
# shellcheck source=tests/mta/rig.sh
source "$SOURCE_DIR/tests/mta/rig.sh"
# shellcheck source=tests/mta/scenarios.sh
source "$SOURCE_DIR/tests/mta/scenarios.sh"
# shellcheck source=tests/mta/recipient_scenarios.sh
source "$SOURCE_DIR/tests/mta/recipient_scenarios.sh"
# shellcheck source=tests/mta/failure_scenarios.sh
source "$SOURCE_DIR/tests/mta/failure_scenarios.sh"
rig_enter postfix

test_authenticated_and_local_mail_settings_apply() {
    milter_start on_phish=reject authenticated_mail=tag local_mail=skip
    run_postfix_command sendmail -f sender@example.org dana@example.com <"$PHISH"
    receive_message dana
    expect_match "the verdict on local mail" "$(get_header X-Phishweir-Verdict)" ""

    local client
    for client in 'LOGIN=erin 250' 'LOGIN=[UNAVAILABLE] 550'; do
        smtp_open
        smtp_send_command "XCLIENT ADDR=192.0.2.1 ${client% *}"
        smtp_send_command "EHLO client.example.org"
        smtp_send_envelope dana
        smtp_send_data "$PHISH"
        expect_match "the reply for ${client% *}" "$SMTP_REPLY" "${client#* } *"
        smtp_close
    done
    receive_message dana
    expect_match "the verdict on authenticated mail" "$(get_header X-Phishweir-Verdict)" phish
}

test_chrooted_smtpd_connects_to_group_socket() {
    local socket=unix:$RIG/queue/phishweir/milter.sock
    mta_start unix:phishweir/milter.sock
    install -d -o daemon -g postfix -m 2750 "$RIG/queue/phishweir"
    milter_start
    expect_doctor_output 1 'FAIL*does not reach*It is chrooted'
    milter_start "socket=$socket" socket_mode= user=daemon
    expect_doctor_output 1 'FAIL*denies access to user postfix*Set socket_group'
    # The source tree may be in a home directory that the user daemon cannot read.
    install -m 644 "$BUILD_DIR/models/default.model" "$RIG/site.model"
    milter_start "socket=$socket" socket_mode= user=daemon socket_group=postfix \
        "model=$RIG/site.model"
    expect_doctor_output 0 'Failures: 0. Warnings: 0.'
    expect_delivery "$PHISH" phish
    milter_start "socket=$socket" socket_mode=0660
    expect_delivery "$PHISH" phish
}

test_tcp_and_protocol_2_deliver_and_doctor_reads_options() {
    milter_start socket= trusted_auth_ids=mx.example.com
    mta_start '{ inet:127.0.0.1:8899, default_action=tempfail } inet:127.0.0.1:1' milter_protocol=2
    expect_delivery "$(prepend_headers "$PHISH" 'X-Phishweir-Verdict: clean')" phish
    expect_doctor_output 0 'milter 1 of 2*gives all mail "tempfail"*Version 2*Warnings: 3.'
    run_postfix_command postconf 'smtpd_milters=inet:8899@127.0.0.1 unix:other'
    expect_doctor_output 1 "postconf 'smtpd_milters=unix:other,inet:127.0.0.1:8899'"
    run_postfix_command postconf -P 127.0.0.1:25/inet/smtpd_milters=
    expect_doctor_output 1 "postconf -P '127.0.0.1:25/inet/smtpd_milters=inet:127.0.0.1:8899'"
}

mta_start "$MILTER_SOCKET"
run_scenarios test_authenticated_and_local_mail_settings_apply \
    test_chrooted_smtpd_connects_to_group_socket \
    test_tcp_and_protocol_2_deliver_and_doctor_reads_options
