/* Resource limits for parsing one message. docs/parsing.md explains each value. */
#pragma once

#include "features/message/parse_context.h"

constexpr size_t LIMIT_MIB = (size_t)1024 * 1024;

/* Structural limits, which ham does not reach. Exceeding one sets Message.exceeded_limit. */
constexpr size_t LIMIT_MESSAGE_BYTES = 120 * LIMIT_MIB;
constexpr gint64 LIMIT_BODY_WORK = 550 * WORK_MILLISECOND;
/* Header size of one message or part. */
constexpr size_t LIMIT_HEADER_BYTES = LIMIT_MIB / 4;
/* Size of the From header, or of all Reply-To headers. */
constexpr int LIMIT_ADDRESS_BYTES = 8192;
/* Nesting depth of groups in one header. */
constexpr int LIMIT_ADDRESS_GROUPS = 64;
/* Part count, separately for the body and the attachments. */
constexpr int LIMIT_PARTS = 2000;
/* Files in data: URLs, excluding repeated images. */
constexpr int LIMIT_EMBEDDED_FILES = 5000;
/* Nesting depth of multiparts, messages and archives. */
constexpr int LIMIT_NESTING = 50;
/* Text size, separately for the body and attached HTML. */
constexpr size_t LIMIT_TEXT_BYTES = 32 * LIMIT_MIB;
/* Total size kept by budget_retain_buffer(). */
constexpr size_t LIMIT_RETAINED_BYTES = 128 * LIMIT_MIB;
constexpr int LIMIT_OPEN_ELEMENTS = 10000;
constexpr int LIMIT_STYLE_RULES = 50000;
constexpr int LIMIT_LINKS = 10000;
/* Size of one object stream in a PDF. */
constexpr size_t LIMIT_STREAM_BYTES = 8 * LIMIT_MIB;
/* Size of a PDF's object streams in excess of 20 times the file size. */
constexpr size_t LIMIT_OBJECT_STREAM_BYTES = 16 * LIMIT_MIB;
constexpr int LIMIT_ARCHIVE_MEMBERS = 100000;
/* Decompressed size of a 7z header. */
constexpr size_t LIMIT_ARCHIVE_HEADER_BYTES = 16 * LIMIT_MIB;
/* Number of attached PDFs, or of images, if the budget does not cover them. */
constexpr int LIMIT_QUEUED_FILES = 500;

/* Additional input that is still parsed after a structural limit is exceeded. */
/* Text size of each further part. */
constexpr size_t OVERFLOW_TEXT_BYTES = LIMIT_MIB / 64;
/* Number of links to new hosts that are still recorded after the link limit. */
constexpr int OVERFLOW_LINKS = 2000;
/* Number of further non-empty parts. */
constexpr int OVERFLOW_PARTS = 2000;
/* Size of each further object stream. */
constexpr size_t OVERFLOW_STREAM_BYTES = LIMIT_MIB / 16;

/*
 * Budgets, which ham may reach. Input that exceeds its budget is parsed partially, and does not set
 * Message.exceeded_limit.
 */
/* Work units for the whole message. */
constexpr gint64 BUDGET_WORK = 700 * WORK_MILLISECOND;
/* CPU time for work_poll_deadline(). */
constexpr gint64 BUDGET_CPU_TIME = 800 * WORK_MILLISECOND;
/* Work units for a message whose images are read by OCR, which runs last. */
constexpr gint64 BUDGET_WORK_WITH_OCR = 950 * WORK_MILLISECOND;
/* CPU time for the OCR of an image, as a multiple of its share of the work. */
constexpr int BUDGET_OCR_MAX_SLOWDOWN = 5;
/* Size of the letters and digits after normalisation. */
constexpr size_t BUDGET_SCORED_TEXT_BYTES = LIMIT_MIB / 2;
/* The same for one document: about twenty pages. */
constexpr size_t BUDGET_DOCUMENT_TEXT_BYTES = LIMIT_MIB / 16;
/* The same once the other documents exceed BUDGET_SCORED_TEXT_BYTES, until they reach twice that.
 */
constexpr size_t BUDGET_LATE_DOCUMENT_TEXT_BYTES = 2048;
/* Bytes searched for links in one plain text attachment. */
constexpr size_t BUDGET_LINK_SEARCH_BYTES = 2 * LIMIT_MIB;
/* Bytes searched in all such attachments. After that, each is limited to OVERFLOW_TEXT_BYTES. */
constexpr size_t BUDGET_TOTAL_LINK_SEARCH_BYTES = 8 * LIMIT_MIB;
constexpr int BUDGET_MIN_IMAGE_BYTES = 80;
constexpr int BUDGET_SMALL_IMAGE_PIXELS = 1100000;
/* Maximum number of pixels that the QR decoder may process for one image. */
constexpr int BUDGET_QR_PIXELS = 8000000;
/* Pixels of the small images in one PDF. */
constexpr int BUDGET_PDF_SMALL_PIXELS = 8000000;
/* Pixels of a PDF's other images: an A4 page at 300 dpi. */
constexpr int BUDGET_PDF_LARGE_PIXELS = 9000000;
/* Pixel count of a message up to which further large PDF images are decoded. */
constexpr int BUDGET_PDF_PIXELS = 24000000;
/* Size of the page content of one PDF. */
constexpr size_t BUDGET_PDF_CONTENT_BYTES = 4 * LIMIT_MIB;
/* Size of the files embedded in one PDF. Each may use half of what remains. */
constexpr size_t BUDGET_PDF_FILE_BYTES = 32 * LIMIT_MIB;
/* Size of a .msg, TNEF or S/MIME container and of its content, with the enclosing containers. */
constexpr size_t BUDGET_CONTAINER_BYTES = 96 * LIMIT_MIB;
constexpr int BUDGET_ARCHIVE_NAMES = 200;
constexpr int BUDGET_ARCHIVE_READS = 32;
constexpr size_t BUDGET_ARCHIVE_BYTES = 4 * LIMIT_MIB;

#define BUDGET_INFLATION_LIMIT_TEXT "an attachment inflates too far"

/* Work units for decoding a pixel and searching it for QR codes. */
constexpr int BUDGET_PIXEL_COST = 9;

/* Reserves the work for decoding `pixel_count` pixels. Returns false if it exceeds the budget. */
[[nodiscard]] bool budget_reserve_pixels(ParseContext *parser, guint64 pixel_count);

/*
 * Keeps `bytes` valid until parsing ends, for the queued attachments that point into it. If `bytes`
 * is the content of `*buffer`, takes ownership of that buffer, sets `*buffer` to nullptr and
 * updates `bytes`. Returns false if LIMIT_RETAINED_BYTES would be exceeded.
 */
[[nodiscard]] bool budget_retain_buffer(ParseContext *parser, GString **buffer, Bytes *bytes);
