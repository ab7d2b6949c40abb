/* Property values are the sender's text, so each is encoded or validated before it is written. */
#include "features/containers/mapi_headers.h"

#include "base/file_format.h"
#include "base/mail/header_iterator.h"

#include <gmime/gmime.h>

/* A MAPI time counts units of 100 ns since 1601. */
constexpr guint64 TIME_UNITS_PER_SECOND = 10000000;
constexpr gint64 SECONDS_BEFORE_UNIX_EPOCH = 11644473600;

constexpr guint RECIPIENT_TYPE_MASK = 0xf;
constexpr guint RECIPIENT_TYPE_TO = 1;
constexpr guint RECIPIENT_TYPE_CC = 2;

static bool is_printable_ascii(const char *text, const char *excluded_characters)
{
    for (; *text; text++)
        if (!g_ascii_isprint(*text) || strchr(excluded_characters, *text))
            return false;
    return true;
}

/* GMime's encoder is not used, because it needs iconv modules, which a sandbox cannot load. */
static void append_text(GString *out, const char *text, const char *special_characters)
{
    if (is_printable_ascii(text, special_characters) && !strstr(text, "=?")) {
        g_string_append(out, text);
        return;
    }
    g_autofree char *encoded = g_base64_encode((const guchar *)text, strlen(text));
    g_string_append_printf(out, "=?utf-8?b?%s?=", encoded);
}

void mapi_headers_append_quoted(GString *out, const char *text)
{
    append_text(g_string_append_c(out, '"'), text, "\"\\");
    g_string_append_c(out, '"');
}

/* Exchange may start `headers` with a line that is not a field, and add the parts' headers. */
static GBytes *filter_transport_headers(Bytes headers)
{
    GString *fields = g_string_new(nullptr);
    bool is_copied = false;
    for (Bytes rest = bytes_trim(headers), line; (line = bytes_split(&rest, '\n')).size;) {
        if (*line.data != ' ' && *line.data != '\t')
            is_copied = g_ascii_isalnum(*line.data) && file_format_is_header_line(line.data) &&
                        !bytes_has_prefix(line, "content-") &&
                        !bytes_has_prefix(line, "mime-version:");
        if (is_copied)
            g_string_append_c(bytes_append(fields, line), '\n');
    }
    return g_string_free_to_bytes(fields);
}

static bool has_field(GBytes *fields, const char *name)
{
    HeaderIterator iterator = header_iterator_from_message(fields);
    return header_iterator_find_next(&iterator, (const char *[]){name, nullptr});
}

/*
 * Returns "NAME <ADDRESS>" from the properties of `object`, or nullptr if it has no SMTP address.
 * `address_id` is an X.500 name for an Exchange user, so `smtp_address_id` takes precedence.
 */
static char *format_mailbox(const MapiObject *object, guint code_page, MapiId name_id,
                            MapiId smtp_address_id, MapiId address_id)
{
    const MapiId address_ids[] = {smtp_address_id, address_id};
    for (size_t i = 0; i < G_N_ELEMENTS(address_ids); i++) {
        g_autofree char *address = g_strstrip(mapi_get_string(object, address_ids[i], code_page));
        if (!strchr(address, '@') || *address == '/' || strpbrk(address, "<>\n"))
            continue;
        g_autofree char *name = mapi_get_string(object, name_id, code_page);
        GString *mailbox = g_string_new(nullptr);
        /* Outlook stores the address as the name of a mailbox that has no display name. */
        if (*name && g_ascii_strcasecmp(name, address) != 0)
            mapi_headers_append_quoted(mailbox, name);
        g_string_append_printf(mailbox, "%s<%s>", mailbox->len ? " " : "", address);
        return g_string_free(mailbox, false);
    }
    return nullptr;
}

static void append_author(GString *out, const MapiObject *message, guint code_page)
{
    g_autofree char *mailbox = format_mailbox(message, code_page, MAPI_AUTHOR_NAME,
                                              MAPI_AUTHOR_SMTP_ADDRESS, MAPI_AUTHOR_ADDRESS);
    if (!mailbox)
        mailbox = format_mailbox(message, code_page, MAPI_SENDER_NAME, MAPI_SENDER_SMTP_ADDRESS,
                                 MAPI_SENDER_ADDRESS);
    if (mailbox)
        g_string_append_printf(out, "From: %s\n", mailbox);
}

static void append_recipients(GString *out, const MapiObject *message, guint code_page, guint type)
{
    const char *separator = type == RECIPIENT_TYPE_TO ? "To: " : "Cc: ";
    size_t initial_length = out->len;
    for (guint i = 0; i < message->recipients->len; i++) {
        const MapiObject *recipient = message->recipients->pdata[i];
        guint64 actual_type =
            mapi_get_integer(recipient, MAPI_RECIPIENT_TYPE) & RECIPIENT_TYPE_MASK;
        if (MAX(actual_type, RECIPIENT_TYPE_TO) != type)
            continue;
        g_autofree char *mailbox =
            format_mailbox(recipient, code_page, MAPI_DISPLAY_NAME, MAPI_RECIPIENT_SMTP_ADDRESS,
                           MAPI_RECIPIENT_ADDRESS);
        if (!mailbox)
            continue;
        g_string_append(g_string_append(out, separator), mailbox);
        separator = ",\n ";
    }
    if (out->len > initial_length)
        g_string_append_c(out, '\n');
}

static void append_text_field(GString *out, const char *name, const MapiObject *message, MapiId id,
                              guint code_page)
{
    g_autofree char *text = mapi_get_string(message, id, code_page);
    if (!*text)
        return;
    g_string_append_printf(out, "%s: ", name);
    append_text(out, text, "");
    g_string_append_c(out, '\n');
}

static void append_date(GString *out, guint64 mapi_time)
{
    gint64 seconds = (gint64)(mapi_time / TIME_UNITS_PER_SECOND) - SECONDS_BEFORE_UNIX_EPOCH;
    g_autoptr(GDateTime) date = seconds > 0 ? g_date_time_new_from_unix_utc(seconds) : nullptr;
    if (!date)
        return;
    g_autofree char *text = g_mime_utils_header_format_date(date);
    g_string_append_printf(out, "Date: %s\n", text);
}

void mapi_headers_append(GString *out, const MapiObject *message, guint code_page)
{
    g_autofree char *headers = mapi_get_string(message, MAPI_TRANSPORT_HEADERS, code_page);
    g_autoptr(GBytes) fields = filter_transport_headers(bytes_from_string(headers));
    g_string_append_len(out, g_bytes_get_data(fields, nullptr), (gssize)g_bytes_get_size(fields));
    if (!has_field(fields, "from"))
        append_author(out, message, code_page);
    if (!has_field(fields, "subject"))
        append_text_field(out, "Subject", message, MAPI_SUBJECT, code_page);
    /* A received message may have had none of the following fields. */
    if (has_field(fields, "from"))
        return;
    if (!has_field(fields, "to"))
        append_recipients(out, message, code_page, RECIPIENT_TYPE_TO);
    if (!has_field(fields, "cc"))
        append_recipients(out, message, code_page, RECIPIENT_TYPE_CC);
    if (!has_field(fields, "date"))
        append_date(out, mapi_get_integer(message, MAPI_SUBMIT_TIME));
    if (!has_field(fields, "message-id"))
        append_text_field(out, "Message-ID", message, MAPI_MESSAGE_ID, code_page);
}
