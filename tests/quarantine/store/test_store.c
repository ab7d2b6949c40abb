/* Tests storing, filtering and updating messages. */
#include "quarantine/store/store.h"
#include "tests/support/store_fixture.h"

#include <sys/stat.h>

static void test_arbitrary_bytes_round_trip(void **state)
{
    Fixture *fixture = *state;
    g_autoptr(GRand) random = g_rand_new_with_seed(6);
    const size_t sizes[] = {0, 1, 1 << 20, (2 << 20) + 1};
    for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++) {
        guint8 *data = g_malloc(sizes[i]);
        for (size_t offset = 0; offset < sizes[i]; offset++)
            data[offset] = g_rand_int(random);
        NewMessage new_message = fixture_create_phish();
        g_autoptr(GBytes) content = new_message.content = g_bytes_new_take(data, sizes[i]);
        new_message.metadata.size = sizes[i];
        new_message.metadata.subject = "'); DROP TABLE copies; -- ? $1 \xff";
        new_message.mail_from = "<\"caf\xe9\\\"\"@example.org>";
        g_auto(GStrv) ids = store_add_message(fixture->db, &new_message, nullptr);
        assert_non_null(ids);

        g_autoptr(EntryDetails) details = store_find(fixture->db, ids[0], nullptr);
        g_autoptr(GBytes) stored = store_read_content(fixture->db, &details->entry, nullptr);
        assert_true(g_bytes_equal(stored, content));
        assert_string_equal(details->mail_from, new_message.mail_from);
        assert_string_equal(details->entry.metadata.subject,
                            "'); DROP TABLE copies; -- ? $1 \ufffd");
        assert_true(details->entry.metadata.score == new_message.metadata.score);
    }
    if (!db_is_remote(fixture->store)) {
        struct stat status;
        assert_int_equal(stat(fixture->store, &status), 0);
        assert_int_equal(status.st_mode & 0777, 0600);
    }
}

static void add_subject(const RecipientEntry *copy, gpointer subjects)
{
    g_string_append(subjects, copy->metadata.subject);
}

static void test_each_filter_selects_exact_matches(void **state)
{
    Fixture *fixture = *state;
    const char *rows[][4] = {
        {"a", "<Dana@Example.com>", "x@example.net", "lure.example a_b.example"},
        {"b", "<erin@mail.example.com>", "x@notexample.net", "allure.example axb.example"},
        {"c", "<dana@notexample.com>", "y@example.net", "x.pages.example"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        NewMessage new_message = fixture_create_phish();
        new_message.metadata.subject = rows[i][0];
        new_message.rcpt_to = WORDS(rows[i][1]);
        new_message.metadata.author = rows[i][2];
        new_message.metadata.domains = rows[i][3];
        new_message.metadata.time = 100 * (i + 1);
        new_message.metadata.score = 0.25 * (i + 1);
        fixture_store_message(fixture, new_message, nullptr);
    }
    const struct {
        EntryFilter filter;
        const char *expected_subjects;
    } cases[] = {
        {{0}, "cba"},
        {{.recipient = "DANA@example.com"}, "a"},
        {{.recipient = "example.com"}, "ba"},
        {{.recipient = "%"}, ""},
        {{.mailbox = "example.com"}, ""},
        {{.sender = "example.net"}, "ca"},
        {{.sender = "bounce@example.org"}, "cba"},
        {{.sender = "' OR ''='"}, ""},
        {{.domain = "lure.example"}, "a"},
        {{.domain = "a_b.example"}, "a"},
        {{.domain = "pages.example"}, "c"},
        {{.since = 200}, "cb"},
        {{.until = 200}, "a"},
        {{.min_score = &(double){0.5}, .max_score = &(double){0.5}}, "b"},
        {{.state_mask = 1U << STATE_RELEASED}, ""},
        {{.limit = 2}, "cb"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GString) subjects = g_string_new(nullptr);
        assert_true(store_list(fixture->db, &cases[i].filter, add_subject, subjects, nullptr));
        assert_string_equal(subjects->str, cases[i].expected_subjects);
    }
}

static void test_only_one_concurrent_state_change_succeeds(void **state)
{
    Fixture *fixture = *state;
    const char *id = fixture_store_message(fixture, fixture_create_phish(), nullptr);
    g_autoptr(Db) second_db = store_open(fixture->store, false, nullptr);
    g_autoptr(EntryDetails) first_details = store_find(fixture->db, id, nullptr);
    g_autoptr(EntryDetails) second_details = store_find(second_db, id, nullptr);
    assert_true(store_set_state(fixture->db, &first_details->entry, STATE_RELEASING, nullptr));
    assert_false(store_set_state(second_db, &second_details->entry, STATE_RELEASING, nullptr));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(test_arbitrary_bytes_round_trip),
        FIXTURE_TEST(test_each_filter_selects_exact_matches),
        FIXTURE_TEST(test_only_one_concurrent_state_change_succeeds),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
