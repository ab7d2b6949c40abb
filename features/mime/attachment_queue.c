/*
 * Schedules attachment decoding. Ham can contain more archives, PDFs and images than the budget
 * covers, so skipping some sets no limit up to LIMIT_QUEUED_FILES. The schedule therefore has to
 * prevent padding files from starving a malicious file.
 */
#include "features/mime/attachment_queue.h"

#include "features/message/budget.h"
#include "features/message/message_text.h"

constexpr int QUOTA_GROWTH = 4;

/* What one attempt to decode a file added to the message, apart from links, which are unique. */
typedef struct {
    Attachment *first_member; /* The first of `member_count` consecutive attachments. */
    guint member_count;
    guint first_document; /* Range in Message.documents. */
    guint document_end;
    size_t text_size;
} Attempt;

typedef struct {
    AttachedFile file;
    PartContext part_context;
    const FileFormat *format;
    Attachment *attachment;
    Attempt attempt; /* The attempt whose results are in the message. */
    gint64 min_work; /* Work quota that the next attempt must exceed. */
    bool is_done;
} QueuedFile;

static void free_queued_file(QueuedFile *queued)
{
    g_free((char *)queued->file.name);
    g_free((char *)queued->file.type);
    g_free((char *)queued->file.charset);
    g_free(queued);
}

void attachment_queue_add(ParseContext *parser, PartContext part_context, const AttachedFile *file,
                          const FileFormat *format, Attachment *attachment)
{
    part_context.is_bulk = true;
    part_context.is_retriable = format->schedule != SCHEDULE_ONCE;
    /* Each attempt gets a new Document, so that its text can be discarded. */
    part_context.document = nullptr;
    QueuedFile *queued = g_new(QueuedFile, 1);
    *queued = (QueuedFile){
        .file = {g_strdup(file->name), g_strdup(file->type), g_strdup(file->charset), file->body,
                 file->encoding, 0},
        .part_context = part_context,
        .format = format,
        .attachment = attachment,
        .min_work = format->min_byte_cost * (gint64)file->body.size,
    };
    if (!parser->queued_files)
        parser->queued_files = g_ptr_array_new_with_free_func((GDestroyNotify)free_queued_file);
    g_ptr_array_add(parser->queued_files, queued);
}

static Attempt run_attempt(ParseContext *parser, const QueuedFile *queued)
{
    GPtrArray *attachments = parser->message->attachments;
    GPtrArray *documents = parser->message->documents;
    /* The members of a file are inserted immediately after it in the list. */
    guint index;
    index =
        g_ptr_array_find(attachments, queued->attachment, &index) ? index + 1 : attachments->len;
    parser->attachment_index = index;
    work_charge(&parser->work, 2 * attachments->len);

    Attempt attempt = {.first_document = documents->len};
    AttachmentFlags flags =
        attachment_decode(parser, queued->part_context, &queued->file, queued->format);
    if (queued->attachment)
        queued->attachment->flags |= flags;
    attempt.member_count = parser->attachment_index - index;
    attempt.first_member = attempt.member_count ? attachments->pdata[index] : nullptr;
    attempt.document_end = documents->len;
    for (guint i = attempt.first_document; i < attempt.document_end; i++)
        attempt.text_size += ((const Document *)documents->pdata[i])->text->len;
    return attempt;
}

static void discard_attempt(ParseContext *parser, const Attempt *attempt)
{
    Message *message = parser->message;
    guint index;
    if (attempt->member_count &&
        g_ptr_array_find(message->attachments, attempt->first_member, &index))
        g_ptr_array_remove_range(message->attachments, index, attempt->member_count);
    for (guint i = attempt->first_document; i < attempt->document_end; i++)
        message_text_clear_document(parser, message->documents->pdata[i]);
}

