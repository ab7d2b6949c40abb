#!/bin/bash
# Tests the container formats as attachments, and Outlook .msg files as input to the commands.
# shellcheck source=tests/support/common.sh
. "$SOURCE_DIR/tests/support/common.sh"

python3 -B "$SOURCE_DIR/tests/features/containers/check_containers.py"

echo "learn stores a .msg file as MIME, and the trainer reads both"
mkdir saved
cp "$SOURCE_DIR/tests/fixtures/attachments/outlook.msg" saved
run_learn() {
    run_phishweir learn -o feedback_directory=store "$@"
}
assert_status 0 run_learn --phish saved
assert_contains out '1 added as phish'
assert_status 0 run_learn --phish <saved/outlook.msg
assert_contains out '1 already there'
assert_contains store/phish/*.eml '<zoe@example.net>'
print_ham 1 >ham.eml
assert_status 0 run_learn --ham ham.eml
assert_status 0 run_trainer eval --data store --phish saved --json
assert_json 'row["ham"]["messages"] == 1 and row["phish"]["messages"] >= 1'
assert_status 0 run_learn --forget saved/outlook.msg
assert_contains out '1 forgotten'
