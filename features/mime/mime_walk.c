/* Selects the body parts and the displayed alternative, and handles conflicting headers. */
#include "features/mime/mime_walk.h"

#include "config.h"
#include "features/containers/uuencode.h"
#include "features/image/split_image.h"
#include "features/message/budget.h"
#include "features/message/links.h"
#include "features/mime/attachment.h"
#include "features/mime/attachment_queue.h"
#include "features/mime/file_type.h"
#include "features/mime/header.h"
#include "features/mime/text.h"
#include "features/text/transfer_encoding.h"

/* Beyond LIMIT_PARTS, smaller parts are skipped: they cannot contain phishing content. */
constexpr int MIN_EXCESS_PART_BYTES = 24;
#define TOO_MANY_PARTS "the message has too many parts"

/* Costs in work units. */
constexpr int PART_COST = 4000;
constexpr int PARAMETER_BYTE_COST = 250;

typedef struct {
    MimeEntity entity;
    PartContext part_context;
} DeferredPart;

static void walk_entity(ParseContext *parser, PartContext part_context, const MimeEntity *entity);

/* An entity with one choice of content type and transfer encoding. */
typedef struct {
    const MimeEntity *entity;
    const HeaderContent *type;
    Bytes encoding;
} Interpretation;

bool mime_walk_reserve_part(ParseContext *parser, PartContext part_context, size_t size)
{
    if (part_context.depth > LIMIT_NESTING) {
        parse_context_record_limit(parser, "parts are nested too deeply");
        return false;
    }
    if (part_context.is_bulk)
        return true;
    if (parser->part_count >= LIMIT_PARTS) {
        parse_context_record_limit(parser, TOO_MANY_PARTS);
        if (size < MIN_EXCESS_PART_BYTES || parser->part_count >= LIMIT_PARTS + OVERFLOW_PARTS)
            return false;
    }
    parser->part_count++;
    return true;
}

/* Parses the next part into `entity`. Returns false at the end or if the budget is exhausted. */
[[nodiscard]] static bool read_next_part(MimeParts *parts, MimeEntity *entity)
{
    Bytes part;
    if (!mime_parts_read_next(parts, &part) || !work_has_capacity(parts->work, 0))
        return false;
    mime_split_part(part, parts->work, entity);
    return true;
}

/*
 * Ranks an alternative as mail clients do: 3 for HTML or multipart, 2 for plain text, 1 for other
 * types and 0 for a blank body.
 */
static int get_preference(const MimeEntity *entity)
{
    Bytes type = entity->type.last;
    if (bytes_count_leading_space(entity->body) == entity->body.size)
        return 0;
    if (bytes_has_prefix(type, "text/html") || bytes_has_prefix(type, "multipart/"))
        return 3;
    return type.size == 0 || bytes_has_prefix(type, "text/plain") ? 2 : 1;
}

/* Reads the last alternative of the highest rank as the text, and only links from the others. */
static void walk_alternatives(ParseContext *parser, PartContext part_context, MimeParts parts)
{
    MimeEntity displayed = {0};
    MimeEntity entity;
    int best_rank = -1;
    WorkScope outer = work_begin_scope(&parser->work, work_get_remaining(&parser->work) / 2);
    for (MimeParts search = parts; read_next_part(&search, &entity);) {
        int rank = get_preference(&entity);
        if (rank >= best_rank) {
            best_rank = rank;
            displayed = entity;
        }
    }
    work_end_scope(&parser->work, outer);
    if (best_rank < 0)
        return;
    const Message *message = parser->message;
    size_t initial_content_size = message->text->len + parser->attached_text->len +
                                  message->image_count + message->links->len;
    walk_entity(parser, part_context, &displayed);
    bool is_blank = initial_content_size == message->text->len + parser->attached_text->len +
                                                message->image_count + message->links->len;
    part_context.is_links_only |= !is_blank;
    while (read_next_part(&parts, &entity))
        if (entity.headers.head.data != displayed.headers.head.data)
            walk_entity(parser, part_context, &entity);
}

