/* Tests reading mail and URLs from CSV files. */
#include "base/error.h"
#include "tests/support/files.h"
#include "trainer/corpus/corpus.h"
#include "trainer/corpus/csv.h"

#define FILE_NAME "t.csv"

/* Parses `content` as CSV. Returns each row as "LABEL=BODY", or the error message. */
static char *read_mail(const char *content)
{
    write_text(FILE_NAME, content);
    g_autoptr(GArray) samples = corpus_new_mail_array();
    g_autoptr(GError) error = nullptr;
    if (!corpus_read_labelled_mail(samples, FILE_NAME, &error))
        return g_strdup(error->message);
    GString *out = g_string_new(nullptr);
    for (guint i = 0; i < samples->len; i++) {
        const MailSample *sample = &g_array_index(samples, MailSample, i);
        const char *message = g_bytes_get_data(sample->bytes, nullptr);
        g_string_append_printf(out, "%d=%s", sample->is_phish, strstr(message, "\n\n") + 2);
    }
    return g_string_free(out, false);
}

static char *read_urls(const char *content)
{
    write_gzipped_text(FILE_NAME, content);
    g_autoptr(GArray) samples = corpus_new_url_array();
    g_autoptr(GError) error = nullptr;
    if (!corpus_read_urls(samples, FILE_NAME, &error))
        return g_strdup(error->message);
    GString *out = g_string_new(nullptr);
    for (guint i = 0; i < samples->len; i++) {
        const UrlSample *sample = &g_array_index(samples, UrlSample, i);
        g_string_append_printf(out, "%s=%s@%s ", sample->label, sample->url, sample->source);
    }
    return g_string_free(out, false);
}

static void test_csv_dialects_yield_identical_messages([[maybe_unused]] void **state)
{
    const char *const layouts[] = {
        "Text,Class\n\"Pay, now\",1\nCafé,0\n",
        "subject,body,label\nHi,\"Pay, now\",phish\n,Café,ham",
        ",Email Text,Email Type\n0,\"Pay, now\",Phishing Email\n1,Café,Safe Email\n",
        "\xef\xbb\xbfLABEL;TEXT\r\nFraud;Pay, now\r\nNormal;Café\r\n",
        "text\tis_phishing\rPay, now\tTRUE\rCafé\tFALSE\r",
        "text|label\r\r\nPay, now|1.0\r\r\nCafé|0.0\r\r\n",
        "Mail of May, by class\n\ntext,label,,\n\n \"Pay, now\" , 1 ,,\n,,,\nCafé,0,,\n\n",
        "text,label\n\"Pay, now\",1\ntext,label\nCafé,0\n",
        "text,label\n\"Pay, now\",spam\nCafé,not_spam\n",
        "text,label\n\"Pay, now\",phishing\nBuy pills,spam\nCafé,legitimate\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(layouts); i++) {
        g_autofree char *actual = read_mail(layouts[i]);
        assert_string_equal(actual, "1=Pay, now\n0=Café\n");
    }
}

