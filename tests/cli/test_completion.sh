#!/bin/bash
# Tests that Bash completes commands, options and settings, and otherwise falls back to file names.
# shellcheck source=tests/support/common.sh
. "$SOURCE_DIR/tests/support/common.sh"
PATH=$BUILD_DIR:$PATH
# shellcheck source=cli/completion.bash
. "$SOURCE_DIR/cli/completion.bash"

# assert_completions EXPECTED WORD...: checks the completions of the last WORD.
assert_completions() {
    COMP_WORDS=("${@:2}")
    COMP_CWORD=$(($# - 2))
    _phishweir "$2" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}" || true
    [[ ${COMPREPLY[*]} == "$1" ]] ||
        fail_test "${*:2} completes to '${COMPREPLY[*]}', expected '$1'"
}

assert_completions quarantine phishweir q
assert_completions release phishweir quarantine -c empty.conf rel
assert_completions --recipient phishweir quarantine list --rec
assert_completions rollback phishweir model r
assert_completions 'calibrate compare' phishweir-train c
assert_completions --test phishweir-milter --te
assert_completions on_phish= phishweir scan -o on_p
assert_completions '' phishweir scan s
