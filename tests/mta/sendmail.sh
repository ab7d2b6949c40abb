# shellcheck shell=bash
# Implements the mta_* functions of rig.sh for Sendmail.

run_sendmail_command() {
    "$ROOT/usr/libexec/sendmail/sendmail" -C "$RIG/sendmail.cf" "$@"
}

mta_start() {
    stop_server "$RIG/sendmail.pid"
    install -d -m 700 "$RIG/queue"
    echo "hosts files" >"$RIG/service.switch"
    cat >"$RIG/deliver" <<EOF
#!/bin/sh
mkdir -p "$RIG/mail/\$1/new" && cd "$RIG/mail/\$1" && cat >\$\$ && mv \$\$ new/
EOF
    chmod 755 "$RIG/deliver"

    m4 -D_CF_DIR_="$ROOT/usr/share/sendmail/cf/" >"$RIG/sendmail.cf" <<EOF
include(\`$ROOT/usr/share/sendmail/cf/m4/cf.m4')
OSTYPE(\`linux')
define(\`QUEUE_DIR', \`$RIG/queue')
define(\`confPID_FILE', \`$RIG/sendmail.pid')
define(\`confSERVICE_SWITCH_FILE', \`$RIG/service.switch')
define(\`confDEF_USER_ID', \`$(id -u nobody):$(id -g nobody)')
define(\`confDONT_PROBE_INTERFACES', \`True')
define(\`confTO_IDENT', \`0')
dnl Accept mail regardless of the load average.
define(\`confQUEUE_LA', \`1000')
define(\`confREFUSE_LA', \`1000')
define(\`confFORWARD_PATH', \`')
undefine(\`ALIAS_FILE', \`STATUS_FILE')
FEATURE(\`no_default_msa')
FEATURE(\`nocanonify')
FEATURE(\`accept_unresolvable_domains')
DAEMON_OPTIONS(\`Name=MTA, Addr=127.0.0.1, Port=25, Listen=1024')
$(sed -n "s|S=[^,]*,|S=$1,|p" "$SOURCE_DIR/conf/sendmail.mc")
$(printf '%s\n' "${@:2}")
LOCAL_DOMAIN(\`example.com')
define(\`LOCAL_MAILER_PATH', \`$RIG/deliver')
define(\`LOCAL_MAILER_ARGS', \`deliver \$u')
define(\`LOCAL_MAILER_FLAGS', \`n89')
dnl The mailboxes are not accounts.
MODIFY_MAILER_FLAGS(\`LOCAL', \`-w')
MAILER(\`local')
MAILER(\`smtp')
$(sed -n '/LOCAL_CONFIG/,$ s/^dnl //p' "$SOURCE_DIR/conf/sendmail.mc")
EOF
    run_sendmail_command -bd
    wait_until smtp_open
    smtp_close
}

mta_run_doctor() {
    "$BUILD_DIR/phishweir" doctor -c "$RIG/phishweir.conf" --sendmail "$RIG/sendmail.cf" \
        -o "own_domains=${OWN_DOMAINS-example.com}" "$@"
}

mta_count_held() {
    find "$RIG/queue" -name 'hf*' | wc -l
}
