/* Formats a parsed Message as the strings of a Case, and compares them. */
#include "tests/support/message_case.h"

#include "features/mime/file_formats.h"
#include "features/mime/message_parser.h"
#include "tests/support/files.h"

#include <sys/resource.h>

static GHashTable *files;
static struct rlimit original_file_limit;

static void load_file(const char *directory, const char *name)
{
    g_autofree char *path = g_build_filename(directory, name, nullptr);
    g_hash_table_insert(files, g_strdup(name), read_source_file(path));
}

static void load_files(void)
{
    const char *directory = "tests/fixtures/attachments";
    files = g_hash_table_new(g_str_hash, g_str_equal);
    load_file("tests/features/html", "pages.txt");
    g_autofree char *path = get_source_path(directory);
    g_autoptr(GDir) listing = g_dir_open(path, 0, nullptr);
    for (const char *name; (name = g_dir_read_name(listing));)
        load_file(directory, name);
}

int case_set_up_group([[maybe_unused]] void **state)
{
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
    load_files();
    message_init();
    assert_true(file_formats_load_plugins(nullptr));
    assert_int_equal(getrlimit(RLIMIT_NOFILE, &original_file_limit), 0);
    return setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, original_file_limit.rlim_max});
}

int case_tear_down_group([[maybe_unused]] void **state)
{
    return setrlimit(RLIMIT_NOFILE, &original_file_limit);
}

Bytes case_get_file(const char *name)
{
    GBytes *bytes = g_hash_table_lookup(files, name);
    assert_non_null(bytes);
    return (Bytes){g_bytes_get_data(bytes, nullptr), g_bytes_get_size(bytes)};
}

void case_append_file(GString *mail, const char *type, const char *name, Bytes data)
{
    g_autofree char *encoded = g_base64_encode((const guchar *)data.data, data.size);
    g_string_append_printf(mail, "Content-Type: %s; name=\"%s\"\n", type, name);
    g_string_append(mail, "Content-Transfer-Encoding: base64\n\n");
    for (Bytes rest = bytes_from_string(encoded); rest.size; rest = bytes_skip(rest, 76))
        g_string_append_c(bytes_append(mail, bytes_get_prefix(rest, 76)), '\n');
}

Message *case_parse_message(Bytes mail)
{
    Message *message =
        message_read((const guint8 *)mail.data, mail.size, MESSAGE_SCOPE_ALL, nullptr);
    assert_non_null(message);
    return message;
}

char *case_collapse_whitespace(const char *text)
{
    GString *out = g_string_new(nullptr);
    for (; *text; text++)
        if (!g_ascii_isspace(*text) || (text[1] && !g_ascii_isspace(text[1]) && out->len))
            g_string_append_c(out, g_ascii_isspace(*text) ? ' ' : *text);
    return g_string_free(out, false);
}

static void append_word_if(GString *out, bool condition, const char *word, const char *value)
{
    if (condition)
        g_string_append_printf(out, "%s%s%s", out->len ? " " : "", word, value);
}

static void describe_link(GString *out, const Link *link)
{
    static const char *const sources[] = {"",         "text", "form", "refresh",
                                          "calendar", "pdf",  "qr",   "ocr"};
    g_string_append(out, link->url->text);
    if (*link->visible_text)
        g_string_append_printf(out, " [%s]", link->visible_text);
    append_word_if(out, link->source != LINK_ANCHOR, sources[link->source], "");
    append_word_if(out, link->wrapper_url != nullptr,
                   "via=", link->wrapper_url ? link->wrapper_url->host : "");
    append_word_if(out, link->displayed_url != nullptr,
                   "claims=", link->displayed_url ? link->displayed_url->registrable_domain : "");
    append_word_if(out, link->is_attached, "attached", "");
    append_word_if(out, link->is_hidden, "hidden", "");
    append_word_if(out, link->is_indicator, "indicator", "");
    append_word_if(out, link->is_image_link, "image", "");
    append_word_if(out, link->is_obfuscated, "disguised", "");
}

