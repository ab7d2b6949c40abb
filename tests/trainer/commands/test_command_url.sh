#!/bin/sh
# Trains each URL network on synthetic URLs and tables, and tests it through the command line.
set -u
train=$BUILD_DIR/phishweir-train
phishweir=$BUILD_DIR/phishweir
# shellcheck source=tests/support/scratch.sh
. "$SOURCE_DIR/tests/support/scratch.sh"

fail_test() {
    echo "FAIL: $*"
    cat out
    exit 1
}

assert_training_succeeds() {
    "$train" url -j 1 --no-refit "$@" >out 2>&1 || fail_test "url $*"
}

assert_training_fails() {
    expected_error=$1
    shift
    "$train" url --output refused "$@" >out 2>&1 && fail_test "url $* was accepted"
    grep -q -e "$expected_error" out || fail_test "url $* did not print: $expected_error"
    [ ! -e refused ] || fail_test "url $* wrote a model"
}

# The classes are well separated, and a random classifier reaches at most 50% accuracy.
assert_high_accuracy() {
    awk '/^Accuracy/ { passed = $2 + 0 >= 90 } END { exit !passed }' out ||
        fail_test "$1: accuracy is below 90%"
}

predict_classes() {
    model=$1
    shift
    "$phishweir" url --model "$model" "$@" 2>out | awk '{ printf "%s ", $1 }'
}

# The input has an empty line, a defanged URL, invalid UTF-8, no host, 100 KB and no final newline.
assert_malformed_input_is_classified() {
    {
        printf '\nhxxp://verify1[.]top/login.php\n\377\376\n///\nhttp://a.org/'
        head -c 100000 /dev/zero | tr '\0' /
        printf '\nlast.org'
    } | "$phishweir" url --json --model model >rows.json 2>out
    [ $? = 1 ] || fail_test "$1: the exit status for a phishing URL is not 1"
    grep -q '2 of 6 inputs hold no web URL' out || fail_test "$1: the invalid lines are not reported"
    "$phishweir" url --json --model model http://verify1.top/login.php last.org >expected.json
    python3 - >out 2>&1 <<'PYTHON' || fail_test "$1: wrong result for malformed input"
import json
rows = [json.loads(line) for line in open("rows.json")]
phishing, benign = (json.loads(line) for line in open("expected.json"))
assert [(row["url"], row["class"]) for row in rows] == [
    ("", "invalid"),
    ("hxxp://verify1[.]top/login.php", "phishing"),
    ("\ufffd\ufffd", "invalid"),
    ("///", "invalid"),
    ("http://a.org/" + "/" * 100000, "benign"),
    ("last.org", "benign"),
], [(row["url"][:40], row["class"]) for row in rows]
scores = [row["score"] for row in rows]
assert scores[0] == scores[2] == scores[3] == 0, scores
assert abs(scores[1] - phishing["score"]) < 1e-4, (scores, phishing)
assert 0 <= scores[4] < 0.5, scores
assert abs(scores[5] - benign["score"]) < 1e-4, (scores, benign)
PYTHON
}

awk 'BEGIN {
    split("garden river stone maple harbour cedar", word)
    print "url,label,date"
    for (i = 0; i < 40; i++) {
        printf "%s%d.org/news/%s,benign,\n", word[i % 6 + 1], i, word[i % 5 + 1]
        printf "%s%d.org/,benign,\n", word[i % 5 + 1], i + 40
        printf "verify%d.top/login.php,phishing,2025-01-%02d\n", i, i % 28 + 1
        printf "files%d.cc/setup.exe,malware,\n", i
    }
}' >urls.csv

small_options='--set embedding=16 --set units=16'
for network in 'ann --select-budget 4' "gru $small_options" \
    "bilstm $small_options --set encoder_width=16" \
    'link --set hash_bits=12 --set teachers=2 --set width=16 --set rate=0.02'; do
    # shellcheck disable=SC2086 # $network is split into a name and its options
    assert_training_succeeds --data urls.csv --output model --network $network
    assert_high_accuracy "$network"
    predicted=$(predict_classes model cedar99.org/news/river verify99.top/login.php \
        files99.cc/setup.exe)
    [ "$predicted" = 'benign phishing malware ' ] ||
        fail_test "$network: the saved model predicts $predicted"
    assert_malformed_input_is_classified "$network"
done

# The last model is the link network. It scores both the wrapper URL and its target.
predicted=$(predict_classes model 'verify7.top/login.php?url=https://maple3.org/' \
    'https://maple3.org/news/river?url=http://verify7.top/login.php')
[ "$predicted" = 'phishing phishing ' ] || fail_test "redirector URLs are classified as $predicted"

head -n 5 urls.csv >others.csv
assert_training_succeeds --data urls.csv --output model --select none --set grams=0 \
    --leave-out-sites others.csv --classes benign,phishing
grep -q '^117 URLs' out || fail_test '--leave-out-sites and --classes did not leave 117 URLs'

# The column "age" determines the class; the others hold noise, missing values or row indices.
awk 'BEGIN {
    print "Index;noise;age;gaps;more;Result"
    for (i = 0; i < 200; i++)
        printf "%d;%d;%d,5;%s;%d;%d\n", i, i * 7 % 11, i % 2 * 300 + i % 13, i % 3 ? "" : "NA",
            i * 5 % 17, i % 2 ? 1 : -1
}' >table.csv
search_options='--data table.csv --select poa --select-budget 16 --tune afsa --budget 3
    --resume checkpoint --set first_width=8 --set upper_width=8 --set epochs=1'
# shellcheck disable=SC2086 # $search_options is split into arguments
assert_training_succeeds $search_options --output first
assert_high_accuracy 'a table'
grep -q '^kept [123] of 4' out || fail_test 'the selection dropped no column'
"$phishweir" model --json --model first >out
grep -q '"best": *\[[^]]*"age"' out || fail_test 'the selection dropped the predictive column "age"'
head -n 12 checkpoint >interrupted
mv interrupted checkpoint
# shellcheck disable=SC2086 # $search_options is split into arguments
assert_training_succeeds $search_options --output second
cmp first second >out || fail_test 'a resumed search produced a different model'

assert_training_fails 'choose from ann' --data urls.csv --network cnn
assert_training_fails 'needs URLs' --data table.csv --network gru
assert_training_fails 'has no feature selection' --data urls.csv --network gru --select bbo
assert_training_fails 'add --tune' --data urls.csv --time 5
assert_training_fails 'no class "spam"' --data urls.csv --classes benign,spam
assert_training_fails 'different data' --data urls.csv --select-budget 2 --resume checkpoint
assert_training_fails 'not a search checkpoint' --data urls.csv --resume others.csv
echo '200;1;old;;1;1' >>table.csv
assert_training_fails 'table.csv:202.*column age' --data table.csv
