#!/bin/bash
# Tests phishweir-train eval, calibrate and compare.
# shellcheck source=tests/support/common.sh
. "$SOURCE_DIR/tests/support/common.sh"

# One of the 20 ham messages and two of the 10 phishing messages are mislabelled.
mkdir -p set/ham set/phish
print_mbox print_ham 19 >set/ham/inbox
print_phish mislabelled >'set/ham/<b>.eml'
print_mbox print_phish 8 >set/phish/trap
print_mbox print_ham 2 >set/phish/missed

echo "eval counts by label and source, with intervals"
assert_status 0 run_trainer eval --data set --json --mistakes --html report.html
assert_json 'row["ham"]["phish"]["value"] == 0.05 and row["phish"]["flagged"]["value"] == 0.8' \
    'abs(row["phish"]["phish"]["low"] - 0.4439) < 1e-4' \
    'row["confusion"]["accuracy"] == 0.9' \
    '[s["source"] for s in row["sources"]] == ["ham", "inbox", "missed", "trap"]' \
    '[m["label"] for m in row["mistakes"]] == ["ham", "phish", "phish"]' \
    '[r["enough_ham"] for r in row["ranking"]["recall_at"]] == [False, False, True]' \
    '(a := row["ranking"]["roc_area"])["low"] < a["value"] < a["high"]'
mv out first
assert_status 0 run_trainer eval --data set --json --mistakes -j 1
cmp first out

echo "the HTML report has both curves, escapes file names and loads no external resource"
[[ $(grep -c '<polyline' report.html) == 2 ]] || fail_test "a curve is missing"
assert_contains report.html '&lt;b&gt;.eml'
! grep -qE '<script|src=|href=|url\(' report.html || fail_test "the page is not self-contained"

echo "the text report has the same metrics, and a single class is accepted"
assert_status 0 run_trainer eval --data set
assert_contains out ' 80.00% ( 44.39 -  97.48)'
assert_contains out 'too little ham'
assert_status 0 run_trainer eval --ham set/ham/inbox --phish set/phish/trap --json
assert_json 'all(r["recall"]["low"] < 0.7 < r["recall"]["value"] for r in row["ranking"]["recall_at"])'
assert_status 0 run_trainer eval --ham set/ham --html ham.html
assert_contains out '  5.00% ('
assert_status 64 run_trainer eval
printf 'text,label\nhello,0\nbye\n' >bad.csv
assert_status 65 run_trainer eval --data bad.csv
assert_contains err 'bad.csv:3: '

echo "calibrate reports a sample that is too small, and excludes duplicates"
assert_status 0 run_trainer calibrate --ham set/ham/inbox --ham set/ham/inbox
assert_contains out 'Distinct ham messages: 19. Copies and unreadable files left out: 19.'
assert_contains out 'too small to promise 0.1%: that takes at least 2995 messages'

echo "with a sufficient sample, calibrate guarantees the budget and saves the thresholds"
assert_status 0 run_trainer calibrate --ham set/ham/inbox --phish set/phish --budget 20% --json --output site.model
assert_json 'row["phish"]["promised"] and row["phish"]["upper_bound"] <= 0.2' \
    'row["phish"]["recall"] == 0.8'
thresholds=$(cat out)
assert_status 0 run_phishweir model --json --model site.model
assert_json "row['thresholds']['phish'] == __import__('json').loads('$thresholds')['phish']['threshold']"
assert_status 64 run_trainer calibrate --ham set/ham --budget 0
assert_status 64 run_trainer calibrate --ham set/ham --budget 2% --suspect-budget 1%
assert_status 65 run_trainer calibrate --phish set/phish

echo "compare reports no regression for an identical model"
assert_status 0 run_trainer compare --new "$BUILD_DIR/models/default.model" --data set
assert_contains out '0 of 30 verdicts change'

# Calibrating with a phishing sample as ham sets both thresholds just above its score.
phish_sample=$SOURCE_DIR/samples/lure-mailbox.eml
assert_status 0 run_trainer calibrate --ham "$phish_sample" --output lax.model

echo "compare lists changed verdicts, and fails if false negatives exceed --tolerance"
assert_status 1 run_trainer compare --new lax.model --data set --phish "$phish_sample" --json
assert_json 'row["regression"] and len(row["changes"]) == 1' \
    'row["changes"][0]["new"]["verdict"] == "clean" != row["changes"][0]["old"]["verdict"]'
assert_status 0 run_trainer compare --new lax.model --data set --phish "$phish_sample" \
    --tolerance 10%

echo "removing a false positive passes, and adding one fails"
assert_status 0 run_trainer compare --new lax.model --ham "$phish_sample"
assert_status 1 run_trainer compare --old lax.model --new "$BUILD_DIR/models/default.model" \
    --ham "$phish_sample"
assert_contains out 'The new model is a regression.'

echo "unlabelled mail is listed and never causes a regression"
assert_status 0 run_trainer compare --new lax.model "$phish_sample"
assert_contains out 'unlabelled'
assert_status 64 run_trainer compare --data set
