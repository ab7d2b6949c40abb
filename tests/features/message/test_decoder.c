/* Tests the text of documents, and the queue's handling of a decoder that runs more than once. */
#include "features/message/budget.h"
#include "features/message/links.h"
#include "features/mime/attachment_queue.h"
#include "features/mime/message_parser.h"
#include "tests/support/message_case.h"

static const Document *get_document(const Message *message, guint index)
{
    assert_true(index < message->documents->len);
    return message->documents->pdata[index];
}

static void test_text_file_is_separate_from_body([[maybe_unused]] void **state)
{
    static const char mail[] = MULTIPART("mixed") PLAIN
        "Hello" NEXT "Content-Type: text/plain; charset=iso-8859-1; name=a.txt\n\nCaf\xe9" NEXT
        "Content-Type: text/plain; name=blank.txt\n\n " NEXT
        "Content-Type: application/octet-stream; name=b.TXT\n\nSecond" END;
    g_autoptr(Message) message = case_parse_message(bytes_from_string(mail));
    assert_string_equal(message->text->str, "Hello");
    assert_int_equal(message->documents->len, 2);
    assert_string_equal(get_document(message, 0)->name, "a.txt");
    assert_string_equal(get_document(message, 0)->text->str, "Café");
    assert_string_equal(get_document(message, 1)->text->str, "Second");
}

static void test_large_document_keeps_head_and_tail([[maybe_unused]] void **state)
{
    g_autoptr(GString) mail = g_string_new("Content-Type: text/csv; name=a.csv\n\nfirst ");
    while (mail->len < LIMIT_MIB)
        g_string_append(mail, "padding ");
    g_autoptr(Message) message =
        case_parse_message(bytes_from_gstring(g_string_append(mail, "last")));
    const GString *text = get_document(message, 0)->text;
    assert_true(g_str_has_prefix(text->str, "first") && g_str_has_suffix(text->str, "last"));
    assert_true(text->len < 2 * BUDGET_DOCUMENT_TEXT_BYTES);
}

static guint attempt_count;

/* Adds one result of each kind, and then needs more work than the first attempt's quota. */
static AttachmentFlags decode_expensive_file(ParseContext *parser, PartContext part_context,
                                             [[maybe_unused]] const AttachedFile *file)
{
    attempt_count++;
    decoder_add_text(parser, part_context, bytes_from_string("start"));
    decoder_add_uncertain_text(parser, part_context, bytes_from_string("uncertain"));
    AttachedFile member = {
        "member.txt", "text/plain", "", bytes_from_string("member"), bytes_from_string(""), 0};
    decoder_read_embedded(parser, part_context, &member, EMBEDDED_ATTACHMENT);
    member.body = bytes_from_string("Subject: forwarded\n\nhttps://a.example/");
    decoder_read_embedded(parser, part_context, &member, EMBEDDED_MESSAGE);
    if (work_reserve(&parser->work, BUDGET_WORK / 3))
        decoder_add_text(parser, part_context, bytes_from_string("end"));
    return 0;
}

static AttachmentFlags decode_empty_file([[maybe_unused]] ParseContext *parser,
                                         [[maybe_unused]] PartContext part_context,
                                         [[maybe_unused]] const AttachedFile *file)
{
    return 0;
}

static void test_retry_does_not_duplicate_results([[maybe_unused]] void **state)
{
    static const FileFormat expensive = {.schedule = SCHEDULE_DOCUMENT,
                                         .decode = decode_expensive_file};
    static const FileFormat empty = {.schedule = SCHEDULE_DOCUMENT, .decode = decode_empty_file};
    g_autoptr(Message) message = case_parse_message(bytes_from_string(PLAIN "Hello"));
    g_autoptr(GString) attached_text = g_string_new(nullptr);
    g_autoptr(GHashTable) seen_hashes = g_hash_table_new(nullptr, nullptr);
    ParseContext parser = {.message = message,
                           .embedded_reader = &attachment_embedded_reader,
                           .attached_text = attached_text,
                           .seen_hashes = seen_hashes,
                           .work = {.limit = BUDGET_WORK}};
    AttachedFile file = {"outer", "", "", bytes_from_string("x"), bytes_from_string(""), 0};
    /* With four files, the first round has a quarter of the budget. */
    for (guint i = 0; i < 4; i++)
        attachment_queue_add(&parser, (PartContext){.is_attached = true}, &file,
                             i ? &empty : &expensive, nullptr);
    attachment_queue_run(&parser);

    g_autoptr(GString) text = g_string_new(nullptr);
    for (guint i = 0; i < message->documents->len; i++)
        if (get_document(message, i)->text->len)
            g_string_append_printf(text, "[%s]", get_document(message, i)->text->str);
    assert_true(attempt_count > 1);
    assert_string_equal(text->str,
                        "[start\nforwarded\nhttps://a.example/\nend][uncertain][member]");
    assert_int_equal(message->attachments->len, 1);
    assert_int_equal(message->links->len, 1);
    assert_int_equal(attached_text->len, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_text_file_is_separate_from_body),
        cmocka_unit_test(test_large_document_keeps_head_and_tail),
        cmocka_unit_test(test_retry_does_not_duplicate_results),
    };
    return cmocka_run_group_tests(tests, case_set_up_group, case_tear_down_group);
}
