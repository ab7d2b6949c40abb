#!/bin/bash
# milter_speed.sh direct|postfix|sendmail: measures the milter's CPU time per message, or the
# latency of one message through a mail server for each socket type.
set -euo pipefail
# shellcheck source=bench/load.sh
source "$SOURCE_DIR/bench/load.sh"

get_cpu_ticks() {
    local pid
    for pid in "$MILTER_PID" $(milter_list_children front) $(milter_list_children scan); do
        cat "/proc/$pid/stat"
    done | awk '{ sum += $14 + $15 + $16 + $17 } END { print sum }'
}

if [[ $ROUTE == direct ]]; then
    messages=20000
    milter_start_with_journal workers=2
    before=$(get_cpu_ticks)
    send_load "$messages" 8
    echo "CPU of all the milter's processes:" \
        "$((($(get_cpu_ticks) - before) * 1000000 / $(getconf CLK_TCK) / messages))" \
        "microseconds a message"
else
    messages=300
    for socket in "$MILTER_SOCKET" inet:127.0.0.1:8899; do
        milter_start_with_journal "socket=$socket"
        [[ $ROUTE == postfix ]] || socket=${socket/127.0.0.1:8899/8899@127.0.0.1}
        mta_start "$socket"
        start=$(get_time_ms)
        send_load "$messages" 1
        echo "$ROUTE, ${socket%%:*} socket:" \
            "$((($(get_time_ms) - start) * 1000 / messages)) microseconds a message"
        expect_match "the number scanned" "$(grep -c verdict=phish "$RIG/milter.log")" "$messages"
    done
fi
milter_stop
