#!/bin/bash
# Tests phishweir learn, and phishweir model install and rollback.
# shellcheck source=tests/support/common.sh
. "$SOURCE_DIR/tests/support/common.sh"

run_learn() {
    run_phishweir learn -o feedback_directory=store "$@"
}

echo "learn stores each message once, under its latest label"
print_mbox print_ham 3 >three
assert_status 0 run_learn --ham three
assert_contains out '3 added as ham, 0 relabelled, 0 already there'
print_ham 1 | sed 's/$/\r/' >one.eml
assert_status 0 run_learn --ham <one.eml
assert_contains out '0 added as ham, 0 relabelled, 1 already there'
assert_status 0 run_learn --phish one.eml
assert_contains out '1 relabelled'
assert_status 0 run_trainer eval --data store --json
assert_json 'row["ham"]["messages"] == 2 and row["phish"]["messages"] == 1'
[[ $(stat -c %a store store/phish/*) == $'700\n600' ]] ||
    fail_test "the store's modes are not 700 and 600"
assert_status 0 run_learn --forget one.eml
assert_contains out '1 forgotten'

echo "a file that is not mail is rejected, and the other files are stored"
echo 'just a note' >note.txt
assert_status 65 run_learn --phish note.txt one.eml
assert_contains err 'note.txt: not learned'
assert_contains out '1 added as phish'
assert_status 64 run_learn three
assert_status 64 run_learn --ham --phish three
assert_status 73 run_learn --ham three -o feedback_directory=note.txt
assert_status 78 run_learn --ham three -o feedback_directory=

if ((EUID == 0)); then
    echo "files that root stores belong to the owner of the store"
    install -d -o 65534 -g 65534 service
    assert_status 0 run_learn --ham three -o feedback_directory=service/feedback
    [[ -z $(find service ! -uid 65534) ]] || fail_test "a file is not owned by uid 65534"
fi

run_model() {
    run_phishweir model -o model=models/site.model "$@"
}

shipped=$BUILD_DIR/models/default.model
mkdir models
assert_status 0 run_trainer calibrate --ham three --output first.model
assert_status 0 run_trainer calibrate --ham one.eml --output second.model

echo "a first install can be rolled back to the shipped model, and forward again"
assert_status 78 run_phishweir model install first.model
assert_status 66 run_model rollback
(umask 077 && assert_status 0 run_model install first.model)
cmp first.model models/site.model
[[ $(stat -c %a models/site.model) == 644 ]] || fail_test "the model's mode is not 644"
assert_status 0 run_model rollback
cmp "$shipped" models/site.model
assert_status 0 run_model rollback
cmp first.model models/site.model

echo "installing the same model twice, or a damaged one, preserves the rollback model"
assert_status 0 run_model install second.model
assert_status 0 run_model install second.model
head -c 5000 first.model >cut.model
assert_status 65 run_model install cut.model
cmp second.model models/site.model
cmp first.model models/site.model.previous
[[ $(ls models) == $'site.model\nsite.model.previous' ]] ||
    fail_test "temporary files remain in models/"

echo "rollback replaces a model that has been damaged"
cp cut.model models/site.model
assert_status 0 run_model rollback
cmp first.model models/site.model
assert_status 64 run_model install
