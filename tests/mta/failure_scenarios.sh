# shellcheck shell=bash
# Tests failed scans and overload with either MTA. Source recipient_scenarios.sh first.

# pad_message FILE MEGABYTES: prints the path of a copy of FILE with MEGABYTES of text appended.
pad_message() {
    local padded=$RIG/padded-${1##*/}
    { cat "$1" && seq -f 'Item %069.0f is on the agenda.' $(($2 * 11000)); } >"$padded"
    echo "$padded"
}

# make_slow_message FILE: prints the path of a copy of FILE that takes over 100 ms of CPU time to
# scan. The costly text follows plain padding, so the fallback that reads only a prefix is fast.
make_slow_message() {
    local padded
    padded=$(pad_message "$1" 1)
    seq -f 'https://ｈöst%.0f.example.org/minutes' 9000 >>"$padded"
    seq -f 'ｍｉｎｕｔｅｓ ﷺ é www.a%.0f.nosuch' 100000 >>"$padded"
    echo "$padded"
}

write_ham_with_link() {
    printf '%s\n' 'From: Priya <priya@example.net>' 'Subject: Minutes' '' \
        'The minutes are at https://wiki.example.org/minutes as we agreed.' >"$RIG/link.eml"
}

# expect_deny_lists_apply FILE REASON: FILE is a padded link.eml. The settings are changed by
# reloading, which preserves the process limits.
expect_deny_lists_apply() {
    local list load_count=1
    cp "$RIG/phishweir.conf" "$RIG/base.conf"
    expect_delivery "$1" suspect
    expect_match "the reason" "$(get_header X-Phishweir-Reasons)" "$2 *"
    for list in deny_links=wiki.example.org deny_senders={priya@example.net,sender@example.org}; do
        { cat "$RIG/base.conf" && echo "$list"; } >"$RIG/phishweir.conf"
        kill -HUP "$MILTER_PID"
        ((++load_count))
        wait_until has_log_lines event=ready "$load_count"
        send_message "$1" dana
        expect_match "the reply with $list" "$SMTP_REPLY" '550 5.7.1 *'
    done
}

# has_log_lines PATTERN COUNT: succeeds if at least COUNT lines of milter.log match PATTERN.
has_log_lines() {
    (($(grep -c "$1" "$RIG/milter.log") >= $2))
}

test_scan_timeout_is_suspect_and_deny_lists_apply() {
    write_ham_with_link
    milter_start on_phish=reject scan_timeout=1ms
    expect_deny_lists_apply "$(make_slow_message "$RIG/link.eml")" scan-timeout
    send_message "$(make_slow_message "$PHISH")" dana
    expect_match "the reply to a phishing message" "$SMTP_REPLY" '550 5.7.1 *'
}

test_truncated_scan_is_suspect_and_deny_lists_apply() {
    write_ham_with_link
    milter_start on_phish=reject max_scan_size=1K
    expect_deny_lists_apply "$(pad_message "$RIG/link.eml" 1)" scan-partial
}

# New workers inherit an address space limit that is too low to map the whole message.
test_scan_crash_is_suspect_and_deny_lists_apply() {
    local worker peak_kb
    write_ham_with_link
    milter_start on_phish=reject
    worker=$(milter_list_children scan)
    peak_kb=$(awk '/^VmPeak:/ { print $2 }' "/proc/$worker/status")
    ((peak_kb < 1 << 24)) || return 0 # a sanitizer needs unlimited address space
    prlimit --pid "$MILTER_PID" --as=$(((peak_kb + 12 * 1024) * 1024))
    kill -KILL "$worker"
    expect_deny_lists_apply "$(pad_message "$RIG/link.eml" 24)" scan-crash
}

test_stopped_worker_does_not_change_verdict() {
    milter_start scan_timeout=5s
    kill -STOP "$(milter_list_children scan)"
    expect_delivery "$HAM" clean
}

test_spool_failure_defers_unless_on_error_is_set() {
    local action recipient settings=("spool_directory=$RIG/spool" buffer_memory=0)
    for action in reject hold quarantine; do
        mkdir "$RIG/spool"
        milter_start "${settings[@]}" "on_phish=$action" "quarantine_store=$RIG/overload.db" \
            exempt_recipients=erin@example.com '[tag1@example.com]' on_phish=tag
        rmdir "$RIG/spool"
        for recipient in dana postmaster erin tag1; do
            send_message "$PHISH" "$recipient" dana
            expect_match "the reply for $recipient and dana under $action" "$SMTP_REPLY" \
                '451 4.7.1 *'
        done
    done
    expect_no_other_delivery
    for action in on_error=tag observe=yes $'[example.com]\non_phish=tag'; do
        mkdir "$RIG/spool"
        milter_start "${settings[@]}" on_phish=reject "$action"
        rmdir "$RIG/spool"
        expect_delivery "$PHISH" unscanned
    done
}

# The only worker is stopped until all messages are queued, with the short one last.
test_slow_scans_do_not_starve_later_message() {
    local slow=$RIG/slow.eml worker index sender_pids=() slow_count=12
    {
        printf '%s\n' 'From: priya@example.net' 'Subject: Index' 'Content-Type: text/html' ''
        seq -f '<p><a href="https://host%.0f.example.org/minutes">Minutes</a> of the meeting' 9000
    } >"$slow"
    milter_start on_phish=reject scan_timeout=1m
    worker=$(milter_list_children scan)
    kill -STOP "$worker"
    for ((index = 0; index <= slow_count; index++)); do
        smtp_open
        smtp_send_envelope dana
        smtp_send_command DATA
        if ((index < slow_count)); then
            smtp_send_content "$slow" &
        else
            sleep 1
            smtp_send_content "$PHISH" &
        fi
        sender_pids+=($!)
        exec {SMTP}>&-
    done
    sleep 1
    kill -CONT "$worker"
    wait_until grep -q action=reject "$RIG/milter.log"
    kill -HUP "$MILTER_PID" # Queued slow scans must be dispatched to the new workers.
    wait "${sender_pids[@]}"
    wait_until has_log_lines event=message $((slow_count + 1))
    expect_match "the position of the short message" \
        "$(grep event=message "$RIG/milter.log" | grep -n action=reject | cut -d: -f1)" '[1-8]'
    for ((index = 0; index < slow_count; index++)); do
        receive_message dana
        expect_match "the reasons of a slow message" "$(get_header X-Phishweir-Reasons)" \
            '!(scan-*|)'
    done
}
