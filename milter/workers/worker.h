/*
 * The scan worker, which is the only process that parses mail.
 *
 * The worker first sends WORKER_READY or an error message on its channel. It then receives a buffer
 * of SPOOL_MEMORY_LIMIT bytes that it shares with the protocol server. Each later packet is a
 * WorkerRequest and an AuthEvidence for a message, which is in the file descriptor attached to the
 * packet, or otherwise in the shared buffer. The response is a WorkerResponseHeader and a packed
 * ScanSummary.
 *
 * If a message needs OCR and the request does not allow it, the worker finishes the scan without
 * OCR, and the pool discards the summary and repeats the request on a spare worker.
 */
#pragma once

#include "features/message/message.h"

/* File descriptors that a worker inherits. */
enum {
    WORKER_CHANNEL_FD = 3,
    WORKER_SETTINGS_FD,
    WORKER_MODEL_FD,
    WORKER_DENIED_LINKS_FD,
    WORKER_FEEDS_FD,
};

#define WORKER_READY "ready"

typedef struct {
    guint64 size;         /* The number of bytes to scan. */
    guint64 message_size; /* The number of bytes that a DKIM signature covers. */
    guint64 scope;        /* A MessageScope, 64 bits wide so that the struct has no padding. */
    /* If not 0, the descriptor is a ReportExchange, and this selects its original, from 1. */
    guint64 original_number;
    guint64 allows_ocr; /* Set only for a spare worker. */
    /* If not 0, the descriptor has this much text for Scanner.link_blocks, and nothing is scanned.
     */
    guint64 link_blocks_size;
} WorkerRequest;

/* The use of the OCR that a scan omitted, since the request did not allow it. */
typedef enum : guint8 {
    OCR_NOT_NEEDED,
    OCR_NEEDED_FOR_CREDIT, /* The message is phish, unless the history gives its sender credit. */
    OCR_NEEDED,
} OcrNeed;

typedef struct {
    guint8 needs_restart; /* Memory grew by more than MAX_GROWTH_KB; restart this worker. */
    OcrNeed ocr_need;
} WorkerResponseHeader;

/*
 * Serves requests until the protocol server closes the channel, then exits the process.
 * Only a spare worker can run OCR.
 */
[[noreturn]] void worker_run(bool is_spare);
