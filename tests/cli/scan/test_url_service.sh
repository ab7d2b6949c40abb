#!/bin/bash
# Tests the URL service of phishweir serve, with no quarantine store.
# shellcheck source=tests/support/common.sh
. "$SOURCE_DIR/tests/support/common.sh"

{
    echo url,label
    for ((i = 0; i < 30; i++)); do
        echo "https://shop$i.example/news/story-$i.html,benign"
        echo "http://192.0.2.$i/bins/$i.exe,malware"
    done
} >urls.csv
assert_status 0 "$BUILD_DIR/phishweir-train" url --data urls.csv --output model --select none --no-refit
python3 "$SOURCE_DIR/tests/cli/scan/url_service_client.py" "$BUILD_DIR/phishweir"

assert_status 64 run_phishweir serve --timeout 0
assert_contains err '--timeout must be'
