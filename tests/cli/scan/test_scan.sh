#!/bin/bash
# Tests phishweir scan, url and model through the command line.
# shellcheck source=tests/support/common.sh
. "$SOURCE_DIR/tests/support/common.sh"

print_ham one >ham.eml
print_phish one >phish.eml
: >empty.eml

echo "the exit status reports whether there was phishing"
assert_status 0 run_phishweir scan ham.eml
assert_contains out 'ham.eml: clean 0.'
assert_status 1 run_phishweir scan - <phish.eml
assert_contains out '-: phish 1.0000'
assert_contains out 'test-string: '

echo "JSON has one object per message, in order, each with a score, reasons and links"
assert_status 1 run_phishweir scan --json phish.eml ham.eml empty.eml
assert_json '[r["path"] for r in rows] == ["phish.eml", "ham.eml", "empty.eml"]' \
    '[r["verdict"] for r in rows] == ["phish", "clean", "unscanned"]' \
    'all(0 <= r["score"] <= 1 and r["reasons"] and "links" in r for r in rows)' \
    'set(row["reasons"][0]) == {"code", "detail", "weight"}' \
    'set(row["links"][0]) == {"url", "host", "class", "score"}' \
    'row["links"][0]["host"] == "xn--bcher-kva.example"'

echo "--explain adds the text and the words"
assert_status 0 run_phishweir scan --json --explain ham.eml
assert_json '"Thursday at ten" in row["text"]' 'row["words"] and row["signals"]'

echo "a decoy parameter on an opaque wrapper does not change the score"
for query in '' '?domain=microsoft.com' '?utm_source=newsletter' '#unsubscribe'; do
    printf 'From: ann@example.org\nContent-Type: text/html\n\n<a href="%s">Sign in</a>\n' \
        "https://url.us.m.mimecastprotect.com/s/AbCd$query" >"decoy${#query}.eml"
done
assert_status 0 run_phishweir scan --json -o phish_threshold=1 decoy*.eml
assert_json 'len(rows) == 4' 'all(r["links"] and r["score"] == row["score"] for r in rows)'

echo "the thread count does not change the output, and a gzipped mbox gives each message's line"
{ print_mbox print_phish 20 && print_mbox print_ham 20; } | gzip >many.gz
assert_status 1 run_phishweir scan --json many.gz
assert_json 'len(rows) == 40' '[r["line"] for r in rows[:2]] == [1, 7]'
mv out single_threaded
assert_status 1 run_phishweir scan --json -j3 many.gz
cmp single_threaded out

echo "the settings' thresholds apply"
assert_status 1 run_phishweir scan -o phish_threshold=0 ham.eml

echo "neither a file's name nor a sender's text reaches the terminal raw"
printf 'Subject: =?utf-8?q?=1B[2J?=\n\n\033[31m hello\n' >$'odd\033\n\xff.eml'
assert_status 0 run_phishweir scan --explain -o phish_threshold=1 odd*
! grep -q $'\033' out || fail_test "the output contains an ESC character"
assert_contains out 'odd\x1b\x0a'

echo "a missing file is reported, and the rest is still scanned"
assert_status 66 run_phishweir scan absent phish.eml
assert_contains err 'absent: No such file'
assert_contains out 'phish.eml: phish'

echo "a file that is not mail gets an error and no verdict, and the rest is still scanned"
mkdir mixed
cp ham.eml mixed/z.eml
python3 -m zipfile -c mixed/a.zip phish.eml
iconv -f UTF-8 -t UTF-16 phish.eml >mixed/b.eml
assert_status 65 run_phishweir scan --json mixed
assert_json '[r["path"] for r in rows] == ["mixed/z.eml"]'
assert_contains err 'mixed/a.zip: this is a ZIP archive'
assert_contains err 'mixed/b.eml: this is UTF-16'
assert_status 65 run_phishweir scan - <mixed/a.zip
assert_status 65 run_phishweir learn --phish -o feedback_directory=feedback mixed/a.zip
assert_contains err 'ZIP archive'

echo "a usage error, an invalid setting, a corrupt model and a full disk have distinct statuses"
assert_status 64 run_phishweir scan
assert_status 64 run_phishweir scan -j -1 ham.eml
assert_status 64 run_phishweir nonsense
assert_status 78 run_phishweir scan -o nonsense=1 ham.eml
head -c 5000 "$BUILD_DIR/models/default.model" >cut.model
assert_status 65 run_phishweir scan --model cut.model ham.eml
assert_contains err cut.model
run_with_full_disk() { "$@" >/dev/full; }
assert_status 74 run_with_full_disk run_phishweir scan ham.eml

echo "url prints a result for every line, including invalid ones"
printf '\xef\xbb\xbfexample.com\r\n\n\xff\0 x\nhttp://198.51.100.7/paypal.com/login/verify.php' >urls
assert_status 1 run_phishweir url --json <urls
assert_json 'len(rows) == 4' 'row["url"] == "example.com"' \
    'all(set(r) == {"url", "class", "score"} and 0 <= r["score"] <= 1 for r in rows)' \
    'rows[1]["class"] == rows[2]["class"] == "invalid" != rows[3]["class"] != "benign"'
tail -n 1 out >piped
assert_status 1 run_phishweir url --json http://198.51.100.7/paypal.com/login/verify.php
assert_json "abs(row['score'] - $(cat piped)['score']) < 1e-4"
assert_status 0 run_phishweir url </dev/null

echo "url reads any line terminator, and rejects UTF-16"
benign_url=https://www.example.org/docs/
phish_url=http://198.51.100.7/paypal.com/login/verify.php
printf '%s\n' "$benign_url" "" "$phish_url" >urls
assert_status 1 run_phishweir url <urls
mv out expected
tr '\n' '\r' <urls >urls.cr
assert_status 1 run_phishweir url <urls.cr
cmp expected out
for encoding in UTF-16 UTF-16LE UTF-16BE; do
    iconv -f UTF-8 -t "$encoding" urls >urls.wide
    assert_status 65 run_phishweir url <urls.wide
    assert_contains err 'standard input: this is UTF-16'
done

echo "a line gets the maximum score of its URLs, even if they are quoted or wrapped"
assert_status 1 run_phishweir url --json "$phish_url" "$benign_url $phish_url" \
    "$phish_url $benign_url" "7,$benign_url,\"$phish_url\"" "$benign_url;$phish_url" \
    "[$phish_url]" "[link]($phish_url)" "see $phish_url." "URL:$phish_url" \
    "«$phish_url»" "${phish_url//./ [.] }" \
    "https://www.google.com/url?r=$benign_url&q=$phish_url" \
    "https://r.example/?url=$benign_url&ref=$phish_url"
assert_json 'all(r["class"] != "benign" and r["score"] > row["score"] - 1e-4 for r in rows)'

echo "a line with no URL is invalid, and an input with no URL at all is an error"
assert_status 65 run_phishweir url "no link here"
assert_status 0 run_phishweir url --json "$benign_url" url 42 'no link here' \
    1,2,3 mailto:ann@example.org
assert_json '[r["class"] for r in rows] == ["benign"] + 5 * ["invalid"]'
assert_contains err '5 of 6 inputs hold no web URL; the first is number 2'
assert_status 0 run_phishweir url "$benign_url" ''

echo "model shows the networks and the card"
assert_status 0 run_phishweir model --json
assert_json 'row["networks"]["text"]["hyperparameters"] and row["card"] and row["id"]' \
    'row["thresholds"]["suspect"] <= row["thresholds"]["phish"]'
assert_status 0 run_phishweir model
assert_contains out 'hidden layers: '
