# shellcheck shell=bash
# wait_until COMMAND...: retries COMMAND until it succeeds. After 60 seconds it calls fail_test.
wait_until() {
    local deadline=$((SECONDS + 60))
    until "$@"; do
        ((SECONDS < deadline)) || fail_test "timed out after 60 s waiting for: $*"
        sleep 0.02
    done
}
