/*
 * The interface between the message parser and the decoder of a file format. A format is one row of
 * features/mime/file_formats.c. Its decoder adds links through links.h, charges `parser->work`, and
 * passes its `part_context` to the functions below.
 */
#pragma once

#include "features/message/parse_context.h"

/* A file from a MIME part, or from inside another file. */
typedef struct AttachedFile {
    /* UTF-8 name, not normalised. `name`, `type` and `charset` may be empty, but not nullptr. */
    const char *name;
    const char *type; /* Media type in lower case. */
    const char *charset;
    Bytes body;
    Bytes encoding;        /* The Content-Transfer-Encoding of `body`, or empty. */
    AttachmentFlags flags; /* Flags that the container adds, such as ATTACHMENT_IN_ARCHIVE. */
} AttachedFile;

/*
 * Decodes `file`, whose `body` is already transfer-decoded, as far as possible. Returns the flags
 * that its content adds, such as ATTACHMENT_ENCRYPTED. If the work budget runs out, the queue may
 * call it again from the start; the results of the two calls are not duplicated.
 */
typedef AttachmentFlags DecodeFunction(ParseContext *parser, PartContext part_context,
                                       const AttachedFile *file);

/* The interface of a plugin that decodes a format: PLUGIN_DECLARE(DecoderPlugin, name). */
typedef struct {
    DecodeFunction *decode;
} DecoderPlugin;

/*
 * Appends UTF-8 `text`, as a separate line, to the Document of the file being decoded. It adds no
 * links. Pass whole paragraphs or more, since words do not continue across calls.
 */
void decoder_add_text(ParseContext *parser, PartContext part_context, Bytes text);

/*
 * Adds UTF-8 `text` that only some clients display. It can raise the message's score, but cannot
 * lower it. In a queued file it forms a second Document; elsewhere it joins Message.uncertain_text.
 */
void decoder_add_uncertain_text(ParseContext *parser, PartContext part_context, Bytes text);

/* What an embedded file is to the recipient. */
typedef enum {
    /* Unlisted content, such as an image in a DOCX. Its text joins the enclosing Document. */
    EMBEDDED_RESOURCE,
    /* A file that the recipient can open. It is listed, and has its own Document. */
    EMBEDDED_ATTACHMENT,
    /* An RFC 5322 message, which is read as an attached message without being listed. */
    EMBEDDED_MESSAGE,
    /* A MIME entity that replaces the enclosing part, such as the content of opaque S/MIME. */
    EMBEDDED_ENTITY,
    /* A text/plain or text/html body in `charset`. Other types are read as EMBEDDED_RESOURCE. */
    EMBEDDED_BODY,
} EmbeddedRole;

/*
 * Parses `file`, one nesting level below `part_context`. Nothing in `file` has to outlive the call.
 * The last two roles add to the message's own body if the format has SCHEDULE_WITH_BODY.
 */
void decoder_read_embedded(ParseContext *parser, PartContext part_context, const AttachedFile *file,
                           EmbeddedRole role);

/* The function behind decoder_read_embedded(), which a higher layer provides. */
typedef struct EmbeddedReader {
    typeof(decoder_read_embedded) *read;
} EmbeddedReader;
