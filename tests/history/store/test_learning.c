/* Tests what series of messages teach the history, and what withdraws it. */
#include "tests/support/store_fixture.h"

#include "history/store/administration.h"
#include "history/store/history_reader.h"
#include "history/store/learning.h"
#include "history/store/withdrawal.h"

#define SCOPE "example.com"
#define SUPPLIER "supplier.example"

constexpr gint64 FIRST_DAY = 20000;

/*
 * Creates the event that `step` describes: a letter for the kind of message, its day, and options.
 *
 * Kinds: c, s and p are authenticated mail that is clean, suspect or phish; u is unchecked, n is
 * checked and not authenticated, and f fails. w is sent mail, and r replies to the day before's.
 * Options: ! is anomalous, ~ is an impersonation, ? has a look-alike link, + announces a bank
 * change, a capital is a bank account, @ is a link, > is a Reply-To, i is imported, and = has an
 * account that differs from those of the supplier for which an invoicing service sends.
 * $ concerns an invoice.
 */
static HistoryEvent *create_event(const char *step)
{
    char *options;
    gint64 day = g_ascii_strtoll(step + 1, &options, 10);
    bool is_sent = strchr("wr", *step);
    MessageFacts facts;
    message_facts_init(&facts);
    FactMailbox supplier = {.address = message_facts_add_string(&facts, "ann@" SUPPLIER),
                            .domain = message_facts_add_string(&facts, SUPPLIER),
                            .name_key = message_facts_add_string(&facts, "ann lee")};
    supplier.correspondent = supplier.domain;
    facts.from = is_sent ? (FactMailbox){.address = message_facts_add_string(&facts, "d@" SCOPE),
                                         .domain = message_facts_add_string(&facts, SCOPE)}
                         : supplier;
    facts.from.correspondent = facts.from.domain;
    g_autofree char *id = g_strdup_printf("%d@%d", (int)day, is_sent);
    g_autofree char *answered_id = g_strdup_printf("%d@0", (int)day - 1);
    facts.message_id = message_facts_add_string(&facts, id);
    if (*step == 'r')
        facts.references[facts.reference_count++] = message_facts_add_string(&facts, answered_id);
    for (const char *option = options; *option; option++)
        if (g_ascii_isupper(*option))
            facts.accounts[facts.account_count++] =
                (FactAccount){.id = message_facts_add_string(&facts, (char[]){*option, '\0'})};
    if (strchr(options, '@'))
        facts.links[facts.link_count++] =
            (FactLink){.site = message_facts_add_string(&facts, "link.example")};
    if (strchr(options, '>'))
        facts.reply_to[facts.reply_to_count++] =
            (FactMailbox){.correspondent = message_facts_add_string(&facts, "desk.example")};
    facts.flags = strchr(options, '+') ? FACT_ANNOUNCES_BANK_CHANGE : 0;
    facts.flags |= strchr(options, '$') ? FACT_CONCERNS_INVOICE : 0;

    HistoryEvent *event = history_event_new(&facts, is_sent);
    event->time = (FIRST_DAY + day) * HISTORY_DAY_SECONDS;
    event->verdict = *step == 'p' ? VERDICT_PHISH : *step == 's' ? VERDICT_SUSPECT : VERDICT_CLEAN;
    event->authentication = strchr("csp", *step) ? AUTH_PASS
                            : *step == 'n'       ? AUTH_NONE
                            : *step == 'f'       ? AUTH_FAIL
                                                 : AUTH_UNKNOWN;
    event->is_anomalous = strchr(options, '!');
    event->is_imported = strchr(options, 'i');
    event->has_new_account = strchr(options, '=');
    event->has_lookalike = strchr(options, '?');
    (is_sent ? history_event_add_recipient(event, &facts, &supplier) : &event->sender)
        ->is_impersonation = strchr(options, '~');
    return event;
}

/*
 * A step is a message, `accept`, `forget`, or a message after "release:", "confirm:" (by the
 * administrator), "report:" (by a recipient) or "undo:".
 */
