/* The table of file formats: how each is recognised, scheduled and decoded. */
#pragma once

#include "features/message/decoder.h"

/* When a file is decoded. A file inside a queued file is always decoded immediately. */
typedef enum {
    /* Queued, and decoded once with an equal fraction of the remaining work. */
    SCHEDULE_ONCE,
    /* Queued, and retried with a growing quota. Documents precede images. */
    SCHEDULE_DOCUMENT,
    SCHEDULE_IMAGE,
    /* Decoded where it occurs. Exhausting the work budget sets Message.exceeded_limit. */
    SCHEDULE_IMMEDIATE,
    /* As SCHEDULE_IMMEDIATE, but a part with one of `media_types` belongs to the body. */
    SCHEDULE_WITH_BODY,
} DecodeSchedule;

typedef struct {
    size_t offset;
    Bytes magic;
} FileSignature;

typedef struct {
    /* Space-separated lists, or nullptr. A media type that ends in "*" is a prefix. */
    const char *extensions;
    const char *media_types;
    /* The content is recognised by one of `signatures` or by `matches_head`, in table order. */
    FileSignature signatures[8];
    bool (*matches_head)(Bytes head);

    /* At most one of these is set. With neither, the file is only listed. */
    DecodeFunction *decode;
    const DecoderPlugin *(*load_plugin)(GError **error);
    AttachmentFlags kind; /* The flag of such a file, or 0. */
    DecodeSchedule schedule;
    /* Lower bound on the work per encoded byte, used to skip attempts that cannot finish. */
    int min_byte_cost;
    /* `decode` receives the body in its transfer encoding, because it reads only slices. */
    bool keeps_encoding;
    /* The body stays valid until parsing ends, because queued files point into it. */
    bool retains_body;
    /* `signatures` match a container (ZIP, OLE), so the name or media type must match too. */
    bool has_shared_signature;
    /* The file is decoded even if only its name or media type matches. */
    bool is_signature_optional;
} FileFormat;

extern const FileFormat file_formats[];
extern const size_t file_format_count;

/* The format of a text file that matches no row of `file_formats`. */
extern const FileFormat file_format_plain_text;

/* Loads every decoder plugin now instead of at its first use, which a sandbox would forbid. */
[[nodiscard]] bool file_formats_load_decoders(GError **error);

/* As file_formats_load_decoders(), and also loads the OCR plugin. */
[[nodiscard]] bool file_formats_load_plugins(GError **error);
