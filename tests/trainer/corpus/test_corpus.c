/* Tests reading mail from files, mailboxes and directories. */
#include "base/error.h"
#include "tests/support/files.h"
#include "trainer/corpus/corpus.h"

#include <sys/stat.h>
#include <unistd.h>

#define SEPARATOR "From a@example.com Mon Jan  4 12:00:00 2027\n"
#define TWO_MESSAGES SEPARATOR "Subject: 1\n\none\n\n" SEPARATOR "Subject: 2\n\ntwo\n\n"

/* Returns each message under `path` as "[SOURCE LOCATION]BYTES", or the error message. */
static char *read_mail(const char *path)
{
    g_autoptr(GArray) samples = corpus_new_mail_array();
    g_autoptr(GError) error = nullptr;
    if (!corpus_read_mail(samples, path, true, &error))
        return g_strdup(error->message);
    GString *out = g_string_new(nullptr);
    for (guint i = 0; i < samples->len; i++) {
        const MailSample *sample = &g_array_index(samples, MailSample, i);
        g_string_append_printf(out, "[%s %s]", sample->source, sample->location);
        g_string_append_len(out, g_bytes_get_data(sample->bytes, nullptr),
                            (gssize)g_bytes_get_size(sample->bytes));
    }
    return g_string_free(out, false);
}

static void assert_read_result(const char *path, const char *expected)
{
    g_autofree char *actual = read_mail(path);
    assert_string_equal(actual, expected);
}

static void test_mbox_is_split_at_separators([[maybe_unused]] void **state)
{
    const char *const cases[][2] = {
        {TWO_MESSAGES, "[m m:1]Subject: 1\n\none\n[m m:6]Subject: 2\n\ntwo\n"},
        {"\xef\xbb\xbf\n" SEPARATOR "Subject: 1\n\nno line end", "[m m]Subject: 1\n\nno line end"},
        {SEPARATOR "A: 1\n\n>From me\n>>From you\n> From\n",
         "[m m]A: 1\n\nFrom me\n>From you\n> From\n"},
        {"From - Mon Jan 04 12:00:00 2027\r\nA: 1\r\n\r\nx\r\n\r\n"
         "From - Mon Jan 04 12:00:01 2027\r\nA: 2\r\n\r\ny\r\n",
         "[m m:1]A: 1\r\n\r\nx\r\n[m m:6]A: 2\r\n\r\ny\r\n"},
        {SEPARATOR "A: 1\n\n" SEPARATOR "a junk line\nA: 2\n",
         "[m m:1]A: 1\n[m m:4]a junk line\nA: 2\n"},
        {"From : a@example.com\n\n" TWO_MESSAGES, "[m m]From : a@example.com\n\n" TWO_MESSAGES},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        write_text("m", cases[i][0]);
        assert_read_result("m", cases[i][1]);
        write_gzipped_text("m", cases[i][0]);
        assert_read_result("m", cases[i][1]);
    }
}

/*
 * The CLAIR file has the sender `r` in its separators, unescaped "From " lines and invalid UTF-8.
 */
static void test_corpus_reads_clair_format([[maybe_unused]] void **state)
{
    write_text("fraud.txt", "From r  Wed Oct 30 21:41:56 2002\nStatus: O\n\n"
                            "From the desk of the director\nTel: 555 0100\n\n"
                            "From 9:00 on 3 May 2002\nI wait. \xa3\n"
                            "From r  Thu Oct 31 08:11:39 2002\nStatus: RO\n\nSecond\n");
    assert_read_result("fraud.txt", "[fraud.txt fraud.txt:1]Status: O\n\n"
                                    "From the desk of the director\nTel: 555 0100\n\n"
                                    "From 9:00 on 3 May 2002\nI wait. \xa3\n"
                                    "[fraud.txt fraud.txt:9]Status: RO\n\nSecond\n");
}

static void test_mbox_round_trips_random_bodies([[maybe_unused]] void **state)
{
    const char *const lines[] = {"\n", "text\n", "B: 2\n", SEPARATOR, (">" SEPARATOR), ">\n"};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(GString) mbox = g_string_new(nullptr);
    g_autoptr(GString) expected = g_string_new(nullptr);
    /* The mbox is large enough to cross read buffer boundaries. */
    for (guint line = 1; mbox->len < 300000; line += 4) {
        g_string_append(mbox, SEPARATOR "A: 1\n\n");
        g_string_append_printf(expected, "[m m:%u]A: 1\n\n", line);
        for (int remaining_count = g_rand_int_range(random, 0, 12); remaining_count > 0;
             remaining_count--, line++) {
            const char *text = lines[g_rand_int_range(random, 0, G_N_ELEMENTS(lines))];
            g_string_append_printf(mbox, "%s%s", strstr(text, "From ") ? ">" : "", text);
            g_string_append(expected, text);
        }
        g_string_append_c(mbox, '\n');
    }
    write_text("m", mbox->str);
    assert_read_result("m", expected->str);
}