static void run_step(Db *db, const char *step)
{
    HistoryBatch *batch = history_batch_begin(db);
    if (g_str_equal(step, "accept")) {
        history_accept(batch, &(HistorySubject){SUPPLIER, .scope = SCOPE},
                       (FIRST_DAY + 500) * HISTORY_DAY_SECONDS);
    } else if (g_str_equal(step, "forget")) {
        history_forget(batch, &(HistorySubject){.correspondent = SUPPLIER});
    } else if (strchr(step, ':')) {
        g_autoptr(HistoryEvent) original = create_event(strchr(step, ':') + 1);
        g_autofree char *text = history_event_serialise(original);
        g_autoptr(HistoryEvent) event = history_event_parse(text);
        if (g_str_has_prefix(step, "release"))
            history_learn_release(batch, SCOPE, event);
        else if (g_str_has_prefix(step, "undo"))
            history_undo_withdrawal(batch, event);
        else
            history_withdraw(batch, event, g_str_has_prefix(step, "report"));
    } else {
        g_autoptr(HistoryEvent) event = create_event(step);
        history_learn(batch, SCOPE, event);
    }
    assert_true(history_batch_commit(batch, nullptr));
}

static char *describe_supplier(const HistoryIndex *index)
{
    const HistoryView view = {index, SCOPE};
    HistoryState state = history_get_correspondent(view, SUPPLIER);
    GString *out = g_string_new(state & HISTORY_ESTABLISHED ? "established"
                                : state                     ? "seen"
                                                            : "unknown");
    char domain[HISTORY_DOMAIN_SIZE];
    if (history_find_contact_name(view, "ann lee", domain) && g_str_equal(domain, SUPPLIER))
        g_string_append(out, " name");
    g_string_append(out, state & HISTORY_ALWAYS_AUTHENTICATED ? " always" : "");
    g_string_append(out, state & HISTORY_REPORTED ? " reported" : "");
    if (history_has_detail(view, SUPPLIER, RECORD_LINK_SITE, "link.example"))
        g_string_append(out, " link");
    g_string_append(out, state & HISTORY_HAS_ACCOUNT ? " accounts:" : "");
    for (char account[] = "A"; *account <= 'C'; ++*account)
        if (history_has_detail(view, SUPPLIER, RECORD_ACCOUNT, account))
            g_string_append(out, account);
    if (history_has_detail(view, SUPPLIER, RECORD_REPLY_TO, "desk.example"))
        g_string_append(out, " reply-to");
    if (history_has_detail(view, SUPPLIER, RECORD_UNVERIFIED_ACCOUNT, "A"))
        g_string_append(out, " repeated");
    if (history_has_detail(view, SUPPLIER, RECORD_ACCOUNTLESS_INVOICE, ""))
        g_string_append(out, " accountless");
    g_string_append(out, history_is_own_account(view, "A") ? " own" : "");
    assert_int_equal(history_get_correspondent((HistoryView){index, "example.net"}, SUPPLIER), 0);
    return g_string_free(out, false);
}

typedef struct {
    const char *steps, *expected;
} Case;

/* Checks each case on a loaded index, and on one that followed the change log. */
static void check_cases(Fixture *fixture, const Case *cases, size_t count)
{
    g_autoptr(Settings) settings = settings_parse("history_retention = 36500d", "test", nullptr);
    Db *db = fixture->db;
    for (const Case *test = cases; test < cases + count; test++) {
        HistoryBatch *batch = history_batch_begin(db);
        history_forget(batch, &(HistorySubject){.correspondent = SUPPLIER});
        history_forget(batch, &(HistorySubject){.correspondent = SCOPE});
        HistoryVersion old_version, version;
        assert_true(history_batch_commit(batch, nullptr));
        assert_true(history_read_version(db, &old_version, nullptr));
        g_autoptr(HistoryIndex) followed = history_load_index(db, settings, &old_version, nullptr);
        g_auto(GStrv) steps = g_strsplit(test->steps, " ", -1);
        for (char **step = steps; *step; step++)
            run_step(db, *step);

        assert_true(history_read_version(db, &version, nullptr));
        g_autoptr(GArray) changes = history_read_changes(db, &old_version, &version, nullptr);
        for (guint i = 0; i < changes->len; i++) {
            const HistoryChange *change = &g_array_index(changes, HistoryChange, i);
            history_index_set(followed, change->key, change->state, change->domain);
        }
        g_autoptr(HistoryIndex) loaded = history_load_index(db, settings, &version, nullptr);
        g_autofree char *actual = describe_supplier(loaded);
        g_autofree char *followed_actual = describe_supplier(followed);
        if (!g_str_equal(actual, test->expected))
            fail_msg("\"%s\" gives \"%s\", expected \"%s\"", test->steps, actual, test->expected);
        assert_string_equal(followed_actual, actual);
    }
}

