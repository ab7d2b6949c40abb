#!/bin/bash
# Tests the milter with a real Sendmail.
set -euo pipefail
# shellcheck source=tests/mta/rig.sh
source "$SOURCE_DIR/tests/mta/rig.sh"
# shellcheck source=tests/mta/scenarios.sh
source "$SOURCE_DIR/tests/mta/scenarios.sh"
# shellcheck source=tests/mta/recipient_scenarios.sh
source "$SOURCE_DIR/tests/mta/recipient_scenarios.sh"
# shellcheck source=tests/mta/failure_scenarios.sh
source "$SOURCE_DIR/tests/mta/failure_scenarios.sh"
rig_enter sendmail

test_local_mail_setting_applies() {
    milter_start on_phish=reject local_mail=tag
    expect_delivery "$PHISH" phish
}

test_tcp_delivers_and_doctor_reads_filter_options() {
    milter_start socket= trusted_auth_ids=mx.example.com
    expect_doctor_output 1 'FAIL  No filter*S=inet:8899@127.0.0.1'
    mta_start inet:8899@localhost "INPUT_MAIL_FILTER(\`later', \`S=inet:1@127.0.0.1')"
    expect_delivery "$PHISH" phish
    sed -i '/^Xphishweir/ s/T=.*/F=T/' "$RIG/sendmail.cf"
    expect_doctor_output 0 'milter 1 of 2*(F=T)*after 10 seconds*Warnings: 3.'
    sed -i 's/^O InputMailFilters=.*/O InputMailFilters=later/' "$RIG/sendmail.cf"
    expect_doctor_output 1 'FAIL*port MTA does not call'
    mkdir -m 777 "$RIG/open"
    sed -i "s|S=inet:8899@localhost|S=unix:$RIG/open/socket|" "$RIG/sendmail.cf"
    expect_doctor_output 1 'FAIL  Sendmail refuses a socket under' -o "socket=unix:$RIG/open/socket"
}

mta_start "$MILTER_SOCKET"
run_scenarios test_local_mail_setting_applies test_tcp_delivers_and_doctor_reads_filter_options
