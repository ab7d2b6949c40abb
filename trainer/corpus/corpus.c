/* Reads labelled mail and URLs from directories, mailboxes and CSV files. */
#include "trainer/corpus/corpus.h"

#include "base/error.h"
#include "base/mail/feedback.h"
#include "base/mail/mail_walk.h"
#include "features/containers/containers.h"
#include "trainer/corpus/label.h"

#include <errno.h>
#include <unistd.h>

static const char *const body_columns[] = {
    "body",          "text",  "message", "email_text", "email_body",
    "text_combined", "email", "content", "mail",       nullptr,
};
static const char *const subject_columns[] = {"subject", "email_subject", nullptr};
static const char *const sender_columns[] = {"sender", "from", "sender_email", "from_address",
                                             nullptr};
const char *const corpus_url_columns[] = {"url", "urls",    "link", "domain",
                                          "uri", "website", nullptr};
static const char *const source_columns[] = {"source", nullptr};

static const char *const phish_label_synonyms[] = {"fraud",     "fraudulent", "scam",
                                                   "malicious", "bad",        nullptr};

void mail_sample_clear(MailSample *sample)
{
    g_bytes_unref(sample->bytes);
    g_free(sample->location);
}

static void clear_url_sample(gpointer element)
{
    g_free(((UrlSample *)element)->url);
}

GArray *corpus_new_mail_array(void)
{
    GArray *samples = g_array_new(false, false, sizeof(MailSample));
    g_array_set_clear_func(samples, (GDestroyNotify)mail_sample_clear);
    return samples;
}

GArray *corpus_new_url_array(void)
{
    GArray *samples = g_array_new(false, false, sizeof(UrlSample));
    g_array_set_clear_func(samples, clear_url_sample);
    return samples;
}

/* Interns `name` as valid UTF-8, because source names are printed and stored as JSON. */
static const char *intern_source(const char *name)
{
    g_autofree char *valid = g_utf8_make_valid(name, -1);
    return g_intern_string(valid);
}

static const char *source_from_path(const char *path)
{
    g_autofree char *name = g_path_get_basename(path);
    return intern_source(name);
}

static const char *source_from_row(const Csv *csv, int column, const char *file_source)
{
    const char *cell = csv_get_cell(csv, column);
    return *cell ? intern_source(cell) : file_source;
}

/* Readers for mail in files and directories. */

typedef struct {
    const MailSink *sink;
    bool is_phish;
    size_t message_count;
    GError **error;
} Collector;

static bool on_message_found(const FoundMail *mail, gpointer data)
{
    Collector *collector = data;
    if (g_bytes_get_size(mail->bytes) == 0)
        return true;

    MailSample sample = {
        .bytes = g_bytes_ref(mail->bytes),
        .is_phish = collector->is_phish,
        .source =
            source_from_path(mail->directory && mail->line == 0 ? mail->directory : mail->path),
        .location = mail_walk_format_location(mail),
    };
    collector->sink->consume_sample(sample, collector->sink->data);
    collector->message_count++;
    return true;
}

static bool on_walk_error(const GError *error, gpointer data)
{
    g_propagate_error(((Collector *)data)->error, g_error_copy(error));
    return false;
}

[[nodiscard]] static bool collect_messages(Collector *collector, const char *path)
{
    return mail_walk_visit_path(
        path, &(MailVisitor){on_message_found, on_walk_error, collector, containers_convert_msg});
}

[[nodiscard]] static bool check_not_empty(const Collector *collector, const char *path)
{
    return collector->message_count > 0 ||
           error_set(collector->error, EX_DATAERR, "%s: contains no messages", path);
}

bool corpus_walk_mail(const MailSink *sink, const char *path, bool is_phish, GError **error)
{
    if (g_regex_match_simple("\\.[ct]sv(\\.gz)?$", path, G_REGEX_CASELESS | G_REGEX_RAW, 0))
        return error_set(error, EX_USAGE, "%s: a CSV file contains labels; pass it with --data",
                         path);
    Collector collector = {.sink = sink, .is_phish = is_phish, .error = error};
    return collect_messages(&collector, path) && check_not_empty(&collector, path);
}

/*
 * Reads `path`/phish and `path`/ham. Either may be empty or absent, as in a feedback store that
 * contains only false positives.
 */