#define CHECK_CASES(state, ...)                                                                    \
    check_cases(*(state), (const Case[]){__VA_ARGS__},                                             \
                sizeof((const Case[]){__VA_ARGS__}) / sizeof(Case))

/* clang-format off */
static void test_received_mail_establishes_after_weeks(void **state)
{
    CHECK_CASES(state,
        {"c0 c7 c14", "established name always"},
        {"c0 c0 c0 c0 c0", "seen"},
        {"c0 c1 c2 c3 c13", "seen always"},
        {"c0 c30", "seen"},
        {"u0 u10 u20 u30", "unknown"},
        {"n0 n10 f20 f30", "unknown"},
        {"p0 p10 p20 p30", "unknown"},
        {"s0 s7 s14", "seen always"},
        {"s0 s10 s21", "established name always"},
        {"c0~ c10~ c20~ c30~ s40!~", "unknown"},
        {"c0 c1 c2 c3 c4 c5 c6 c7 c8 c9 c10 c11 c12 c13 c14", "established name always"});
}

static void test_one_reply_does_not_establish(void **state)
{
    CHECK_CASES(state,
        {"w0", "established name"},
        {"w0~", "unknown"},
        {"r1", "seen"},
        {"c0 r1", "seen"},
        {"u0 w1", "seen"},
        {"n0 w0", "seen"},
        {"s0! r1 r2 r3", "seen"},
        {"c0 r1 r2 r3", "established name"},
        {"c0 r1 r8", "established name"},
        {"c0~ r1~ r61~", "established name"},
        {"c0~ r1~ r8~ r15~", "unknown"},
        {"c0~ r1~ r8~ r15~ r29~", "established name"});
}

static void test_forged_mail_does_not_change_authentication(void **state)
{
    CHECK_CASES(state,
        {"c0 c7 c14 n15 f16 n17", "established name always"},
        {"c0 n3 c7 c14", "established name"},
        {"c0 f3 c7 c14", "established name always"},
        {"c0 n3 c7 c14 c31", "established name always"},
        {"c0 n3 n4 c7 c14 c100", "established name"},
        {"c0 n3 n4 c7 c14 c200", "established name always"},
        {"c0 c7 c14 release:n15", "established name"});
}

