# shellcheck shell=bash
# Runs a private Postfix or Sendmail with the milter. Source this file and call rig_enter first.
#
# The test then runs in separate namespaces: loopback is the only network, all files are under
# $RIG in memory, and every process exits with the test. The MTA listens on 127.0.0.1:25, uses the
# milter settings of conf/, and delivers NAME@example.com, for each of MAILBOXES, to the
# Maildir $RIG/mail/NAME.
#
# Each MTA has a script in this directory that defines:
#   mta_start SOCKET [LINE]...  starts or restarts the MTA, with each LINE as an extra setting
#   mta_count_held              prints the number of messages in the hold queue
#   mta_run_doctor              runs `phishweir doctor` on the MTA's configuration

RIG=/run/rig
ROOT=$RIG/root
MILTER_SOCKET=unix:$RIG/milter.sock
# shellcheck disable=SC2034 # used by postfix.sh
MAILBOXES=(dana erin "o'neil" émile postmaster {tag,hold,tempfail,reject,discard}{1,2})

skip_test() {
    echo "Skipped: $*"
    exit 77
}

fail_test() {
    echo "FAILED: $*"
    tail -n 20 "$RIG"/*.log
    exit 1
}

# shellcheck source=tests/support/wait.sh
. "$SOURCE_DIR/tests/support/wait.sh"

# replace_file PATH: bind-mounts a copy of standard input over PATH.
replace_file() {
    cat >"$RIG/etc/${1##*/}"
    mount --bind "$RIG/etc/${1##*/}" "$1"
}

# rig_enter postfix|sendmail [ARGUMENT]...: re-executes the calling script inside the namespaces.
rig_enter() {
    local packages=${MTA_ROOT:-$BUILD_DIR/mta}
    local unshare=(unshare --net --uts --mount --pid --fork --kill-child --mount-proc)
    if [[ -z ${RIG_ENTERED-} ]]; then
        ((EUID == 0)) || skip_test "a private mail server needs root"
        [[ -d $packages ]] ||
            skip_test "no mail servers in $packages; ./quickstart check fetches them"
        "${unshare[@]}" true || skip_test "this system does not allow namespaces"
        RIG_ENTERED=1 exec "${unshare[@]}" bash "$0" "${@:2}"
    fi
    umask 022
    ip link set lo up
    hostname mx.example.com
    mount -t tmpfs -o mode=755 rig /run
    mkdir -p "$ROOT" "$RIG"/{etc,mail}
    chown nobody "$RIG/mail"
    mount --bind "$packages" "$ROOT"
    replace_file /etc/hosts <<<'127.0.0.1 mx.example.com mx localhost'
    printf '%s: files\n' passwd group hosts services protocols | replace_file /etc/nsswitch.conf
    # shellcheck disable=SC1090 # postfix.sh and sendmail.sh are checked separately
    source "$SOURCE_DIR/tests/mta/$1.sh"
}

# milter_start [KEY=VALUE]...: starts or restarts the milter with these settings.
# MILTER_FD_LIMIT, if set, limits its file descriptors.
milter_start() {
    milter_stop
    printf '%s\n' "socket = $MILTER_SOCKET" "socket_mode = 0666" "workers = 1" \
        "journal_retention = 0" "$@" >"$RIG/phishweir.conf"
    : >"$RIG/milter.log"
    prlimit ${MILTER_FD_LIMIT:+"--nofile=$MILTER_FD_LIMIT"} \
        "$BUILD_DIR/phishweir-milter" -c "$RIG/phishweir.conf" 2>>"$RIG/milter.log" &
    MILTER_PID=$!
    wait_until grep -q event=ready "$RIG/milter.log"
}

milter_stop() {
    [[ -n ${MILTER_PID-} ]] || return 0
    kill "$MILTER_PID"
    wait "$MILTER_PID" || fail_test "the milter exited with status $?"
    MILTER_PID=
    ! grep -E 'Sanitizer|runtime error' "$RIG/milter.log" ||
        fail_test "milter.log has a sanitizer report"
}

# milter_list_children scan|front: prints the PIDs of the workers or the protocol server.
milter_list_children() {
    { grep -lsx "phishweir-$1" /proc/[0-9]*/comm || true; } | cut -d/ -f3
}

is_smtp_port_closed() {
    ! (: </dev/tcp/127.0.0.1/25) 2>/dev/null
}

# stop_server PID_FILE: stops the MTA, if it is running.
stop_server() {
    local pid
    [[ -s $1 ]] || return 0
    read -r pid <"$1"
    kill "$pid"
    wait_until is_smtp_port_closed
    rm -f "$1"
}

smtp_open() {
    { exec {SMTP}<>/dev/tcp/127.0.0.1/25; } 2>/dev/null || return
    smtp_read
    smtp_send_command "EHLO client.example.org"
}

smtp_close() {
    smtp_send_command QUIT
    exec {SMTP}>&-
}

# Stores the last line of the server's reply in SMTP_REPLY.
smtp_read() {
    while IFS=$'\r' read -r -t 120 -u "$SMTP" SMTP_REPLY _ ||
        fail_test "no SMTP reply within 120 s, or the MTA disconnected"; do
        [[ $SMTP_REPLY == ???-* ]] || return 0
    done
}

# smtp_send_command COMMAND: sends COMMAND and reads the reply into SMTP_REPLY.
smtp_send_command() {
    printf '%s\r\n' "$1" >&"$SMTP"
    smtp_read
}

# smtp_send_envelope NAME...: sends MAIL FROM, and RCPT TO for each NAME@example.com.
smtp_send_envelope() {
    local name
    smtp_send_command "MAIL FROM:<sender@example.org>"
    for name; do
        smtp_send_command "RCPT TO:<$name@example.com>"
        [[ $SMTP_REPLY == 250* ]] || fail_test "$name was refused: $SMTP_REPLY"
    done
}

# smtp_send_data FILE: sends the DATA command and then FILE.
smtp_send_data() {
    smtp_send_command DATA
    smtp_send_content "$1"
}

# smtp_send_content FILE: sends FILE with dot-stuffing and CRLF, after the DATA command.
smtp_send_content() {
    sed -e 's/^\./../; s/\r\?$/\r/' -e '$a.\r' "$1" >&"$SMTP"
    smtp_read
}

# send_message FILE NAME...: sends FILE on a new connection, and sets SMTP_REPLY.
send_message() {
    smtp_open
    smtp_send_envelope "${@:2}"
    smtp_send_data "$1"
    local reply=$SMTP_REPLY
    smtp_close
    SMTP_REPLY=$reply
}

has_mail() {
    compgen -G "$RIG/mail/$1/new/*" >/dev/null
}

# receive_message NAME: waits for a message, and moves it to the file $RECEIVED.
receive_message() {
    wait_until has_mail "$1"
    RECEIVED=$RIG/received.eml
    mv "$(compgen -G "$RIG/mail/$1/new/*" | head -n 1)" "$RECEIVED"
}

# get_header NAME: prints the values of that header in the received message.
get_header() {
    sed -n "/^\$/q; s/^$1 *: *//Ip" "$RECEIVED"
}

# expect_match DESCRIPTION ACTUAL PATTERN: fails the test unless ACTUAL matches the glob PATTERN.
expect_match() {
    # shellcheck disable=SC2053 # $3 is a glob pattern
    [[ $2 == $3 ]] || fail_test "$1 is '$2', expected '$3'"
}
