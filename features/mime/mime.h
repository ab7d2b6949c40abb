/*
 * Splits a message into its parts, one level at a time and without copying. GMime parses their
 * header values. Its tree builder is not used, because it allocates every part, header and address
 * before a limit could apply.
 */
#pragma once

#include "features/mime/header.h"
#include "features/util/work.h"

/* The values of a repeated field. Some mail clients use the first and others the last. */
typedef struct {
    Bytes first;
    Bytes last;
} MimeField;

/* A header block. If it is oversized, only its head and tail are parsed. */
typedef struct {
    Bytes head;
    Bytes tail;
} MimeHeaders;

/* Consumes the next field from `rest`. Returns false at the end of the header block. */
[[nodiscard]] bool mime_read_header_field(MimeHeaders *rest, HeaderField *field);

/* A message or one part of it. Absent fields are empty. */
typedef struct {
    MimeHeaders headers;
    Bytes body;
    MimeField type;
    MimeField encoding;
    Bytes disposition;
    Bytes content_id;
    bool has_malformed_line; /* Whether the header block contains a line that is not a field. */
} MimeEntity;

void mime_split_part(Bytes bytes, WorkBudget *work, MimeEntity *entity);

/*
 * Splits a whole message into headers and body. `bytes` may start with an mbox "From " line or have
 * no headers.
 */
void mime_split_message(Bytes bytes, WorkBudget *work, MimeEntity *entity);

/* An iterator over the parts of a multipart body. */
typedef struct {
    Bytes rest;
    Bytes boundary;
    bool is_closed;
    WorkBudget *work; /* When this budget is exhausted, `rest` is treated as one part. */
} MimeParts;

/*
 * Initialises `parts`. Returns false if `body` has no parts. If `boundary` is empty or does not
 * match, the boundary is inferred from `body`.
 */
[[nodiscard]] bool mime_parts_open(MimeParts *parts, Bytes body, Bytes boundary, WorkBudget *work);
[[nodiscard]] bool mime_parts_read_next(MimeParts *parts, Bytes *part);