static void describe_file(GString *out, const Attachment *file)
{
    static const char *const flags[] = {"html",      "pdf",      "image",      "archive",
                                        "message",   "calendar", "executable", "disguised",
                                        "encrypted", "member",   "script",     "password"};
    g_string_append(out, *file->name ? file->name : "-");
    for (size_t i = 0; i < G_N_ELEMENTS(flags); i++)
        append_word_if(out, file->flags >> i & 1, flags[i], "");
}

static char *describe_list(const Message *message, bool is_link_list)
{
    const GPtrArray *list = is_link_list ? message->links : message->attachments;
    GString *out = g_string_new(nullptr);
    for (guint i = 0; i < list->len; i++) {
        g_string_append(out, i ? ", " : "");
        if (is_link_list)
            describe_link(out, list->pdata[i]);
        else
            describe_file(out, list->pdata[i]);
    }
    return g_string_free(out, false);
}

static char *describe_counters(const Message *message)
{
    const struct {
        const char *name;
        guint count;
    } counters[] = {
        {"invisible=", message->body_normalisation.invisible_count +
                           message->header_normalisation.invisible_count},
        {"lookalikes=", message->body_normalisation.homoglyph_word_count +
                            message->header_normalisation.homoglyph_word_count},
        {"images=", message->image_count},
        {"forms=", message->form_count},
        {"passwords=", message->password_field_count},
        {"scripts=", message->script_count},
        {"ambiguous=", message->is_ambiguous},
    };
    GString *out = g_string_new(nullptr);
    for (size_t i = 0; i < G_N_ELEMENTS(counters); i++) {
        g_autofree char *count = g_strdup_printf("%u", counters[i].count);
        append_word_if(out, counters[i].count > 0, counters[i].name, count);
    }
    for (guint i = 0; i < message->reply_to->len; i++)
        append_word_if(out, true, "reply=", g_array_index(message->reply_to, Mailbox, i).address);
    for (guint i = 0; i < message->mailto_addresses->len; i++)
        append_word_if(out, true, "mailto=", message->mailto_addresses->pdata[i]);
    append_word_if(out, *message->list_host, "list=", message->list_host);
    return g_string_free(out, false);
}

/* Returns the formatted fields of `message`, in the order of the fields of Case. */
static GStrv describe_fields(const Message *message)
{
    const Mailbox *from = &message->from;
    char *fields[] = {
        case_collapse_whitespace(message->text->str),
        case_collapse_whitespace(message->hidden_text->str),
        g_strdup(message->subject),
        g_strdup_printf("%s <%s> %s%s", from->name, from->address, from->registrable_domain,
                        from->is_irregular ? " irregular" : ""),
        describe_list(message, true),
        describe_list(message, false),
        describe_counters(message),
        nullptr,
    };
    return g_memdup2(fields, sizeof fields);
}

char *case_describe_message(const Message *message)
{
    g_auto(GStrv) fields = describe_fields(message);
    return g_strjoinv("\n", fields);
}

static const char *default_to_empty(const char *text)
{
    return text ? text : "";
}

guint case_count_differences(const Case *row, Bytes mail)
{
    g_autoptr(Message) message = case_parse_message(mail);
    g_auto(GStrv) actual = describe_fields(message);
    const char *expected[] = {row->text,
                              default_to_empty(row->hidden),
                              row->subject,
                              row->from,
                              default_to_empty(row->links),
                              default_to_empty(row->files),
                              default_to_empty(row->counters)};
    guint count = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(expected); i++) {
        if (expected[i] && strcmp(expected[i], actual[i]) != 0) {
            print_error("%s:\n  expected %.400s\n  actual   %.400s\n", row->name, expected[i],
                        actual[i]);
            count++;
        }
    }
    if (row->limit ? !strstr(default_to_empty(message->exceeded_limit), row->limit)
                   : message->exceeded_limit != nullptr) {
        print_error("%s: the limit is \"%s\"\n", row->name,
                    default_to_empty(message->exceeded_limit));
        count++;
    }
    return count;
}

void case_check_table(const Case *rows, size_t count)
{
    guint difference_count = 0;
    for (size_t i = 0; i < count; i++)
        difference_count += case_count_differences(&rows[i], bytes_from_string(rows[i].mail));
    assert_int_equal(difference_count, 0);
}