static void test_changed_account_needs_administrator(void **state)
{
    CHECK_CASES(state,
        {"c0$ c7$ c14$", "established name always"},
        {"c0$A c15$ c30$ c45$", "established name always accounts:A"},
        {"c0$ c15$ c30$ s40!=A s50!=A", "established name always accountless"},
        {"c0$ c15$ c30$ s40!=A s70!=A", "established name always accounts:A accountless"},
        {"c0$ c15$ c30$ s40!=A accept", "established name always accounts:A accountless"},
        {"c0A", "seen accounts:A"},
        {"w0 c1A s2!iB s20!iB s40!iB s60!iB r61", "established name always accounts:A"},
        {"w0 c1A s10!B c20A s30!B c40A s50!B", "established name always accounts:AB"},
        {"w0 c1A s10!B s30!B s50!B s70!B", "established name always accounts:A"},
        {"w0 c1A c2A c3A s10!B c20A s30!B c40A s50!B", "established name always accounts:A"},
        {"w0 s1!=B s40!=B s80!=B", "established name always"},
        {"w0 s1!=iB s40!=iB s80!=iB", "established name always"},
        {"w0 c1A s10!iB c20A s40!iB", "established name always accounts:AB"},
        {"w0 c1A s10!B s30!B s50!B s70!B", "established name always accounts:A"},
        {"w0 c1A s2!B c3A s4!B c5A s6!B", "established name always accounts:A"},
        {"c0A c7A c14A s15!B c20A s30!B c40A s50!B c60A s70!B", "established name always accounts:A"},
        {"w0 c1A s10!iB c20A s30!iB c40A s50!iB c60A s70!iB confirm:s30B c99", "established name always accounts:A"},
        {"w0 u1A u9A u10!B u20A u30!B u40A u50!B", "established name accounts:A"},
        {"w0 u1iA u10iB u20iA u30!iB u40iA u50!iB", "established name accounts:AB"},
        {"w0 c1A s10!iB c20A s30!iB c40A s50!iB", "established name always accounts:AB"},
        {"w0 c1A s10!i+B c20A s30!iB c40A s50!iB c60A s70!iB", "established name always accounts:A"},
        {"c0A c7A c14A s15!iB c20A s30!iB c40A s50!iB", "established name always accounts:A"},
        {"w0 c1A s2!B accept", "established name accounts:AB"},
        {"w0 c1A p2!B accept", "established name accounts:AB"},
        {"w0 c1A s2!B release:s2B", "established name accounts:AB"},
        {"w0 c1A s2!B s3!C accept accept", "established name always accounts:AC"},
        {"w0 c1A s2!B f3!C u4!C accept", "established name accounts:AB"},
        {"w0 c1A s2!B confirm:s2B accept", "established name accounts:A"},
        {"w0 s1!+B c2B c30B", "established name always"},
        {"w0 c1A s10!iB c20A p30!iB c40A s50!iB", "established name always accounts:A"},
        {"w0 s1!A s8!A", "established name"},
        {"w0 s1!A s30!A", "established name accounts:A"},
        {"w0 s1!?A s30!?A", "established name"},
        {"w0 p1A p30A", "established name"},
        {"w0 u1A", "established name"},
        {"w0 u1A u30A", "established name accounts:A"},
        {"w0 f1A f30A", "established name"},
        {"u1A u30A w31", "seen"},
        {"w0A w30A", "established name own"},
        {"r1A r30A", "established name"});
}

static void test_unauthenticated_account_never_goes_on_record(void **state)
{
    CHECK_CASES(state,
        {"n0A n14A n28A", "unknown repeated"},
        {"u0A u14A u28A w30 w40", "established name repeated"},
        {"n0A n1A n2A n20A", "unknown"},
        {"f0A f14A f28A", "unknown"},
        {"n0~A n14~A n28~A", "unknown"},
        {"n0!A n14!A n28!A", "unknown"},
        {"c0 n1A n15A n29A", "seen"},
        {"n0A n14A n28A confirm:n0A", "unknown"});
}

static void test_link_site_needs_recurrence(void **state)
{
    CHECK_CASES(state,
        {"w0 c1@ c1@ c2@", "established name"},
        {"w0 c1@ c8@", "established name link"},
        {"w0 s1@ s8@", "established name"},
        {"w0 s1@ s8@ s22@", "established name always link"},
        {"w0 s1!@ s8!@ s22!@", "established name always link"},
        {"w0 s1!?@ s8!?@ s22!?@", "established name always"},
        {"w0 c1 u2@ u30@", "established name"});
}

static void test_only_first_reply_to_is_known_at_once(void **state)
{
    CHECK_CASES(state,
        {"w0 c1>", "established name reply-to"},
        {"w0 c1 c2>", "established name"},
        {"w0 s1>", "established name"},
        {"w0 u1>", "established name"});
}

static void test_confirmation_withdraws_what_message_taught(void **state)
{
    CHECK_CASES(state,
        {"c0 c7 c14 confirm:c14", "seen reported"},
        {"c0A r1 confirm:c0A", "unknown"},
        {"c0 w1 confirm:c0", "seen reported"},
        {"c0 c7 confirm:c7 c7 c14", "seen reported"},
        {"s0 s10 s20 s30 s40 confirm:s40", "seen name always reported"},
        {"s0 r1 s10 s20 s30 s40 confirm:s40", "established name always reported"},
        {"c0A c7A c14A c20@ c27@ confirm:c20@", "established name always reported accounts:A"},
        {"c0A c7A c14A c20@ confirm:c20@ c50", "established name always accounts:A"},
        {"w0 c1B c9B confirm:c1B", "established name reported"},
        {"c0A c7A c14A confirm:f20A", "established name always accounts:A"},
        {"release:s0A confirm:s0A", "unknown"},
        {"f0~ f1~ release:f1", "established name"},
        {"f0~ f1~ confirm:f0 release:f1", "unknown"},
        {"s0~ s1~ confirm:s0 release:s1", "unknown"},
        {"f0~ f1~ release:f1 confirm:f0", "unknown name"},
        {"f0~ f1~ confirm:f0 accept", "established"},
        {"s0A confirm:s0A release:s0A", "established name accounts:A"});
}

