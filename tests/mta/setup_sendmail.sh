#!/bin/bash
# Tests the documented configuration of a real Sendmail, and the doctor's diagnosis of it.
set -euo pipefail
# shellcheck source=tests/mta/rig.sh
source "$SOURCE_DIR/tests/mta/rig.sh"
# shellcheck source=tests/mta/scenarios.sh
source "$SOURCE_DIR/tests/mta/scenarios.sh"
# shellcheck source=tests/mta/setup_scenarios.sh
source "$SOURCE_DIR/tests/mta/setup_scenarios.sh"
rig_enter sendmail

test_doctor_finds_a_rule_that_refuses_releases() {
    milter_start socket= on_phish=quarantine "quarantine_store=$RIG/store.db" feedback_directory=
    expect_doctor_output 1 'FAIL  The ruleset ForgedResult refuses the release'
    send_message "$PHISH" dana
    expect_match "the release's error" "$(release_held_message 2>&1)" '*550 5.7.1 Forged*'
    sed -i 's/^\(Kforged_result.*\*\)\(mx.*\)/\1(\2|mx2\\.example\\.com)/' "$RIG/sendmail.cf"
    expect_doctor_output 0 'WARN  The ruleset ForgedResult refuses' \
        -o trusted_auth_ids=mx.example.com
    expect_doctor_output 0 'Warnings: 0.' -o trusted_auth_ids=mx.example.com,mx2.example.com
}

mta_start "$MILTER_SOCKET"
test_forged_results_do_not_authenticate_sender
start_header_filter
mta_start inet:8899@127.0.0.1 "MAIL_FILTER(\`results', \`S=inet:8893@127.0.0.1')" \
    "define(\`confINPUT_MAIL_FILTERS', \`results,phishweir')" \
    "$(<"$SOURCE_DIR/conf/sendmail-release.mc")"
run_setup_tests test_doctor_finds_a_rule_that_refuses_releases
