#!/bin/bash
# Runs the quarantine's tests against PostgreSQL.
set -euo pipefail
# shellcheck source=tests/support/postgres.sh
source "$SOURCE_DIR/tests/support/postgres.sh"
# No test stops the machine, and syncing is most of this test's time.
POSTGRES_OPTIONS='-c fsync=off' postgres_create

# Runs each test program that uses the store fixture, and fails if there is none.
sources=$(cd "$SOURCE_DIR" && grep -rl --include='test_*.c' FIXTURE_TEST tests)
for source_file in $sources; do
    TEST_STORE=$POSTGRES_URI "$BUILD_DIR/${source_file%.c}"
done
# The next test runs psql, which need not be installed.
PATH=$(echo "$POSTGRES"/usr/lib/postgresql/*/bin):$PATH
TEST_STORE=$POSTGRES_URI "$SOURCE_DIR/tests/support/browser/run" \
    "$SOURCE_DIR/tests/quarantine/console/test_console_access.py"