/* Walks the parts of the multipart `body`. Returns false if it has no parts. */
[[nodiscard]] static bool walk_parts(ParseContext *parser, PartContext part_context, Bytes body,
                                     const HeaderContent *type)
{
    MimeParts parts;
    if (!mime_parts_open(&parts, body, bytes_from_string(type->boundary), &parser->work))
        return false;
    part_context.depth++;
    if (strcmp(type->kind, "multipart/alternative") == 0) {
        walk_alternatives(parser, part_context, parts);
        return true;
    }
    bool is_digest = strcmp(type->kind, "multipart/digest") == 0;
    for (MimeEntity entity; read_next_part(&parts, &entity);) {
        if (is_digest && entity.type.first.size == 0)
            entity.type.first = entity.type.last = bytes_from_string("message/rfc822");
        walk_entity(parser, part_context, &entity);
    }
    return true;
}

static bool has_html_prefix(Bytes bytes)
{
    bytes = bytes_get_prefix(bytes_skip(bytes, bytes_count_leading_space(bytes)), 16);
    return bytes_has_prefix(bytes, "<") &&
           bytes_is_in_list(bytes_get_prefix(bytes, bytes_count_until(bytes, " >\r\n")),
                            "<!doctype <html <head <body <meta <table <div <p <a");
}

static void read_body(ParseContext *parser, PartContext part_context,
                      const Interpretation *interpretation)
{
    const HeaderContent *type = interpretation->type;
    g_autoptr(GString) buffer = g_string_new(nullptr);
    Bytes bytes = transfer_encoding_decode(interpretation->entity->body, interpretation->encoding,
                                           &parser->work, buffer);
    /* RFC 2045 forbids transfer-encoding a multipart body, but some senders do so. */
    if (g_str_has_prefix(type->kind, "multipart/") && bytes.data == buffer->str &&
        budget_retain_buffer(parser, &buffer, &bytes) &&
        walk_parts(parser, part_context, bytes, type))
        return;
    /* Mail clients display markup literally if it is declared as text/plain. */
    if (strcmp(type->kind, "text/html") == 0 ||
        (strcmp(type->kind, "text/plain") != 0 && has_html_prefix(bytes))) {
        text_read_html(parser, part_context, bytes, bytes_from_string(type->charset));
        return;
    }
    g_autoptr(GString) text = nullptr;
    bytes = uuencode_extract_files(parser, part_context, bytes, bytes_from_string(type->charset),
                                   &text);
    text_read_plain(parser, part_context, bytes, bytes_from_string(type->charset), type->has_delsp);
}

static bool is_body_type(Bytes type)
{
    Bytes kind = bytes_get_prefix(type, bytes_count_until(type, "; \t\r\n("));
    return !bytes_find_byte(kind, '/') ||
           bytes_is_in_list(kind, "text/plain text/html text/enriched");
}

static void walk_interpretation(ParseContext *parser, PartContext part_context,
                                const Interpretation *interpretation)
{
    const MimeEntity *entity = interpretation->entity;
    const HeaderContent *type = interpretation->type;
    bool is_multipart = g_str_has_prefix(type->kind, "multipart/");
    if (is_multipart && walk_parts(parser, part_context, entity->body, type))
        return;

    g_auto(HeaderContent) disposition = {0};
    if (entity->disposition.size)
        header_parse_content(entity->disposition, false, &disposition);
    const char *name = disposition.name && *disposition.name ? disposition.name : type->name;
    bool is_text = is_multipart || is_body_type(bytes_from_string(type->kind));
    bool is_inline = g_strcmp0(disposition.kind, "attachment") != 0 &&
                     (!*name || (part_context.depth == 0 && is_text));
    if (is_text && is_inline) {
        read_body(parser, part_context, interpretation);
        return;
    }
    AttachedFile file = {name, type->kind, type->charset, entity->body, interpretation->encoding,
                         0};
    if (WITH_QR)
        part_context.image_key = split_image_get_content_key(entity->content_id);
    attachment_read(parser, part_context, &file);
    /* Mail clients display inline text even if it has a file name. */
    if (strcmp(type->kind, "text/plain") == 0 && g_strcmp0(disposition.kind, "inline") == 0 &&
        entity->body.size < OVERFLOW_TEXT_BYTES * 16)
        read_body(parser, part_context, interpretation);
}

