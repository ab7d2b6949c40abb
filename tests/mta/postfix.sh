# shellcheck shell=bash
# Implements the mta_* functions of rig.sh for Postfix.

export MAIL_CONFIG=$RIG/postfix
# shellcheck disable=SC2034 # used by recipient_scenarios.sh
UTF8_PARAMETER=' SMTPUTF8'

run_postfix_command() {
    LD_LIBRARY_PATH=$ROOT/usr/lib/postfix "$ROOT/usr/sbin/$1" "${@:2}"
}

# If set, INBOUND_OPTIONS are arguments of smtpd on port 25, and MASTER_LINES are appended
# to master.cf.
mta_start() {
    local socket=$1 users groups chroot=n
    stop_server "$RIG/queue/pid/master.pid"
    rm -f "$RIG/data/master.lock"
    # As on Debian, smtpd is chrooted, if it can reach the socket from there.
    [[ $socket == unix:/* ]] || chroot=y
    users=$(grep -v '^postfix:' /etc/passwd)
    groups=$(grep -vE '^post(fix|drop):' /etc/group)
    replace_file /etc/passwd <<<"$users"$'\npostfix:x:64901:64901::/nonexistent:/bin/false'
    replace_file /etc/group <<<"$groups"$'\npostfix:x:64901:\npostdrop:x:64902:'
    mkdir -p "$MAIL_CONFIG" "$RIG"/{queue,data}
    chown postfix "$RIG/data"

    sed -E "s|^smtpd_milters.*|smtpd_milters = $socket|; s/^#([a-z])/\1/" \
        "$SOURCE_DIR/conf/postfix-main.cf" >"$MAIL_CONFIG/main.cf"
    cat >>"$MAIL_CONFIG/main.cf" <<EOF
compatibility_level = 3.6
command_directory = $ROOT/usr/sbin
daemon_directory = $ROOT/usr/lib/postfix/sbin
meta_directory = $ROOT/etc/postfix
shlib_directory = $ROOT/usr/lib/postfix
import_environment = MAIL_CONFIG LANG=C LD_LIBRARY_PATH
export_environment = \$import_environment
queue_directory = $RIG/queue
data_directory = $RIG/data
maillog_file = $RIG/postfix.log
maillog_file_prefixes = $RIG
myhostname = mx.example.com
mydestination =
inet_protocols = ipv4
smtpd_peername_lookup = no
smtpd_authorized_xclient_hosts = 127.0.0.1
alias_maps =
recipient_delimiter = +
in_flow_delay = 0
message_size_limit = 0
mailbox_size_limit = 0
default_transport = discard
virtual_mailbox_domains = example.com
virtual_mailbox_base = $RIG/mail
virtual_mailbox_maps = texthash:$MAIL_CONFIG/mailboxes
virtual_mailbox_limit = 0
virtual_uid_maps = static:$(id -u nobody)
virtual_gid_maps = static:$(id -g nobody)
EOF
    (($# == 1)) || run_postfix_command postconf -e "${@:2}"
    printf '%s\n' "${MAILBOXES[@]}" | sed 's|.*|&@example.com &/|' >"$MAIL_CONFIG/mailboxes"
    awk -v chroot="$chroot" -v options="${INBOUND_OPTIONS-}" '/^[a-z]/ { $5 = "n" }
        /^smtp +inet/ { $1 = "127.0.0.1:25"; $5 = chroot; $9 = options } 1' \
        "$ROOT/usr/share/postfix/master.cf.dist" >"$MAIL_CONFIG/master.cf"
    echo "${MASTER_LINES-}" >>"$MAIL_CONFIG/master.cf"
    # Postfix delays its start if main.cf has a recent modification time.
    touch -d '1 minute ago' "$MAIL_CONFIG"/*
    mkdir -p "$RIG"/queue/{active,bounce,corrupt,defer,deferred,flush,hold,incoming,trace} \
        "$RIG"/queue/{maildrop,pid,private,public}
    chown postfix:postdrop "$RIG"/queue/*
    LD_LIBRARY_PATH=$ROOT/usr/lib/postfix "$ROOT/usr/lib/postfix/sbin/master" -w
}

mta_run_doctor() {
    PATH=$ROOT/usr/sbin:$PATH LD_LIBRARY_PATH=$ROOT/usr/lib/postfix \
        "$BUILD_DIR/phishweir" doctor -c "$RIG/phishweir.conf" --postfix "$MAIL_CONFIG" \
        -o "own_domains=${OWN_DOMAINS-example.com}" "$@"
}

mta_count_held() {
    find "$RIG/queue/hold" -type f | wc -l
}
