#!/bin/bash
# Tests where plugins are found, and the errors for a missing, mismatched or writable plugin.
# shellcheck source=tests/support/common.sh
. "$SOURCE_DIR/tests/support/common.sh"
umask 022

model=$BUILD_DIR/models/default.model
ham=$SOURCE_DIR/samples/good-meeting.eml

# Copies the programs and their plugins to copy/, replacing the previous copy.
copy_programs() {
    rm -rf copy
    mkdir -p copy/plugins
    cp "$BUILD_DIR"/phishweir{,-milter,-train} copy
    install "$BUILD_DIR"/plugins/*.so copy/plugins
}

# check_postgres STATUS TEXT [PROGRAM]: asserts the exit STATUS and error TEXT for a malformed URI
# that only libpq rejects.
check_postgres() {
    assert_status "$1" "${3-copy/phishweir}" quarantine list -c empty.conf \
        -o 'quarantine_store=postgresql://[unterminated'
    assert_contains err "$2"
}

assert_plugin_loads() {
    check_postgres 78 'expected postgresql://USER@HOST/DATABASE' "$@"
}

assert_plugin_is_rejected() {
    check_postgres 69 "$1"
    assert_contains err 'cannot load the postgres plugin'
}

copy_programs
assert_plugin_loads

# A subdirectory uses the plugins of its parent only in a build tree.
mkdir copy/tests
cp copy/phishweir copy/tests
touch copy/config.status
assert_plugin_loads copy/tests/phishweir

MAKEFLAGS='' assert_status 0 make -C "$BUILD_DIR" install-binPROGRAMS install-pluginexecPROGRAMS \
    DESTDIR="$PWD/staged"
staged_program=$(find staged -type f -name phishweir)
assert_plugin_loads "$staged_program"
find staged -name postgres.so -delete
check_postgres 69 "$PWD/staged/" "$staged_program"

for path in copy/plugins/postgres.so copy/plugins; do
    chmod o+w "$path"
    assert_plugin_is_rejected "$path (uid"
    chmod o-w,g+w "$path"
    assert_plugin_loads
    if ((EUID == 0)); then
        chgrp 12345 "$path"
        assert_plugin_is_rejected "$path (uid 0, gid 12345"
        chmod g-w "$path"
        chown 12345 "$path"
        assert_plugin_is_rejected "$path (uid 12345"
        chown 0:0 "$path"
    fi
done

mkdir -m 777 writable
mv copy/plugins/postgres.so writable
ln -s "$PWD/writable/postgres.so" copy/plugins
assert_plugin_is_rejected 'writable (uid'
rm copy/plugins/postgres.so
assert_plugin_is_rejected 'postgres.so: No such file'
echo text >copy/plugins/postgres.so
assert_plugin_is_rejected 'postgres.so: file too short'
cp copy/plugins/http.so copy/plugins/postgres.so
assert_plugin_is_rejected 'does not define postgres_plugin'

build_id=$(grep -oE '[0-9a-f]{16}' "$BUILD_DIR/plugins/build_id.c")
change_build_id() {
    LC_ALL=C sed -i "s/$build_id/0123456789abcdef/" "$1"
}
copy_programs
change_build_id copy/plugins/postgres.so
assert_plugin_is_rejected "has build ID 0123456789abcdef, but the program needs $build_id"

# check_decoder PLUGIN ATTACHMENT: asserts that each program reports a build ID mismatch in PLUGIN.
check_decoder() {
    [[ -f $BUILD_DIR/plugins/$1.so ]] || return 0
    copy_programs
    {
        printf 'From: a@example.com\nSubject: File\nContent-Transfer-Encoding: base64\n'
        printf 'Content-Type: application/octet-stream; name=%s\n\n' "$2"
        base64 "$SOURCE_DIR/tests/fixtures/attachments/$2"
    } >attachment.eml
    change_build_id "copy/plugins/$1.so"
    local message="cannot load the $1 plugin"

    assert_status 0 copy/phishweir scan -c empty.conf --model "$model" "$ham"
    assert_status 69 copy/phishweir scan -c empty.conf --model "$model" --json \
        attachment.eml "$ham"
    assert_contains err "$message"
    assert_json '[row["verdict"] for row in rows] == ["unscanned", "clean"]'
    assert_status 69 copy/phishweir-train eval -c empty.conf --model "$model" \
        --phish attachment.eml
    assert_contains err "$message"
    assert_status 69 copy/phishweir-train text --phish attachment.eml --ham "$ham" --output new
    assert_contains err "$message"
    assert_status 69 timeout 60 copy/phishweir-milter -c empty.conf -o "model=$model" \
        -o "socket=unix:$PWD/socket" -o journal_retention=0
    assert_contains err "$message"
}
check_decoder qr qr.png
check_decoder archive lure.zip