[[nodiscard]] static bool walk_labelled_directory(const MailSink *sink, const char *path,
                                                  GError **error)
{
    g_autofree char *phish_directory = g_build_filename(path, "phish", nullptr);
    g_autofree char *ham_directory = g_build_filename(path, "ham", nullptr);
    if (access(path, X_OK) != 0)
        return error_set(error, EX_NOINPUT, "%s: %s", path, g_strerror(errno));
    bool has_phish = g_file_test(phish_directory, G_FILE_TEST_EXISTS);
    bool has_ham = g_file_test(ham_directory, G_FILE_TEST_EXISTS);
    if (!has_phish && !has_ham)
        return error_set(error, EX_DATAERR,
                         "%s: a labelled directory must contain phish/ or ham/; "
                         "pass other directories with --phish or --ham",
                         path);

    Collector collector = {.sink = sink, .is_phish = true, .error = error};
    if (!feedback_check_format(path, error) ||
        (has_phish && !collect_messages(&collector, phish_directory)))
        return false;
    collector.is_phish = false;
    return (!has_ham || collect_messages(&collector, ham_directory)) &&
           check_not_empty(&collector, path);
}

/* Readers for mail in CSV rows. */

typedef struct {
    int label;
    int body;
    int subject;
    int sender;
    int source;
} MailColumns;

static void append_header(GString *message, const char *name, const char *value)
{
    if (*value == '\0')
        return;
    g_string_append_printf(message, "%s: ", name);
    for (; *value; value++)
        g_string_append_c(message, g_ascii_iscntrl(*value) ? ' ' : *value);
    g_string_append_c(message, '\n');
}

static bool is_html_page(const char *text)
{
    return g_ascii_strncasecmp(text, "<html", strlen("<html")) == 0 ||
           g_ascii_strncasecmp(text, "<!doctype html", strlen("<!doctype html")) == 0;
}

/*
 * Builds a single-part message with generated headers, so that no cell can inject a header or a
 * MIME part.
 */
[[nodiscard]] static GBytes *message_from_row(const Csv *csv, const MailColumns *columns,
                                              GError **error)
{
    const char *body = csv_get_cell(csv, columns->body);
    g_autoptr(GString) message = g_string_new("MIME-Version: 1.0\n");
    append_header(message, "From", csv_get_cell(csv, columns->sender));
    append_header(message, "Subject", csv_get_cell(csv, columns->subject));
    append_header(message, "Content-Type",
                  is_html_page(body) ? "text/html; charset=utf-8" : "text/plain; charset=utf-8");
    g_string_append_printf(message, "Content-Transfer-Encoding: 8bit\n\n%s\n", body);

    if (!g_utf8_validate_len(message->str, message->len, nullptr)) {
        csv_set_error(csv, error, "the row is not UTF-8; save the file as CSV in UTF-8");
        return nullptr;
    }
    return g_string_free_to_bytes(g_steal_pointer(&message));
}

/* Appends the row to `samples`, and appends to `spam_flags` whether its label is "spam". */
[[nodiscard]] static bool read_mail_row(const Csv *csv, const MailColumns *columns,
                                        const char *file_source, GArray *samples,
                                        GByteArray *spam_flags, GError **error)
{
    const char *label = label_read_cell(csv, columns->label, error);
    if (!label)
        return false;
    bool is_ham = g_str_equal(label, LABEL_BENIGN);
    bool is_spam = g_str_equal(label, "spam");
    if (!is_ham && !is_spam && !g_str_equal(label, LABEL_PHISHING) &&
        !g_strv_contains(phish_label_synonyms, label))
        return csv_set_error(csv, error, "invalid mail label `%s`; expected ham, 0, phish or 1",
                             csv_get_cell(csv, columns->label));

    GBytes *bytes = message_from_row(csv, columns, error);
    if (!bytes)
        return false;
    MailSample sample = {
        .bytes = bytes,
        .is_phish = !is_ham,
        .source = source_from_row(csv, columns->source, file_source),
        .location = csv_format_location(csv),
    };
    g_array_append_val(samples, sample);
    g_byte_array_append(spam_flags, &(guint8){is_spam}, 1);
    return true;
}

/*
 * Removes the spam rows if `samples` also contains phishing rows. Otherwise spam is the file's
 * positive class.
 */
static void filter_spam_rows(GArray *samples, const GByteArray *spam_flags)
{
    bool has_phish = false;
    for (guint i = 0; i < samples->len; i++)
        has_phish |= g_array_index(samples, MailSample, i).is_phish && !spam_flags->data[i];
    if (!has_phish)
        return;
    gsize count = 0;
    g_autofree MailSample *rows = g_array_steal(samples, &count);
    for (gsize i = 0; i < count; i++) {
        if (spam_flags->data[i])
            mail_sample_clear(&rows[i]);
        else
            g_array_append_val(samples, rows[i]);
    }
}