static void test_maildir_skips_temporary_and_metadata_files([[maybe_unused]] void **state)
{
    write_text("box/cur/1:2,S", TWO_MESSAGES);
    write_text("box/new/2", "A: 2\n");
    write_text("box/tmp/3", "A: half\n");
    write_text("box/dovecot-uidlist", "3 V1\n");
    write_text("box/.Junk/cur/4", "A: 4\n");
    write_text("box/.Junk/new/.hidden", "A: 5\n");
    assert_read_result("box",
                       "[.Junk box/.Junk/cur/4]A: 4\n"
                       "[box box/cur/1:2,S]Subject: 1\n\none\n\n" SEPARATOR "Subject: 2\n\ntwo\n\n"
                       "[box box/new/2]A: 2\n");
}

static void test_walk_is_sorted_and_skips_cycles_and_fifos([[maybe_unused]] void **state)
{
    write_text("t/b/2.eml", "A: 2\n");
    write_text("t/a/1.eml", "A: 1\n");
    write_text("t/a/empty.eml", "");
    write_text("t/.DS_Store", "junk");
    write_gzipped_text("t/c.mbox.gz", SEPARATOR "A: 3\n\n" SEPARATOR "A: 4\n");
    assert_int_equal(symlink("..", "t/a/loop"), 0);
    assert_int_equal(mkfifo("t/pipe", 0600), 0);
    assert_read_result("t", "[a t/a/1.eml]A: 1\n[b t/b/2.eml]A: 2\n"
                            "[c.mbox.gz t/c.mbox.gz:1]A: 3\n[c.mbox.gz t/c.mbox.gz:4]A: 4\n");
}

static void test_errors_include_path_and_cause([[maybe_unused]] void **state)
{
    assert_read_result("absent", "absent: No such file or directory");
    write_text("empty/.keep", "");
    assert_read_result("empty", "empty: contains no messages");
    assert_read_result("Mail.CSV", "Mail.CSV: a CSV file contains labels; pass it with --data");

    write_gzipped_text("cut.gz", TWO_MESSAGES);
    assert_int_equal(truncate("cut.gz", 40), 0);
    g_autofree char *actual = read_mail("cut.gz");
    assert_contains(actual, "cut.gz: the gzip data is truncated");
}

#define BYTES(literal) (literal), sizeof(literal) - 1

static void test_corpus_rejects_non_mail_files([[maybe_unused]] void **state)
{
    static const struct {
        const char *bytes;
        size_t size;
        const char *expected;
    } cases[] = {
        {BYTES("PK\3\4\nFrom: a@example.com\n\nx"), "m: this is a ZIP archive"},
        {BYTES("\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"), "m: this is an OLE document"},
        {BYTES("!BDN\1\2"), "m: this is an Outlook PST"},
        {BYTES("\n%PDF-1.4\n1 0 obj\n"), "m: this is a PDF document"},
        {BYTES("{\\rtf1:\nFrom: a@example.com\n"), "m: this is an RTF document"},
        {BYTES("MZ\x90\0\3\0\0\0"), "m: this is a Windows executable"},
        {BYTES("x:\1\2\x93\3\4\xfa"), "m: this is binary data"},
        {BYTES("F\0r\0o\0m\0:\0"), "m: this is UTF-16 text"},
        {BYTES("From: a@example.com\rSubject: 1\r\rx\r"), "m: its lines end in CR only"},
        {BYTES("Subject: \1\2\3\4\0\0\0\0\n\n\0\0\0\0"), "[m m]Subject: "},
        {BYTES("Subject: a\rb\n\nx\n"), "[m m]Subject: "},
        {BYTES("A: 1\r\r\nB: 2\r\r\n"), "[m m]A: 1"},
        {BYTES("MZ and GIF8 are caf\xe9 names\0\n"), "[m m]MZ and"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        assert_true(g_file_set_contents("m", cases[i].bytes, (gssize)cases[i].size, nullptr));
        g_autofree char *actual = read_mail("m");
        assert_contains(actual, cases[i].expected);
    }
}

static void test_labelled_directory_requires_phish_or_ham([[maybe_unused]] void **state)
{
    write_text("set/phish/trap/1.eml", "A: 1\n");
    write_text("set/ham/shop/2.eml", "A: 2\n");
    write_text("set/spam/bulk/3.eml", "A: 3\n");
    g_autoptr(GArray) samples = corpus_new_mail_array();
    assert_true(corpus_read_labelled_mail(samples, "set", nullptr));
    assert_int_equal(samples->len, 2);
    assert_true(g_array_index(samples, MailSample, 0).is_phish);
    assert_false(g_array_index(samples, MailSample, 1).is_phish);
    assert_string_equal(g_array_index(samples, MailSample, 1).source, "shop");

    g_autoptr(GError) error = nullptr;
    assert_false(corpus_read_labelled_mail(samples, "set/spam", &error));
    assert_contains(error->message, "set/spam: a labelled directory must contain phish/ or ham/");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(test_mbox_is_split_at_separators),
        IN_SCRATCH(test_corpus_reads_clair_format),
        IN_SCRATCH(test_mbox_round_trips_random_bodies),
        IN_SCRATCH(test_maildir_skips_temporary_and_metadata_files),
        IN_SCRATCH(test_walk_is_sorted_and_skips_cycles_and_fifos),
        IN_SCRATCH(test_errors_include_path_and_cause),
        IN_SCRATCH(test_corpus_rejects_non_mail_files),
        IN_SCRATCH(test_labelled_directory_requires_phish_or_ham),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
