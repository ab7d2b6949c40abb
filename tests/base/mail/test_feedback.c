/* Tests the feedback store. */
#include "base/error.h"
#include "base/mail/feedback.h"
#include "base/parallel.h"
#include "tests/support/files.h"
#include "trainer/corpus/corpus.h"

#include <unistd.h>

#define STORE "var/feedback"
#define MAIL "From: a@example.com\nSubject: Your long\n subject\n\nHello\n"

/* Stores written by earlier releases use this file name for MAIL. */
#define MAIL_NAME "8ed76485d561d42085fe79c8dfb47df25b628a28cba48e14f18f3bd851e3114b.eml"

constexpr int WRITER_COUNT = 12;

[[nodiscard]] static FeedbackChange add_message(FeedbackLabel label, const char *text,
                                                GError **error)
{
    g_autoptr(GBytes) bytes = g_bytes_new(text, strlen(text));
    return feedback_add(STORE, label, bytes, error);
}

static GArray *read_store(void)
{
    GArray *samples = corpus_new_mail_array();
    assert_true(corpus_read_labelled_mail(samples, STORE, nullptr));
    return samples;
}

static void assert_read_fails(const char *expected_error)
{
    g_autoptr(GArray) samples = corpus_new_mail_array();
    g_autoptr(GError) error = nullptr;
    assert_false(corpus_read_labelled_mail(samples, STORE, &error));
    assert_contains(error->message, expected_error);
    assert_int_equal(samples->len, 0);
}

static void test_add_stores_unmodified_message_for_trainer([[maybe_unused]] void **state)
{
    assert_int_equal(add_message(FEEDBACK_HAM, MAIL, nullptr), FEEDBACK_ADDED);
    g_autoptr(GArray) samples = read_store();
    assert_int_equal(samples->len, 1);
    const MailSample *sample = &g_array_index(samples, MailSample, 0);
    assert_false(sample->is_phish);
    assert_string_equal(sample->location, STORE "/ham/" MAIL_NAME);
    assert_int_equal(g_bytes_get_size(sample->bytes), strlen(MAIL));
    assert_memory_equal(g_bytes_get_data(sample->bytes, nullptr), MAIL, strlen(MAIL));
}

static void test_add_deduplicates_delivered_copy([[maybe_unused]] void **state)
{
    (void)add_message(FEEDBACK_HAM, MAIL, nullptr);
    assert_int_equal(add_message(FEEDBACK_HAM,
                                 "Received: by mx\r\n\tfor you\r\nFrom: a@example.com\r\n"
                                 "Subject: Your long subject\r\nX-Phishweir-Verdict: phish\r\n"
                                 "\r\nHello\r\n\r\n",
                                 nullptr),
                     FEEDBACK_UNCHANGED);
    assert_int_equal(add_message(FEEDBACK_PHISH, "Reply-To: b@example.net\n" MAIL, nullptr),
                     FEEDBACK_ADDED);
    assert_int_equal(add_message(FEEDBACK_PHISH, MAIL "http://example.net/\n", nullptr),
                     FEEDBACK_ADDED);
}

static void test_relabel_moves_and_remove_deletes_message([[maybe_unused]] void **state)
{
    (void)add_message(FEEDBACK_HAM, MAIL, nullptr);
    assert_int_equal(add_message(FEEDBACK_PHISH, MAIL, nullptr), FEEDBACK_RELABELLED);
    g_autoptr(GArray) samples = read_store();
    assert_int_equal(samples->len, 1);
    assert_true(g_array_index(samples, MailSample, 0).is_phish);

    g_autoptr(GBytes) bytes = g_bytes_new(MAIL, strlen(MAIL));
    bool found = false;
    assert_true(feedback_remove(STORE, bytes, &found, nullptr));
    assert_true(found);
    assert_true(feedback_remove(STORE, bytes, &found, nullptr));
    assert_false(found);
}