static void try_decode_file(ParseContext *parser, QueuedFile *queued, gint64 quota)
{
    WorkBudget *work = &parser->work;
    quota = MIN(quota, work_get_remaining(work));
    if (queued->is_done || quota <= queued->min_work)
        return;
    gint64 start = work->used;
    work->required_limit = 0;
    WorkScope outer = work_begin_scope(work, quota);
    Attempt attempt = run_attempt(parser, queued);
    queued->is_done = !work_end_scope(work, outer);
    queued->min_work = MAX(quota, work->required_limit - start);

    /* A later attempt has a larger quota, but the deadline can still end it earlier. */
    bool is_shorter = attempt.text_size < queued->attempt.text_size &&
                      attempt.member_count <= queued->attempt.member_count;
    discard_attempt(parser, is_shorter ? &attempt : &queued->attempt);
    if (!is_shorter)
        queued->attempt = attempt;
}

static void run_round(ParseContext *parser, GPtrArray *files, bool reversed, gint64 round_quota,
                      gint64 file_quota)
{
    WorkScope outer = work_begin_scope(&parser->work, round_quota);
    for (guint i = 0; i < files->len; i++)
        try_decode_file(parser, files->pdata[reversed ? files->len - 1 - i : i], file_quota);
    work_end_scope(&parser->work, outer);
}

/*
 * An attempt that exhausted its quota is retried with a larger one, whose results replace its own.
 * `files` are tried in forward order, in reverse order, then by ascending cost. To starve a file,
 * padding files must both precede and follow it, and have a similar cost.
 */
static void decode_files_with_retries(ParseContext *parser, GPtrArray *files, gint64 max_work)
{
    WorkBudget *work = &parser->work;
    WorkScope outer = work_begin_scope(work, max_work);
    run_round(parser, files, false, max_work / CLAMP(files->len, 1, 4), max_work);
    run_round(parser, files, true, max_work / 4, max_work);
    for (gint64 quota = WORK_MILLISECOND / 4; quota < QUOTA_GROWTH * max_work;
         quota *= QUOTA_GROWTH)
        run_round(parser, files, false, max_work, quota);
    work_end_scope(work, outer);
    guint attached_count = 0;
    bool is_complete = true;
    for (guint i = 0; i < files->len; i++) {
        const QueuedFile *queued = files->pdata[i];
        attached_count += queued->attachment != nullptr;
        is_complete &= queued->is_done;
    }
    if (!is_complete && attached_count > LIMIT_QUEUED_FILES)
        parse_context_record_limit(parser,
                                   "the message has too many PDFs or images to read in full");
}

static int compare_file_sizes(const void *first, const void *second)
{
    size_t first_size = (*(QueuedFile *const *)first)->file.body.size;
    size_t second_size = (*(QueuedFile *const *)second)->file.body.size;
    return (first_size > second_size) - (first_size < second_size);
}

/* Decodes `files` in ascending size, each with an equal fraction of the remaining work. */
static void decode_files_once(ParseContext *parser, GPtrArray *files, gint64 max_work)
{
    WorkBudget *work = &parser->work;
    WorkScope outer = work_begin_scope(work, max_work);
    g_ptr_array_sort(files, compare_file_sizes);
    for (guint i = 0; i < files->len; i++)
        try_decode_file(parser, files->pdata[i], work_get_remaining(work) / (files->len - i));
    work_end_scope(work, outer);
}

void attachment_queue_run(ParseContext *parser)
{
    g_autoptr(GPtrArray) files = g_steal_pointer(&parser->queued_files);
    if (!files)
        return;
    g_autoptr(GPtrArray) documents = g_ptr_array_new();
    g_autoptr(GPtrArray) images = g_ptr_array_new();
    g_autoptr(GPtrArray) others = g_ptr_array_new();
    for (guint i = 0; i < files->len; i++) {
        QueuedFile *queued = files->pdata[i];
        g_ptr_array_add(queued->format->schedule == SCHEDULE_DOCUMENT ? documents
                        : queued->format->schedule == SCHEDULE_IMAGE  ? images
                                                                      : others,
                        queued);
    }
    WorkBudget *work = &parser->work;
    work_set_deadline(work, BUDGET_CPU_TIME);
    decode_files_once(parser, others,
                      work_get_remaining(work) / (documents->len || images->len ? 2 : 1));
    decode_files_with_retries(parser, documents, work_get_remaining(work) / (images->len ? 2 : 1));
    decode_files_with_retries(parser, images, work_get_remaining(work));
}