static void test_undo_restores_what_a_recipient_withdrew(void **state)
{
    CHECK_CASES(state,
        {"c0 c7 c14 report:c14", "seen reported"},
        {"c0 c7 c14 report:c14 undo:c14", "established name always"},
        {"c0 c7 c14 report:c14 report:c14 undo:c14", "established name always"},
        {"c0 c7 c14 report:c14 undo:c14 report:c14", "seen reported"},
        {"w0 c1B@> c9B@ report:c1B@>", "established name reported"},
        {"w0 c1B@> c9B@ report:c1B@> undo:c1B@>", "established name link accounts:B reply-to"},
        {"c0A r1 report:c0A undo:c0A", "seen accounts:A"},
        {"c0 c7 c14 report:c7 report:c14 undo:c14", "seen name reported"},
        {"w0 c1A s2!B report:s2B undo:s2B accept", "established name accounts:AB"},
        {"c0 c7 c14 report:c14 confirm:c14 undo:c14", "seen reported"},
        {"c0 c7 c14 confirm:c14 report:c14 undo:c14", "seen reported"},
        {"c0A c7 c14 report:c0A forget undo:c0A", "unknown"});
}
/* clang-format on */

static void test_automatic_mail_teaches_nothing([[maybe_unused]] void **state)
{
    MessageFacts facts;
    message_facts_init(&facts);
    facts.from.address = message_facts_add_string(&facts, "ann@" SUPPLIER);
    facts.from.domain = message_facts_add_string(&facts, SUPPLIER);
    const FactFlags flags[] = {FACT_AUTO_REPLY, FACT_BOUNCE, FACT_BULK};
    for (size_t i = 0; i < G_N_ELEMENTS(flags); i++) {
        facts.flags = flags[i];
        assert_null(history_event_new(&facts, true));
        g_autoptr(HistoryEvent) received = history_event_new(&facts, false);
        assert_int_equal(received != nullptr, flags[i] == FACT_BULK);
    }
}

static void test_incomplete_change_log_requires_reload(void **state)
{
    Db *db = ((Fixture *)*state)->db;
    HistoryVersion empty_version, old_version, version;
    assert_true(history_read_version(db, &empty_version, nullptr));
    run_step(db, "c0");
    assert_true(history_read_version(db, &old_version, nullptr));
    run_step(db, "w0");
    assert_true(history_read_version(db, &version, nullptr));
    assert_null(history_read_changes(db, &empty_version, &version, nullptr));
    assert_null(history_read_changes(db, &version, &old_version, nullptr));
    assert_true(db_run(db, "DELETE FROM history_changes WHERE revision <= ?",
                       DB_ARGS(db_value_from_integer(old_version.revision + 1)), nullptr));
    assert_null(history_read_changes(db, &old_version, &version, nullptr));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(test_received_mail_establishes_after_weeks),
        FIXTURE_TEST(test_one_reply_does_not_establish),
        FIXTURE_TEST(test_forged_mail_does_not_change_authentication),
        FIXTURE_TEST(test_changed_account_needs_administrator),
        FIXTURE_TEST(test_unauthenticated_account_never_goes_on_record),
        FIXTURE_TEST(test_link_site_needs_recurrence),
        FIXTURE_TEST(test_only_first_reply_to_is_known_at_once),
        FIXTURE_TEST(test_confirmation_withdraws_what_message_taught),
        FIXTURE_TEST(test_undo_restores_what_a_recipient_withdrew),
        cmocka_unit_test(test_automatic_mail_teaches_nothing),
        FIXTURE_TEST(test_incomplete_change_log_requires_reload),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