static void test_proposal_never_changes_training_data([[maybe_unused]] void **state)
{
    g_autoptr(GBytes) bytes = g_bytes_new(MAIL, strlen(MAIL));
    assert_true(feedback_propose(STORE, FEEDBACK_HAM, bytes, nullptr));
    g_auto(GStrv) before = feedback_list_unreviewed(STORE, FEEDBACK_HAM, nullptr);
    assert_string_equal(before[0], STORE "/unreviewed-ham/" MAIL_NAME);
    assert_read_fails(STORE ": contains no messages");

    assert_int_equal(add_message(FEEDBACK_PHISH, MAIL, nullptr), FEEDBACK_ADDED);
    assert_true(feedback_propose(STORE, FEEDBACK_HAM, bytes, nullptr));
    g_auto(GStrv) after = feedback_list_unreviewed(STORE, FEEDBACK_HAM, nullptr);
    assert_null(after[0]);
    g_autoptr(GArray) samples = read_store();
    assert_int_equal(samples->len, 1);
    assert_true(g_array_index(samples, MailSample, 0).is_phish);
}

static void add_alternating_label(size_t index, gpointer changes)
{
    ((FeedbackChange *)changes)[index] =
        add_message(index % 2 ? FEEDBACK_PHISH : FEEDBACK_HAM, MAIL, nullptr);
}

static void test_concurrent_adds_store_one_file([[maybe_unused]] void **state)
{
    FeedbackChange changes[WRITER_COUNT];
    parallel_for(WRITER_COUNT, add_alternating_label, changes);
    guint added = 0;
    for (size_t i = 0; i < WRITER_COUNT; i++) {
        assert_int_not_equal(changes[i], FEEDBACK_FAILED);
        added += changes[i] == FEEDBACK_ADDED;
    }
    g_autoptr(GArray) samples = read_store();
    assert_int_equal(added, 1);
    assert_int_equal(samples->len, 1);
}

static void test_store_ignores_stale_temporary_files([[maybe_unused]] void **state)
{
    write_text(STORE "/ham/.unfinished", "From: half a mess");
    write_text(STORE "/phish/.unfinished", "From: half a mess");
    assert_int_equal(add_message(FEEDBACK_HAM, MAIL, nullptr), FEEDBACK_ADDED);
    g_autoptr(GArray) samples = read_store();
    assert_int_equal(samples->len, 1);
}

static void test_store_rejects_unsupported_format_version([[maybe_unused]] void **state)
{
    (void)add_message(FEEDBACK_HAM, MAIL, nullptr);
    write_text(STORE "/format", "phishweir-feedback 2\n");
    g_autoptr(GError) error = nullptr;
    assert_int_equal(add_message(FEEDBACK_PHISH, MAIL, &error), FEEDBACK_FAILED);
    assert_contains(error->message, STORE "/format");
    assert_read_fails(STORE "/format");
}

static void test_add_rejects_symlinked_label_directory([[maybe_unused]] void **state)
{
    write_text("elsewhere/file", "");
    write_text(STORE "/phish/.keep", "");
    assert_int_equal(symlink("../../elsewhere", STORE "/ham"), 0);
    g_autoptr(GError) error = nullptr;
    assert_int_equal(add_message(FEEDBACK_HAM, MAIL, &error), FEEDBACK_FAILED);
    assert_int_equal(error->code, EX_CANTCREAT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(test_add_stores_unmodified_message_for_trainer),
        IN_SCRATCH(test_add_deduplicates_delivered_copy),
        IN_SCRATCH(test_relabel_moves_and_remove_deletes_message),
        IN_SCRATCH(test_proposal_never_changes_training_data),
        IN_SCRATCH(test_concurrent_adds_store_one_file),
        IN_SCRATCH(test_store_ignores_stale_temporary_files),
        IN_SCRATCH(test_store_rejects_unsupported_format_version),
        IN_SCRATCH(test_add_rejects_symlinked_label_directory),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
