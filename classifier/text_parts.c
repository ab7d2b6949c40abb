/*
 * The text of a document, and text that only some clients display, is scored separately, and the
 * highest score decides. It can therefore neither dilute the body nor lower the score.
 */
#include "classifier/text_parts.h"

#include "base/i18n/sentence.h"

#include <string.h>

/*
 * The model was trained on message bodies. A business document, a fragment of text, and a payment
 * link under a short note resemble phishing more than a body does, so each needs more evidence.
 * The margins are log odds; docs/parsing.md has their measurement.
 */
constexpr double TEXT_MARGIN = 2.5;
constexpr double LINK_MARGIN = 1.5;
/* The margin for both if the text names the sender, as a letterhead does. */
constexpr double NAMED_SENDER_MARGIN = 3.5;
/* The margin of any other document for which the text network alone has this many log odds. */
constexpr double PHISH_WORDING_MARGIN = 1;
constexpr float MIN_PHISH_WORDING_LOG_ODDS = 4;
/* A document with less text is only a wrapper for its links, which get no margin. */
constexpr size_t MIN_LINK_CONTEXT_BYTES = 120;

/* A reader takes this many blank lines for the end, so what follows them is only padding. */
constexpr size_t MIN_GAP_LINE_COUNT = 20;
/* A shorter text before a gap is a heading or a preview line. */
constexpr size_t MIN_BYTES_BEFORE_GAP = 40;

constexpr int MAX_QUOTED_NAME_LENGTH = 100;

/* Translators: Another reason follows. */
static const char unnamed_location[] = SENTENCE("in an attachment, ");

static void free_text_part(TextPart *part)
{
    g_string_free(part->message.text, true);
    g_free(part->location);
    g_free(part);
}

static TextPart *add_part(GPtrArray *parts, const Message *message, TextPartKind kind,
                          const GString *text, const char *location)
{
    TextPart *part = g_new(TextPart, 1);
    *part = (TextPart){kind, *message, g_strdup(location)};
    part->message.text = g_string_new_len(text->str, (gssize)text->len);
    g_ptr_array_add(parts, part);
    return part;
}

static void append_line(TextPart *part, const GString *text)
{
    g_string_append_len(g_string_append_c(part->message.text, '\n'), text->str, (gssize)text->len);
}

static char *describe_document(const Document *document)
{
    if (!*document->name)
        return g_strdup(unnamed_location);
    glong length = g_utf8_strlen(document->name, -1);
    /* Keep the end of a long name, which has the extension. */
    g_autofree char *name = g_strconcat(
        length > MAX_QUOTED_NAME_LENGTH ? "..." : "",
        g_utf8_offset_to_pointer(document->name, MAX(length - MAX_QUOTED_NAME_LENGTH, 0)), nullptr);
    /* Translators: Another reason follows. */
    return sentence_format("in the attachment {1}, ", SENTENCE_ARGS(name));
}

static void add_document_parts(GPtrArray *parts, const Message *message)
{
    TextPart *part = nullptr;
    for (guint i = 0; i < message->documents->len; i++) {
        const Document *document = message->documents->pdata[i];
        if (i > TEXT_PART_MAX_DOCUMENTS) {
            append_line(part, document->text);
            continue;
        }
        g_autofree char *location = describe_document(document);
        part = add_part(parts, message, TEXT_PART_DOCUMENT, document->text,
                        i < TEXT_PART_MAX_DOCUMENTS ? location : unnamed_location);
    }
}

/* Returns the length of `text` before its first gap, or 0 if it has none. */
static size_t find_gap(const GString *text)
{
    if (text->len < MIN_BYTES_BEFORE_GAP)
        return 0;
    /* Skip the rest of a gap that starts too early. */
    size_t offset = MIN_BYTES_BEFORE_GAP - 1;
    offset += strspn(text->str + offset, "\n");
    char line_feeds[MIN_GAP_LINE_COUNT];
    memset(line_feeds, '\n', sizeof line_feeds);
    const char *gap = memmem(text->str + offset, text->len - offset, line_feeds, sizeof line_feeds);
    return gap ? gap - text->str : 0;
}

GPtrArray *text_parts_from_message(const Message *message)
{
    const GString *uncertain_text = message->uncertain_text;
    size_t gap_offset = find_gap(message->text);
    if (message->documents->len == 0 && uncertain_text->len == 0 && gap_offset == 0)
        return nullptr;
    GPtrArray *parts = g_ptr_array_new_with_free_func((GDestroyNotify)free_text_part);
    add_document_parts(parts, message);
    if (gap_offset) {
        /* Translators: Another reason follows. */
        const char *location = SENTENCE("before a long run of blank lines, ");
        add_part(parts, message, TEXT_PART_BEFORE_GAP,
                 &(GString){.str = message->text->str, .len = gap_offset}, location);
    }
    if (uncertain_text->len == 0)
        return parts;
    /* Translators: Another reason follows. */
    const char *location = SENTENCE("with text that only some mail clients show, ");
    append_line(add_part(parts, message, TEXT_PART_UNCERTAIN_WITH_BODY, uncertain_text, location),
                message->text);
    if (message->text->len)
        add_part(parts, message, TEXT_PART_UNCERTAIN, uncertain_text, location);
    return parts;
}

double text_part_get_margin(const TextPart *part, const Signals *signals)
{
    /* The callback signal for documents has its own requirement of more evidence. */
    if (part->kind == TEXT_PART_UNCERTAIN_WITH_BODY || part->kind == TEXT_PART_BEFORE_GAP ||
        signals->values[SIGNAL_ATTACHED_CALLBACK] > 0)
        return 0;
    if (signals->values[SIGNAL_DOMAIN_IN_TEXT] > 0)
        return NAMED_SENDER_MARGIN;
    bool has_phish_wording = part->kind == TEXT_PART_DOCUMENT &&
                             signals->values[SIGNAL_TEXT] >= MIN_PHISH_WORDING_LOG_ODDS;
    return has_phish_wording ? PHISH_WORDING_MARGIN : TEXT_MARGIN;
}

/* Returns whether `message` has attached links, all of a kind that ordinary documents contain. */
static bool has_only_document_links(const Message *message)
{
    for (guint i = message->body_link_count; i < message->links->len; i++) {
        LinkSource source = ((const Link *)message->links->pdata[i])->source;
        if (source == LINK_QR || source == LINK_FORM || source == LINK_REFRESH ||
            source == LINK_CALENDAR)
            return false;
    }
    for (guint i = 0; i < message->attachments->len; i++)
        if (((const Attachment *)message->attachments->pdata[i])->flags &
            (ATTACHMENT_HTML | ATTACHMENT_MESSAGE))
            return false;
    return message->links->len > message->body_link_count;
}

double text_part_get_link_margin(const TextPart *part, const Signals *signals)
{
    if (part->kind != TEXT_PART_DOCUMENT || part->message.text->len < MIN_LINK_CONTEXT_BYTES ||
        !has_only_document_links(&part->message))
        return 0;
    return signals->values[SIGNAL_DOMAIN_IN_TEXT] > 0 ? NAMED_SENDER_MARGIN : LINK_MARGIN;
}
