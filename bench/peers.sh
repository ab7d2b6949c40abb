# shellcheck shell=bash
# The filters that Phishweir is compared with. Their word counts and compiled patterns are cached in
# the build directory, keyed by a checksum of the training data; `make clean-bench` removes them.

PEERS=$BUILD_DIR/bench-peers/$(
    sample_files "$LESSONS" "$TRAIN_FOLDER" | xargs -0 cat | cksum | cut -d' ' -f1
)
RSPAMD_SOCKET=unix:/run/rspamd/milter.sock

# is_installed PROGRAM...: succeeds if every PROGRAM is on the PATH, and otherwise prints a notice.
is_installed() {
    hash "$@" 2>/dev/null || { echo "Skipped, not installed: $*" && false; }
}

bogofilter_train() {
    [[ ! -e $PEERS/bogofilter/trained ]] || return 0
    rm -rf "$PEERS/bogofilter"
    mkdir -p "$PEERS/bogofilter"
    sample_files "$LESSONS" "$TRAIN_FOLDER/phish" |
        xargs -0 bogofilter -C -d "$PEERS/bogofilter" -s -B
    sample_files "$LESSONS" "$TRAIN_FOLDER/ham" |
        xargs -0 bogofilter -C -d "$PEERS/bogofilter" -n -B
    touch "$PEERS/bogofilter/trained"
}

# bogofilter_scan FILE...: runs bogofilter, and accepts a status below 3, which is a verdict.
bogofilter_scan() {
    bogofilter -C -d "$PEERS/bogofilter" -T -B "$@" || (($? < 3))
}

# Writes Debian's configuration with two workers, and without modules and maps that use the network.
rspamd_configure() {
    local etc=/run/rspamd/etc module
    mkdir -p "$etc"/{local.d,override.d,modules.d} /run/rspamd/{plugins,db} "$PEERS/rspamd"
    cp -r /etc/rspamd/{*.conf,*.inc,scores.d,maps.d} "$etc"
    for module in chartable force_actions forged_recipients maillist mid milter_headers mime_types \
        phishing redis regexp settings trie; do
        find /usr/share/rspamd/plugins -name "$module.lua" -exec cp {} /run/rspamd/plugins \;
        find /etc/rspamd/modules.d -name "$module.conf" -exec cp {} "$etc/modules.d" \;
    done
    sed -Ei '\,"[^"]*https?://,d' "$etc"/modules.d/*
    cat >"$etc/override.d/options.inc" <<END
filters = "chartable,regexp";
explicit_modules = ["settings"];
control_socket = "/run/rspamd/control.sock mode=0600";
dns { nameserver = ["127.0.0.1"]; sockets = 1; }
END
    cat >"$etc/override.d/worker-proxy.inc" <<END
bind_socket = "${RSPAMD_SOCKET#unix:} mode=0666";
count = 2;
upstream "local" { default = yes; self_scan = yes; }
END
    echo 'enabled = false;' >"$etc/override.d/worker-normal.inc"
    echo 'phishtank_enabled = false; openphish_enabled = false;' >"$etc/local.d/phishing.conf"
    echo 'servers = "127.0.0.1"; timeout = 10s;' >"$etc/local.d/redis.conf"
    echo 'min_learns = 1;' >"$etc/local.d/classifier-bayes.conf"
    mount --bind "$PEERS/rspamd" /run/rspamd/db
    chown -R _rspamd: /run/rspamd
}

redis_is_ready() {
    [[ $(redis-cli ping 2>&1) == PONG ]]
}

# Succeeds once Rspamd has loaded its Hyperscan database. Before that it uses the slower PCRE.
rspamd_has_hyperscan() {
    grep -q 'full hyperscan database of .* loaded' /run/rspamd/rspamd.log &&
        [[ -S ${RSPAMD_SOCKET#unix:} ]]
}

# Call this only in the test environment, which has a private /run and loopback and stops Rspamd.
rspamd_start() {
    local as_rspamd=(setpriv --reuid _rspamd --regid _rspamd --clear-groups)
    rspamd_configure
    install -o _rspamd /dev/null /run/rspamd/rspamd.log
    "${as_rspamd[@]}" redis-server --bind 127.0.0.1 --dir /run/rspamd/db --save '' \
        >"$RIG/redis.log" &
    wait_until redis_is_ready
    rspamd --no-fork -u _rspamd -g _rspamd -c /run/rspamd/etc/rspamd.conf \
        --var={CONFDIR,LOCAL_CONFDIR}=/run/rspamd/etc --var={RUNDIR,LOGDIR}=/run/rspamd \
        --var=DBDIR=/run/rspamd/db --var=PLUGINSDIR=/run/rspamd/plugins &>"$RIG/rspamd.log" &
    local pid=$! deadline=$((SECONDS + 240))
    until rspamd_has_hyperscan; do
        if ((SECONDS > deadline)) || ! kill -0 "$pid"; then
            fail_test "Rspamd did not start"
        fi
        sleep 0.5
    done
    [[ -e /run/rspamd/db/dump.rdb ]] || rspamd_train
}

rspamd_train() {
    # Rspamd rejects some messages, such as those with few words.
    sample_files "$LESSONS" "$TRAIN_FOLDER/phish" |
        xargs -0 rspamc -n 1 learn_spam >/dev/null || true
    sample_files "$LESSONS" "$TRAIN_FOLDER/ham" |
        xargs -0 rspamc -n 1 learn_ham >/dev/null || true
    (($(redis-cli hget RS learns_spam) * $(redis-cli hget RS learns_ham) > 0)) ||
        fail_test "Rspamd has learned nothing"
    redis-cli save >/dev/null
}