static bool is_equivalent_type(const HeaderContent *first, const HeaderContent *second)
{
    return strcmp(first->kind, second->kind) == 0 &&
           strcmp(first->boundary, second->boundary) == 0 &&
           g_ascii_strcasecmp(first->charset, second->charset) == 0;
}

/*
 * Parses the last Content-Type field into `conflicting`, using the second of two boundary
 * parameters. Returns false if neither the field nor the parameter is repeated.
 */
[[nodiscard]] static bool parse_conflicting_type(const MimeEntity *entity,
                                                 HeaderContent *conflicting)
{
    Bytes value = entity->type.last;
    const char *first =
        bytes_has_prefix(value, "multipart/") ? bytes_find(value, "boundary=") : nullptr;
    const char *second =
        first ? bytes_find(bytes_from_range(first + 1, bytes_get_end(value)), "boundary=")
              : nullptr;
    if (!second && value.data == entity->type.first.data)
        return false;
    g_autoptr(GString) text = g_string_new_len(value.data, (gssize)value.size);
    if (second)
        g_string_erase(text, first - value.data, second - first);
    header_parse_content(bytes_from_gstring(text), true, conflicting);
    return true;
}

/* Adds the links in malformed header lines, which an MTA treats as body text. */
static void read_malformed_lines(ParseContext *parser, PartContext part_context,
                                 MimeHeaders headers)
{
    part_context.is_links_only = true;
    g_autoptr(GString) malformed_lines = g_string_new(nullptr);
    for (HeaderField field; mime_read_header_field(&headers, &field);)
        if (field.name.size == 0)
            g_string_append_c(bytes_append(malformed_lines, field.value), '\n');
    if (bytes_find(bytes_from_gstring(malformed_lines), "://"))
        text_read_plain(parser, part_context, bytes_from_gstring(malformed_lines),
                        bytes_from_string(""), false);
}

static void walk_encodings(ParseContext *parser, PartContext part_context, const MimeEntity *entity,
                           const HeaderContent *type)
{
    const MimeField *encoding = &entity->encoding;
    walk_interpretation(parser, part_context, &(Interpretation){entity, type, encoding->first});
    if (bytes_hash(encoding->first) == bytes_hash(encoding->last) ||
        g_str_has_prefix(type->kind, "multipart/"))
        return;
    parser->message->is_ambiguous = true;
    walk_interpretation(parser, part_context, &(Interpretation){entity, type, encoding->last});
}

/*
 * Returns whether `entity` is deferred until the body has been read. This affects only the order,
 * so a heuristic on unparsed fields suffices and avoids charging the body's budget for parsing
 * them.
 */
static bool is_probable_attachment(PartContext part_context, const MimeEntity *entity)
{
    const MimeField *type = &entity->type;
    if (bytes_has_prefix(type->first, "multipart/") || bytes_has_prefix(type->last, "multipart/"))
        return false;
    if (!is_body_type(type->first) && file_type_is_body_container(type->first))
        return false;
    return bytes_has_prefix(entity->disposition, "attachment") ||
           !(is_body_type(type->first) || is_body_type(type->last)) ||
           (part_context.depth > 0 &&
            (bytes_find(type->first, "name") || bytes_find(entity->disposition, "name")));
}

static void defer_part(ParseContext *parser, PartContext part_context, const MimeEntity *entity)
{
    guint count = parser->deferred_parts->len;
    if (count >= LIMIT_PARTS)
        parse_context_record_limit(parser, TOO_MANY_PARTS);
    if (count < LIMIT_PARTS + (entity->body.size < MIN_EXCESS_PART_BYTES ? 0 : OVERFLOW_PARTS))
        g_array_append_vals(parser->deferred_parts, &(DeferredPart){*entity, part_context}, 1);
}

static size_t get_parameter_cost(Bytes value)
{
    return PARAMETER_BYTE_COST * MIN(value.size, HEADER_MAX_PARAMETER_BYTES);
}