static void test_malformed_csv_reports_path_line_and_cause([[maybe_unused]] void **state)
{
    const char *const cases[][2] = {
        {"", "t.csv: the file is empty"},
        {"text,label\n", "t.csv: has a header but no rows"},
        {"hello,1\nbye,0\n", "t.csv:1: no header row"},
        {"Title\nwords,label\nx,1\n", "t.csv:2: the header has no column named body"},
        {"text,label\n,1\n,0\n", "t.csv: the column `text` is empty in every row"},
        {"text,label\n\"two\nlines\",1\nshort\n", "t.csv:4: the row has 1 of the header's 2 cells"},
        {"text,label\nPay, now,1\n", "t.csv:2: the row has 3 cells and the header 2"},
        {"text,label\nx,1\n\"open,0\ny,1\n",
         "t.csv:3: the quote that opens cell 1 is never closed"},
        {"text,label\n\"a \"b\" c\",1\n", "t.csv:2: cell 1 continues after its closing quote"},
        {"text,label\nx,NaN\n", "t.csv:2: the row has no label"},
        {"text,label\nx,-1\n", "t.csv:2: invalid label `-1`"},
        {"text,label\nx,maybe\n", "t.csv:2: invalid mail label `maybe`"},
        {"text,label\nCaf\xe9,0\n", "t.csv:2: the row is not UTF-8"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *actual = read_mail(cases[i][0]);
        assert_contains(actual, cases[i][1]);
    }
}

static void test_cell_cannot_inject_header([[maybe_unused]] void **state)
{
    write_text(FILE_NAME, "sender,subject,body,label,source\n"
                          "a@example.com,\"Hi\nReply-To: b@example.net\",<html>x,1,trap\n");
    g_autoptr(GArray) samples = corpus_new_mail_array();
    assert_true(corpus_read_labelled_mail(samples, FILE_NAME, nullptr));
    const MailSample *sample = &g_array_index(samples, MailSample, 0);
    const char *message = g_bytes_get_data(sample->bytes, nullptr);
    assert_contains(message, "\nFrom: a@example.com\nSubject: Hi Reply-To: b@example.net\n"
                             "Content-Type: text/html");
    assert_string_equal(sample->source, "trap");
    assert_string_equal(sample->location, "t.csv:2");
}

static void test_url_rows_preserve_labels([[maybe_unused]] void **state)
{
    const char *const cases[][2] = {
        {"url,type\na.example,Benign\nb.example,Malware\n",
         "benign=a.example@t.csv malware=b.example@t.csv "},
        {"label;URL;source\n0;a.example/?a,b;top\n1;b.example;\n",
         "benign=a.example/?a,b@top phishing=b.example@t.csv "},
        {"url,label\n,1\n", "t.csv:2: the row has no URL"},
        {"url,label\n\"a\nb\",1\n", "t.csv:2: the URL contains a newline"},
        {"url,label\na.example,benign.\n", "t.csv:2: invalid label `benign.`"},
        {"text,label\na,1\n", "t.csv:1: the header has no column named url"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *actual = read_urls(cases[i][0]);
        assert_contains(actual, cases[i][1]);
    }
}

static char *generate_random_text(GRand *random, const char *alphabet)
{
    int length = g_rand_int_range(random, 0, 24);
    char *text = g_malloc0(length + 1);
    for (int i = 0; i < length; i++)
        text[i] = alphabet[g_rand_int_range(random, 0, (gint32)strlen(alphabet))];
    return text;
}

static void test_quoted_cells_round_trip([[maybe_unused]] void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(GPtrArray) cells = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GString) table = g_string_new("text;label\r\n");
    while (cells->len < 500) {
        char *cell = g_strstrip(generate_random_text(random, "ab \"\n,;|\t"));
        g_ptr_array_add(cells, cell);
        g_autoptr(GString) quoted = g_string_new(cell);
        g_string_replace(quoted, "\"", "\"\"", 0);
        g_string_append_printf(table, "\"%s\";1\r\n", quoted->str);
    }
    write_text(FILE_NAME, table->str);
    g_autoptr(Csv) csv = csv_open(FILE_NAME, (const char *[]){"label", nullptr}, nullptr);
    for (guint i = 0; i < cells->len; i++) {
        assert_true(csv_read_row(csv, nullptr));
        assert_string_equal(csv_get_cell(csv, 0), cells->pdata[i]);
    }
    assert_false(csv_read_row(csv, nullptr));
}

static void test_random_rows_parse_or_report_path([[maybe_unused]] void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (int round = 0; round < 300; round++) {
        g_autofree char *rows = generate_random_text(random, "a01,,\"\r\n\n \xff");
        g_autofree char *table = g_strconcat("text,label\n", rows, nullptr);
        g_autofree char *actual = read_mail(table);
        if (!g_str_has_prefix(actual, FILE_NAME ":"))
            assert_int_equal(actual[1], '=');
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(test_csv_dialects_yield_identical_messages),
        IN_SCRATCH(test_malformed_csv_reports_path_line_and_cause),
        IN_SCRATCH(test_cell_cannot_inject_header),
        IN_SCRATCH(test_url_rows_preserve_labels),
        IN_SCRATCH(test_quoted_cells_round_trip),
        IN_SCRATCH(test_random_rows_parse_or_report_path),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
