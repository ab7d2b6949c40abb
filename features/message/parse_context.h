/* The state of parsing one message, shared by the parsers of all part types. */
#pragma once

#include "features/message/message.h"
#include "features/util/bytes.h"
#include "features/util/work.h"

/* Indexes into ParseContext.scored_bytes. */
typedef enum {
    TEXT_BODY,
    TEXT_ATTACHED,
    TEXT_HIDDEN,
    TEXT_UNCERTAIN,
    TEXT_DOCUMENT,
    TEXT_KIND_COUNT,
} TextKind;

typedef struct SplitImages SplitImages;

typedef struct {
    Message *message;
    const struct EmbeddedReader *embedded_reader; /* See decoder.h. */
    MessageScope scope;
    /* Text that is appended to Message.text after the body text. */
    GString *attached_text;
    /* Hashes of the links, targets, hosts and addresses added so far. */
    GHashTable *seen_hashes;
    WorkBudget work;
    /* Parts deferred by mime_walk.c. nullptr once the body is parsed. */
    GArray *deferred_parts;
    GPtrArray *queued_files;  /* Files queued by attachment_queue.c. */
    GSList *retained_buffers; /* Buffers kept by budget_retain_buffer(). */
    size_t retained_bytes;
    size_t container_bytes; /* Use of BUDGET_CONTAINER_BYTES. */
    guint attachment_index; /* Index in Message.attachments of the next attachment. */
    guint part_count;
    guint embedded_file_count; /* Number of files in data: URLs. */
    size_t text_bytes;
    /* Use of BUDGET_SCORED_TEXT_BYTES by each kind of text. */
    size_t scored_bytes[TEXT_KIND_COUNT];
    size_t link_search_bytes; /* Bytes of plain text attachments searched for links. */
    size_t pixel_count;
    GPtrArray *ocr_candidates; /* Images kept by ocr_offer_image(), best first, or nullptr. */
    SplitImages *split_images; /* State of split_image.c, or nullptr. */
    GError *error;             /* If set, parsing fails with this error. */
} ParseContext;

/* The position of a part in the MIME tree. */
typedef struct {
    guint depth;
    bool is_attached;
    bool is_links_only; /* The part is an alternative that is not displayed. */
    bool is_bulk;       /* The part is in a queued file, which in ham may be of any size. */
    bool is_retriable;  /* The part is in a queued file that may be decoded again. */
    Document *document; /* Receives the text of the enclosing file. nullptr in the body. */
    guint32 image_key;  /* Hash of the part's Content-ID or data: URL, or 0. */
} PartContext;

/*
 * Records the first structural limit exceeded. `description` is a string constant, or nullptr for
 * no limit.
 */
static inline void parse_context_record_limit(ParseContext *parser, const char *description)
{
    if (!parser->message->exceeded_limit)
        parser->message->exceeded_limit = description;
}

/*
 * Returns the `error` argument for a call whose failure must fail the parse. Only the first error
 * is kept.
 */
static inline GError **parse_context_get_error_slot(ParseContext *parser)
{
    return parser->error ? nullptr : &parser->error;
}
