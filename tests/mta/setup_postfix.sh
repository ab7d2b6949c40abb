#!/bin/bash
# Tests the documented configuration of a real Postfix, and the doctor's diagnosis of it.
set -euo pipefail
# shellcheck source=tests/mta/rig.sh
source "$SOURCE_DIR/tests/mta/rig.sh"
# shellcheck source=tests/mta/scenarios.sh
source "$SOURCE_DIR/tests/mta/scenarios.sh"
# shellcheck source=tests/mta/setup_scenarios.sh
source "$SOURCE_DIR/tests/mta/setup_scenarios.sh"
rig_enter postfix

INBOUND=127.0.0.1:25/inet
REINJECTION='127.0.0.1:10026 inet n - n - - smtpd'
PROXY='-o smtpd_proxy_filter=127.0.0.1:10026'

# restart_postfix OPTIONS REINJECTION_OPTIONS [LINE]...: restarts Postfix with these smtpd arguments
# for ports 25 and 10026 ("none" disables port 10026), and with each LINE in main.cf.
restart_postfix() {
    MASTER_LINES=$([[ $2 == none ]] || echo "$REINJECTION $2") INBOUND_OPTIONS=$1 \
        mta_start "$MILTER_SOCKET" "${@:3}"
}

# assert_scan VERDICT STATUS PATTERN: asserts that a phishing message from an external client gets
# VERDICT, and that the doctor exits with STATUS and prints PATTERN.
assert_scan() {
    smtp_open
    smtp_send_command 'XCLIENT ADDR=192.0.2.1'
    smtp_send_command 'EHLO client.example.org'
    smtp_send_envelope dana
    smtp_send_data "$PHISH"
    smtp_close
    receive_message dana
    expect_match "the verdict" "$(get_header X-Phishweir-Verdict)" "$1"
    expect_doctor_output "$2" "$3"
}

test_doctor_finds_no_milters() {
    local finding="FAIL  Postfix's $INBOUND does not reach the milter*no_milters"
    milter_start
    restart_postfix '' none receive_override_options=no_milters
    assert_scan '' 1 "$finding"
    restart_postfix '-o { receive_override_options = no_address_mappings no_milters }' none
    assert_scan '' 1 "$finding"
    # shellcheck disable=SC2016 # Postfix expands it
    restart_postfix '-o extra=no_milters' none \
        'receive_override_options=no_address_mappings,$extra' extra=
    assert_scan '' 1 "$finding"
    restart_postfix '-o receive_override_options=' none receive_override_options=no_milters
    assert_scan phish 0 'Failures: 0. Warnings: 0.'

    restart_postfix '' none receive_override_options=NO_MILTERS
    expect_doctor_output 1 'FAIL*cannot start*NO_MILTERS'
    : </dev/tcp/127.0.0.1/25
    wait_until grep -q 'fatal: unknown receive_override_options value' "$RIG/postfix.log"
}

test_doctor_follows_a_proxy_filter() {
    milter_start
    restart_postfix "$PROXY" '-o receive_override_options=no_milters'
    assert_scan '' 1 "FAIL  Postfix's $INBOUND does not reach the milter*smtpd_proxy_filter"
    restart_postfix '' '-o smtpd_proxy_filter= -o smtpd_milters=' smtpd_proxy_filter=127.0.0.1:10026
    assert_scan '' 1 'FAIL*smtpd_proxy_filter'
    restart_postfix "$PROXY -o smtpd_milters=" ''
    assert_scan phish 0 'is scanned on 127.0.0.1:10026/inet*Failures: 0. Warnings: 0.'
    milter_start local_mail=skip
    assert_scan '' 1 'FAIL*local_mail skips'

    milter_start
    run_postfix_command postconf -P "$INBOUND/smtpd_proxy_filter=127.0.0.1:10024"
    expect_doctor_output 0 'is scanned on 127.0.0.1:10026/inet*Failures: 0. Warnings: 0.'
    expect_doctor_output 1 'FAIL*smtpd_proxy_filter' -o release_server=127.0.0.1:10026
}

test_doctor_follows_a_content_filter() {
    local filter='-o content_filter=smtp:[127.0.0.1]:10026'
    local hostname='-o myhostname=filter.example.com'
    milter_start
    restart_postfix "$filter" "$hostname -o smtpd_milters="
    assert_scan phish 0 'Failures: 0. Warnings: 0.'
    restart_postfix "$filter" "$hostname"
    assert_scan phish 0 'WARN*scanned twice'
    restart_postfix "$filter -o smtpd_milters=" "$hostname"
    assert_scan phish 0 'WARN*scanned only on 127.0.0.1:10026/inet'
    restart_postfix "$filter" "$hostname" receive_override_options=no_milters
    assert_scan '' 1 'FAIL*no_milters'
}

test_doctor_reads_milter_maps() {
    milter_start
    restart_postfix '' none smtpd_milter_maps=static:disable
    assert_scan '' 1 'FAIL*smtpd_milter_maps leaves it out'
    restart_postfix '' none 'smtpd_milter_maps=cidr:{ { 10.0.0.0/8 DISABLE } }'
    assert_scan phish 0 'except for any clients that smtpd_milter_maps exempts'
    restart_postfix '' none "smtpd_milter_maps=static:$MILTER_SOCKET" smtpd_milters=
    assert_scan phish 0 'Failures: 0. Warnings: 0.'
}

test_doctor_reads_other_services() {
    milter_start trusted_auth_ids=mx.example.com
    restart_postfix '-o header_checks=' none
    expect_doctor_output 0 'removes forged results'
    run_postfix_command postconf -P cleanup/unix/header_checks=
    expect_doctor_output 1 'FAIL  Anyone can forge'
    restart_postfix '' none
    run_postfix_command postconf -M \
        '127.0.0.2:25/inet=127.0.0.2:25 inet n - n - - smtpd -o smtpd_milters='
    expect_doctor_output 1 "FAIL  Postfix's 127.0.0.2:25/inet does not reach"
    run_postfix_command postconf master_service_disable=inet
    expect_doctor_output 1 'FAIL  Postfix runs no SMTP server'
}

mta_start "$MILTER_SOCKET"
test_forged_results_do_not_authenticate_sender
start_header_filter
MASTER_LINES=$(<"$SOURCE_DIR/conf/postfix-release.cf") \
    mta_start inet:127.0.0.1:8893,inet:127.0.0.1:8899
run_setup_tests test_doctor_finds_no_milters test_doctor_follows_a_proxy_filter \
    test_doctor_follows_a_content_filter test_doctor_reads_milter_maps \
    test_doctor_reads_other_services
