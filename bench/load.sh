# shellcheck shell=bash
# Generates load for the milter in the test environment: directly, or through Postfix or Sendmail.
# The direct route sends the .eml files under MAIL_FOLDER in turn; the other routes send one
# phishing message repeatedly.

# shellcheck source=tests/mta/rig.sh
source "$SOURCE_DIR/tests/mta/rig.sh"
ROUTE=${1:?expected direct, postfix or sendmail}
MESSAGE_PATH=$SOURCE_DIR/samples/lure-mailbox.eml
rig_enter "${ROUTE/direct/postfix}" "$ROUTE"
ulimit -n 8192

# Starts the milter with the journal enabled, as in a default installation.
milter_start_with_journal() {
    milter_start "quarantine_store=$RIG/store.db" journal_retention=30d "$@"
}

# send_load MESSAGES CONNECTIONS [OPTION of smtp-source]...: fails if a response is missing.
send_load() {
    if [[ $ROUTE == direct ]]; then
        local files
        mapfile -t files < <(find "${MAIL_FOLDER:-$SOURCE_DIR/samples}" -name '*.eml' | sort)
        "$BUILD_DIR/milter-send" --quiet -n "$1" -c "$2" "$MILTER_SOCKET" "${files[@]}"
    else
        LD_LIBRARY_PATH=$ROOT/usr/lib/postfix "$ROOT/usr/sbin/smtp-source" -m "$1" -s "$2" \
            "${@:3}" -F "$MESSAGE_PATH" -f sender@example.org -t dana@example.com 127.0.0.1:25
    fi
}

get_time_ms() {
    echo $((${EPOCHREALTIME/[.,]/} / 1000))
}
