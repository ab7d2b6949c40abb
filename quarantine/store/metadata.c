/* Message metadata that the quarantine and the journal both store. */
#include "quarantine/store/metadata.h"

#include "base/hash.h"

/* Stored URL hashes depend on this constant. The milter receives only a prefix of a long URL. */
constexpr int HASHED_URL_BYTES = 384;

constexpr size_t MAX_MESSAGE_ID_BYTES = 400;

constexpr int FIRST_TEXT_COLUMN = 3;

static const size_t text_fields[] = {
    offsetof(MessageMetadata, verdict),    offsetof(MessageMetadata, host),
    offsetof(MessageMetadata, queue_id),   offsetof(MessageMetadata, client),
    offsetof(MessageMetadata, login),      offsetof(MessageMetadata, sender),
    offsetof(MessageMetadata, author),     offsetof(MessageMetadata, author_name),
    offsetof(MessageMetadata, subject),    offsetof(MessageMetadata, brand),
    offsetof(MessageMetadata, reasons),    offsetof(MessageMetadata, domains),
    offsetof(MessageMetadata, links),      offsetof(MessageMetadata, auth),
    offsetof(MessageMetadata, message_id), offsetof(MessageMetadata, fingerprint),
    offsetof(MessageMetadata, hosts),
};
static_assert(FIRST_TEXT_COLUMN + G_N_ELEMENTS(text_fields) == METADATA_COLUMN_COUNT);

#define TEXT_FIELD(metadata, index) G_STRUCT_MEMBER(const char *, metadata, text_fields[index])

void metadata_to_row(const MessageMetadata *metadata, DbValue *row)
{
    row[0] = db_value_from_integer(metadata->time);
    row[1] = db_value_from_real(metadata->score);
    row[2] = db_value_from_integer(metadata->size);
    for (size_t i = 0; i < G_N_ELEMENTS(text_fields); i++)
        row[FIRST_TEXT_COLUMN + i] = db_value_from_text(TEXT_FIELD(metadata, i));
}

MessageMetadata metadata_from_row(const DbValue *row)
{
    MessageMetadata metadata = {
        .time = row[0].integer, .score = row[1].real, .size = row[2].integer};
    for (size_t i = 0; i < G_N_ELEMENTS(text_fields); i++)
        TEXT_FIELD(&metadata, i) = row[FIRST_TEXT_COLUMN + i].text;
    return metadata;
}

MessageMetadata metadata_copy(const MessageMetadata *metadata, GStringChunk *strings)
{
    MessageMetadata copy = *metadata;
    for (size_t i = 0; i < G_N_ELEMENTS(text_fields); i++) {
        const char *text = TEXT_FIELD(metadata, i);
        TEXT_FIELD(&copy, i) = text && *text ? g_string_chunk_insert(strings, text) : "";
    }
    return copy;
}

void metadata_add_word(GString *list, const char *word)
{
    g_string_append(list->len ? g_string_append_c(list, ' ') : list, word);
}

void metadata_add_link(GString *list, const char *url)
{
    static const char digits[] = "0123456789abcdefghijklmnopqrstuv";
    guint64 hash = hash_bytes(url, strnlen(url, HASHED_URL_BYTES), 0);
    char key[METADATA_LINK_HASH_LENGTH + 1] = "";
    for (size_t i = 0; i < METADATA_LINK_HASH_LENGTH; i++, hash >>= 5)
        key[i] = digits[hash & 31];
    metadata_add_word(list, key);
}

/* Returns the start of the host in `url`, and sets `*end` to the end of the authority. */
static const char *find_host(const char *url, const char **end)
{
    const char *separator = strstr(url, "://");
    bool has_scheme = separator && separator == url + strcspn(url, "/?#") - 1;
    const char *authority = has_scheme ? separator + strlen("://") : url;
    *end = authority + strcspn(authority, "/?#");
    const char *userinfo_end = memrchr(authority, '@', *end - authority);
    return has_scheme && userinfo_end ? userinfo_end + 1 : authority;
}

void metadata_add_host(GString *list, const char *url)
{
    const char *end, *start = find_host(url, &end);
    /* A URL that was truncated inside its authority has no reliable host. */
    if (!*end)
        return;
    size_t length = *start == '[' ? strcspn(start, "]/") + 1 : strcspn(start, ":/");
    for (const char *item = list->str; *item; item += *item == ' ') {
        size_t item_length = strcspn(item, " ");
        if (item_length == length && memcmp(item, start, length) == 0)
            return;
        item += item_length;
    }
    g_string_append_len(list->len ? g_string_append_c(list, ' ') : list, start, length);
}

/* A word is a URL if it has a scheme, or a dot before a path, query or fragment. */
static void append_redacted_word(GString *text, const char *word)
{
    if (!strpbrk(word, "/?#")) {
        g_string_append(text, word);
        return;
    }
    const char *end, *host = find_host(word, &end);
    if (host == word && !(*end && end[1] && memchr(word, '.', end - word))) {
        /* Other text may precede a URL without a space, as in "see/https://example.com/x". */
        const char *separator = strstr(word, "://");
        if (!separator) {
            g_string_append(text, word);
            return;
        }
        host = find_host(separator, &end);
    }
    g_string_append_len(text, host, end - host);
    if (*end)
        g_string_append(text, "/...");
}

void metadata_add_redacted_line(GString *lines, const char *text)
{
    if (lines->len)
        g_string_append_c(lines, '\n');
    g_autofree char *words = g_strdup(text);
    for (char *rest = words; rest;) {
        append_redacted_word(lines, strsep(&rest, " \n"));
        if (rest)
            g_string_append_c(lines, ' ');
    }
}

char *metadata_parse_message_id(const char *value, size_t size)
{
    const char *end = value + size, *bracket = memchr(value, '<', size);
    GString *id = g_string_sized_new(80);
    for (const char *cursor = bracket ? bracket + 1 : value;
         cursor < end && *cursor != '>' && id->len < MAX_MESSAGE_ID_BYTES; cursor++)
        if ((guchar)*cursor > ' ' && *cursor != '<')
            g_string_append_c(id, *cursor);
    return g_string_free(id, false);
}

bool metadata_read_next_item(const char **list, char separator, GString *item)
{
    if (!**list)
        return false;
    const char *end = strchrnul(*list, separator);
    g_string_append_len(g_string_truncate(item, 0), *list, end - *list);
    *list = *end ? end + 1 : end;
    return true;
}

const char *metadata_get_select_list(Db *db, GError **error)
{
    bool is_migrated;
    if (!db_has_table(db, "confirmations", &is_migrated, error))
        return nullptr;
    return is_migrated ? METADATA_COLUMNS : METADATA_VERSION_1_COLUMNS ", '', '', '', ''";
}
