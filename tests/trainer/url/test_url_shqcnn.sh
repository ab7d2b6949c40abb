#!/bin/bash
# Trains the hybrid network on URLs and on tables, and scores URLs with the saved model.
# shellcheck source=tests/support/common.sh
. "$SOURCE_DIR/tests/support/common.sh"

# train_shqcnn STATUS DATA OPTION...: trains on DATA and asserts the exit status STATUS.
train_shqcnn() {
    assert_status "$1" "$BUILD_DIR/phishweir-train" url --network shqcnn --data "$2" --output model \
        --no-refit --select-budget 6 --set heads=1 --set patches=2 --set batch_power=4 "${@:3}"
}

# assert_description EXPRESSION...: asserts Python expressions over `url`, the network's metadata.
assert_description() {
    assert_status 0 run_phishweir model --json --model model
    assert_json "${@//url\[/row[\"networks\"][\"url\"][}"
}

{
    echo url,label
    for ((i = 0; i < 90; i++)); do
        echo "https://shop$i.example/news/story-$i.html,benign"
        ((i % 3)) || echo "http://host$i.example/verify/account.php?id=$i,phishing"
    done
} >urls.csv
train_shqcnn 0 urls.csv
assert_description 'url["held_out"]["accuracy"] > 0.9' 'url["selection"]["optimizer"] == "rkoa"' \
    'url["shape"]["circuit"] == 1' '"accuracy" in url["masked_words"]'
assert_status 1 run_phishweir url --json --model model https://shop.example/news/story-7.html \
    'http://host.example/verify/account.php?id=7' "http://a.example/$(printf 'x/%.0s' {1..3000})" ''
assert_json '[r["class"] for r in rows[:2]] == ["benign", "phishing"]' 'len(rows) == 4'

{
    echo qty_hyphen_url,qty_hyphen_domain,qty_at_domain,time_domain_activation,phishing
    for ((i = 0; i < 60; i++)); do
        echo "$((i % 2)),$((i % 2)),0,$((i % 5 ? 100 * i : -1)),0"
        echo "$((3 + i % 2)),$((3 + i % 2)),0,$( ((i % 4)) && echo $((90 * i))),1"
    done
} >table.csv
train_shqcnn 0 table.csv --set epochs=1
assert_description 'url["cleaning"]["invalid"] == ["qty_at_domain"]' \
    'url["cleaning"]["redundant"] == ["qty_hyphen_url"]' 'url["held_out"]["accuracy"] > 0.9' \
    'url["selection"]["used"] is False'
assert_status 1 run_phishweir url --json --model model a.example a-b-c-d-e.example
assert_json '[r["class"] for r in rows] == ["benign", "phishing"]'

train_shqcnn 0 table.csv --set cleaning=0 --set cbam=0 --set circuit=0 --select none \
    --tune ssoa --budget 5
assert_description 'url["search"]["optimizer"] == "ssoa"' \
    'url["shape"]["circuit"] == url["shape"]["cbam"] == 0' 'all(url["shape"]["knots"])'
cp model first
train_shqcnn 0 table.csv --set cleaning=0 --set cbam=0 --set circuit=0 --select none \
    --tune ssoa --budget 5 -j3
cmp model first || fail_test "the model depends on the number of threads"

sed '1s/qty_/n_/g' table.csv >foreign.csv
train_shqcnn 0 foreign.csv
assert_status 65 run_phishweir serve --model model --listen 127.0.0.1:1
assert_contains err 'no network that can score a URL'

sed '2,$s/.*,/1,1,1,1,/' table.csv >constant.csv
train_shqcnn 65 constant.csv
assert_contains err 'no usable column'
train_shqcnn 64 table.csv --set qubits=9
assert_contains err 'qubits must be an integer from 2 to 8'
