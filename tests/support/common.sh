# shellcheck shell=bash
# Functions for the command tests. Each test runs in a temporary directory with default settings.
set -euo pipefail

# shellcheck source=tests/support/scratch.sh
. "$SOURCE_DIR/tests/support/scratch.sh"
: >empty.conf

run_phishweir() {
    "$BUILD_DIR/phishweir" "$1" -c "$scratch/empty.conf" "${@:2}"
}

run_trainer() {
    "$BUILD_DIR/phishweir-train" "$1" -c "$scratch/empty.conf" "${@:2}"
}

fail_test() {
    echo "not ok: $*" >&2
    tail -n 30 out err >&2
    exit 1
}

# assert_status STATUS COMMAND...: runs COMMAND, writes its output to the files out and err, and
# asserts that it exits with STATUS.
assert_status() {
    local status=0
    "${@:2}" >out 2>err || status=$?
    ((status == $1)) || fail_test "${*:2} exited with status $status, expected $1"
}

# assert_contains FILE TEXT: asserts that FILE contains the fixed string TEXT.
assert_contains() {
    grep -qF -- "$2" "$1" || fail_test "$1 does not contain: $2"
}

# assert_json EXPRESSION...: asserts Python expressions over the JSON lines in the file out.
# `rows` is the list of parsed lines, and `row` is the first of them.
assert_json() {
    python3 -c '
import json, sys
rows = [json.loads(line) for line in open("out")]
for expression in sys.argv[1:]:
    assert eval(expression, {"rows": rows, "row": rows[0]}), expression' "$@" ||
        fail_test "an assertion on the JSON output failed"
}

# print_ham [TEXT]: prints a message that any working model classifies as clean. TEXT makes the
# message unique.
print_ham() {
    cat "$SOURCE_DIR/samples/good-meeting.eml"
    echo "${1-}"
}

# print_phish [TEXT]: prints a message that contains the phishing test string, with TEXT in its
# subject.
print_phish() {
    printf 'From: a@example.net\nSubject: Test %s\n\n%s\n' "${1-}" \
        'PHISHWEIR-TEST-LURE-7Q4X9Z2K-TREAT-THIS-MESSAGE-AS-PHISH https://Bücher.example/x'
}

# print_mbox print_ham|print_phish COUNT: prints an mbox of COUNT distinct messages.
print_mbox() {
    local i
    for ((i = 0; i < $2; i++)); do
        echo 'From a@example.com Mon Jan  4 12:00:00 2027'
        "$1" "$i"
        echo
    done
}
