# shellcheck shell=bash
# start_milter LOG_FILE COMMAND...: runs a milter in the background, sets milter_pid, and returns
# when it is ready. The script exits if the milter does.
start_milter() {
    : >"$1"
    "${@:2}" 2>>"$1" &
    milter_pid=$!
    until grep -q event=ready "$1"; do
        kill -0 "$milter_pid" || { echo "not ok: the milter did not start: $(<"$1")" >&2 && exit 1; }
        sleep 0.02
    done
}
