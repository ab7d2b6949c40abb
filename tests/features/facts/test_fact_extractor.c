/* Tests the facts of whole messages, and their serialised form. */
#include "classifier/scan.h"
#include "tests/classifier/default_model.h"
#include "tests/support/assertions.h"

#define SENDER "From: Ann Royle <ann@mail.quernmore.example>\n"

static MessageFacts *extract_facts(const Model *model, FactsScope scope, const char *mail)
{
    LocalConfigSettings settings = {.own_domains =
                                        (const char *const[]){"lanwick.example", nullptr}};
    g_autoptr(LocalConfig) config = local_config_new(&settings, nullptr);
    g_autoptr(Scanner) scanner = scanner_new(model, config);
    scanner->facts_scope = scope;
    g_autoptr(ScanResult) result =
        scanner_scan(scanner, (const guint8 *)mail, strlen(mail), MESSAGE_SCOPE_ALL, false);
    return g_steal_pointer(&result->facts);
}

static const char thread_reply[] = SENDER
    "To: list@other.example, Bo Lindqvist <bo@lanwick.example>\n"
    "Reply-To: ann@mail.quernmore.example, ann.royle@gmail.com\n"
    "Date: Thu, 01 Jan 2026 01:00:00 +0100\nMessage-ID: <3@quernmore.example>\n"
    "In-Reply-To: <2@lanwick.example>\nReferences: <1@quernmore.example>\n <2@lanwick.example>\n"
    "Subject: RE: Tiles\n\nSee https://www.portal.example/a and https://portal.example/b\n";

static void test_date_is_extracted_without_message_id(void **state)
{
    g_autofree MessageFacts *facts = extract_facts(
        *state, FACTS_SCOPE_RECEIVED,
        "From: a@quernmore.example\nDate: Thu, 01 Jan 2026 00:00:00 +0000\n\nHello.\n");
    assert_int_equal(facts->date, 1767225600);
}

static void test_headers_and_links_become_facts(void **state)
{
    g_autofree MessageFacts *facts = extract_facts(*state, FACTS_SCOPE_RECEIVED, thread_reply);
    assert_string_equal(message_facts_get_correspondent(facts, &facts->from), "quernmore.example");
    assert_string_equal(facts->strings + facts->from.name_key, "ann royle");
    assert_int_equal(facts->reply_to_count, 1);
    assert_string_equal(message_facts_get_correspondent(facts, facts->reply_to),
                        "ann.royle@gmail.com");
    assert_string_equal(facts->strings + facts->message_id, "3@quernmore.example");
    assert_int_equal(facts->reference_count, 2);
    assert_string_equal(facts->strings + facts->references[0], "2@lanwick.example");
    assert_string_equal(facts->strings + facts->references[1], "1@quernmore.example");
    assert_string_equal(facts->strings + facts->recipient_domain, "lanwick.example");
    assert_int_equal(facts->link_count, 1);
    assert_string_equal(facts->strings + facts->links[0].site, "portal.example");
    assert_int_equal(facts->recipient_count, 0);
}

static void test_scope_selects_the_facts(void **state)
{
    assert_null(extract_facts(*state, FACTS_SCOPE_NONE, thread_reply));
    g_autofree MessageFacts *facts = extract_facts(*state, FACTS_SCOPE_SENT, thread_reply);
    assert_int_equal(facts->recipient_count, 2);
    assert_string_equal(facts->strings + facts->recipients[1].name_key, "bo llndqvlst");
    assert_int_equal(facts->recipients[1].flags, FACT_HOST_OWN);
}

static void test_headers_set_the_kind_of_message(void **state)
{
    static const struct {
        const char *headers;
        FactFlags expected;
    } cases[] = {
        {SENDER "Auto-Submitted: auto-replied\n", FACT_AUTO_REPLY},
        {SENDER "Subject: Automatische Antwort: Tiles\n", FACT_AUTO_REPLY},
        {SENDER "Auto-Submitted: auto-generated\n", 0},
        {SENDER "Return-Path: <>\n", FACT_BOUNCE},
        {"From: MAILER-DAEMON@quernmore.example\n", FACT_BOUNCE},
        {SENDER "List-Unsubscribe: <mailto:stop@quernmore.example>\n", FACT_BULK},
        {SENDER "List-Post: <mailto:all@lists.example>\n", FACT_DISCUSSION_LIST},
        {SENDER "List-Id: <all.lists.example>\nSender: all@lists.example\n",
         FACT_DISCUSSION_LIST | FACT_BULK},
        {SENDER "Subject: AW: Tiles\n", FACT_REPLY_SUBJECT},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *mail = g_strconcat(cases[i].headers, "\nHello.\n", nullptr);
        g_autofree MessageFacts *facts = extract_facts(*state, FACTS_SCOPE_RECEIVED, mail);
        assert_int_equal(facts->flags, cases[i].expected);
    }
}

static void test_padding_with_links_is_harmless_or_reported(void **state)
{
    for (guint is_reputable = 0; is_reputable < 2; is_reputable++) {
        g_autoptr(GString) mail = g_string_new(SENDER "\n");
        for (guint i = 0; i < 2 * FACTS_MAX_LINKS; i++)
            g_string_append_printf(
                mail, is_reputable ? "https://www.wikipedia.org/%u\n" : "https://pad%u.example/\n",
                i);
        g_string_append(mail, "https://last.example/\n");
        g_autofree MessageFacts *facts = extract_facts(*state, FACTS_SCOPE_RECEIVED, mail->str);
        assert_int_equal(!(facts->flags & FACT_LINKS_OMITTED), is_reputable);
        if (is_reputable)
            assert_string_equal(facts->strings + facts->links[0].site, "last.example");
    }
}

static void test_unpack_rejects_malformed_facts(void **state)
{
    g_autofree MessageFacts *facts = extract_facts(*state, FACTS_SCOPE_SENT, thread_reply);
    g_autofree MessageFacts *copy = g_new(MessageFacts, 1);
    size_t size = message_facts_get_size(facts);
    assert_true(message_facts_unpack(copy, facts, size));
    assert_memory_equal(copy, facts, size);
    for (size_t truncated_size = 0; truncated_size < size; truncated_size++)
        assert_false(message_facts_unpack(copy, facts, truncated_size));
    guint16 *const fields[] = {&facts->from.name,     &facts->reply_to[0].host,
                               &facts->links[0].site, &facts->recipients[1].address,
                               &facts->references[1], &facts->message_id,
                               &facts->link_count,    &facts->account_count,
                               &facts->strings_size};
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++) {
        guint16 original = *fields[i];
        *fields[i] = facts->strings_size + 1;
        assert_false(message_facts_unpack(copy, facts, size));
        *fields[i] = original;
    }
    facts->strings[1] = '\xff';
    assert_false(message_facts_unpack(copy, facts, size));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_date_is_extracted_without_message_id),
        cmocka_unit_test(test_headers_and_links_become_facts),
        cmocka_unit_test(test_scope_selects_the_facts),
        cmocka_unit_test(test_headers_set_the_kind_of_message),
        cmocka_unit_test(test_padding_with_links_is_harmless_or_reported),
        cmocka_unit_test(test_unpack_rejects_malformed_facts),
    };
    return cmocka_run_group_tests(tests, open_default_model, close_default_model);
}