/* Propagates `cause` if it is set, taking ownership of it. Otherwise fails if `row_count` is 0. */
[[nodiscard]] static bool finish_table(const char *path, guint row_count, GError *cause,
                                       GError **error)
{
    if (!cause)
        return row_count > 0 || error_set(error, EX_DATAERR, "%s: has a header but no rows", path);
    g_propagate_error(error, cause);
    return false;
}

[[nodiscard]] static bool read_mail_table(GArray *samples, const char *path, GError **error)
{
    g_autoptr(Csv) csv = csv_open(path, label_columns, error);
    if (!csv)
        return false;
    MailColumns columns = {
        .label = csv_find_column(csv, label_columns),
        .body = csv_require_column(csv, body_columns, error),
        .subject = csv_find_column(csv, subject_columns),
        .sender = csv_find_column(csv, sender_columns),
        .source = csv_find_column(csv, source_columns),
    };
    if (columns.body < 0)
        return false;

    const char *file_source = source_from_path(path);
    g_autoptr(GByteArray) spam_flags = g_byte_array_new();
    GError *cause = nullptr;
    bool has_text = false;
    while (csv_read_row(csv, &cause) &&
           read_mail_row(csv, &columns, file_source, samples, spam_flags, &cause))
        has_text |= *csv_get_cell(csv, columns.body) || *csv_get_cell(csv, columns.subject);
    if (!cause && !has_text && samples->len > 0)
        return error_set(error, EX_DATAERR, "%s: the column `%s` is empty in every row", path,
                         csv_get_column_name(csv, columns.body));

    filter_spam_rows(samples, spam_flags);
    return finish_table(path, samples->len, cause, error);
}

bool corpus_walk_labelled_mail(const MailSink *sink, const char *path, GError **error)
{
    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        return walk_labelled_directory(sink, path, error);

    g_autoptr(GArray) table = corpus_new_mail_array();
    if (!read_mail_table(table, path, error))
        return false;
    gsize count = 0;
    g_autofree MailSample *rows = g_array_steal(table, &count);
    for (gsize i = 0; i < count; i++)
        sink->consume_sample(rows[i], sink->data);
    return true;
}

static void append_sample(MailSample sample, gpointer samples)
{
    g_array_append_val(samples, sample);
}

bool corpus_read_mail(GArray *samples, const char *path, bool is_phish, GError **error)
{
    return corpus_walk_mail(&(MailSink){append_sample, samples}, path, is_phish, error);
}

bool corpus_read_labelled_mail(GArray *samples, const char *path, GError **error)
{
    return corpus_walk_labelled_mail(&(MailSink){append_sample, samples}, path, error);
}

static guint32 parse_julian_day(const char *cell)
{
    if (strlen(cell) < strlen("YYYY-MM-DD") || strspn(cell, "0123456789") != strlen("YYYY"))
        return 0;
    GDateYear year = g_ascii_strtoull(cell, nullptr, 10);
    GDateMonth month = g_ascii_strtoull(cell + strlen("YYYY-"), nullptr, 10);
    GDateDay day = g_ascii_strtoull(cell + strlen("YYYY-MM-"), nullptr, 10);
    if (!g_date_valid_dmy(day, month, year))
        return 0;
    GDate date;
    g_date_clear(&date, 1);
    g_date_set_dmy(&date, day, month, year);
    return g_date_get_julian(&date);
}

bool corpus_read_urls(GArray *samples, const char *path, GError **error)
{
    g_autoptr(Csv) csv = csv_open(path, label_columns, error);
    if (!csv)
        return false;
    int url_column = csv_require_column(csv, corpus_url_columns, error);
    if (url_column < 0)
        return false;
    int label_column = csv_find_column(csv, label_columns);
    int source_column = csv_find_column(csv, source_columns);
    int date_column = csv_find_column(csv, (const char *[]){"date", nullptr});

    const char *file_source = source_from_path(path);
    guint initial_count = samples->len;
    GError *cause = nullptr;
    while (csv_read_row(csv, &cause)) {
        const char *url = csv_get_cell(csv, url_column);
        if (*url == '\0' || strchr(url, '\n')) {
            csv_set_error(csv, &cause, *url ? "the URL contains a newline" : "the row has no URL");
            break;
        }
        const char *label = label_read_cell(csv, label_column, &cause);
        if (!label)
            break;
        UrlSample sample = {g_strdup(url), label, source_from_row(csv, source_column, file_source),
                            parse_julian_day(csv_get_cell(csv, date_column))};
        g_array_append_val(samples, sample);
    }
    return finish_table(path, samples->len - initial_count, cause, error);
}