static void walk_entity(ParseContext *parser, PartContext part_context, const MimeEntity *entity)
{
    if (parser->deferred_parts && is_probable_attachment(part_context, entity)) {
        defer_part(parser, part_context, entity);
        return;
    }
    if (!mime_walk_reserve_part(parser, part_context, entity->body.size))
        return;
    if (entity->headers.head.size > LIMIT_HEADER_BYTES)
        parse_context_record_limit(parser, "the headers are too large");
    size_t cost = PART_COST + 4 * entity->headers.head.size +
                  get_parameter_cost(entity->type.first) + get_parameter_cost(entity->type.last) +
                  get_parameter_cost(entity->disposition);
    if (!work_reserve(&parser->work, cost))
        return;
    if (entity->has_malformed_line)
        read_malformed_lines(parser, part_context, entity->headers);

    g_auto(HeaderContent) type = {0};
    g_auto(HeaderContent) conflicting = {0};
    header_parse_content(entity->type.first, true, &type);
    if (!parse_conflicting_type(entity, &conflicting) || is_equivalent_type(&type, &conflicting)) {
        walk_encodings(parser, part_context, entity, &type);
        return;
    }
    /* Parse both types. Markup parsed as plain text adds only links, to avoid diluting the text. */
    bool swap = strcmp(type.kind, "text/plain") == 0 &&
                (strcmp(conflicting.kind, "text/html") == 0 || *conflicting.boundary);
    const HeaderContent *primary = swap ? &conflicting : &type;
    const HeaderContent *secondary = swap ? &type : &conflicting;
    walk_encodings(parser, part_context, entity, primary);
    part_context.is_links_only |= strcmp(secondary->kind, "text/plain") == 0 &&
                                  (strcmp(primary->kind, "text/html") == 0 || *primary->boundary);
    parser->message->is_ambiguous = true;
    walk_encodings(parser, part_context, entity, secondary);
}

void mime_walk_attached_message(ParseContext *parser, PartContext part_context, Bytes bytes)
{
    MimeEntity entity;
    mime_split_message(bytes, &parser->work, &entity);
    part_context.depth++;
    part_context.is_attached = true;
    MimeHeaders rest = entity.headers;
    for (HeaderField field; mime_read_header_field(&rest, &field);) {
        if (bytes_equal(field.name, "subject")) {
            work_charge(&parser->work, get_parameter_cost(field.value));
            g_autofree char *subject =
                header_decode(bytes_get_prefix(field.value, LIMIT_ADDRESS_BYTES));
            text_add(parser, part_context, bytes_from_string(subject));
            links_add_from_text(parser, part_context, bytes_from_string(subject), LINK_TEXT);
            break;
        }
    }
    walk_entity(parser, part_context, &entity);
}

void mime_walk_embedded_entity(ParseContext *parser, PartContext part_context, Bytes bytes)
{
    MimeEntity entity;
    mime_split_part(bytes, &parser->work, &entity);
    walk_entity(parser, part_context, &entity);
}

static void end_phase(ParseContext *parser, WorkScope outer)
{
    if (work_end_scope(&parser->work, outer))
        parse_context_record_limit(parser, "the message is too complex to read in full");
}

void mime_walk_message(ParseContext *parser, const MimeEntity *entity)
{
    WorkBudget *work = &parser->work;
    g_autoptr(GArray) deferred_parts = g_array_new(false, false, sizeof(DeferredPart));
    parser->deferred_parts = deferred_parts;
    WorkScope outer = work_begin_scope(work, LIMIT_BODY_WORK);
    walk_entity(parser, (PartContext){0}, entity);
    end_phase(parser, outer);
    parser->message->body_text_length = parser->message->text->len;
    parser->message->body_link_count = parser->message->links->len;

    parser->deferred_parts = nullptr;
    parser->part_count = 0;
    parser->text_bytes = 0;
    outer = work_begin_scope(work, work_get_remaining(work) * 7 / 8);
    for (guint i = 0; i < deferred_parts->len; i++) {
        const DeferredPart *part = &g_array_index(deferred_parts, DeferredPart, i);
        walk_entity(parser, part->part_context, &part->entity);
    }
    end_phase(parser, outer);
    attachment_queue_run(parser);
    if (WITH_QR)
        split_image_read_codes(parser);
}
