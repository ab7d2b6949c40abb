/* Builds the history of the tests' site, and compares assessments with the expected ones. */
#include "tests/history/assess/assess_fixture.h"

#include "base/i18n/sentence.h"
#include "features/facts/display_name.h"
#include "tests/classifier/default_model.h"

static void add_record(HistoryIndex *index, RecordKind kind, const char *first, const char *second,
                       HistoryState state, const char *domain)
{
    HistoryKey key =
        history_compute_key(history_index_get_hasher(index), kind, SITE, first, second);
    history_index_set(index, key, HISTORY_KNOWN | state, domain);
}

static void add_name(HistoryIndex *index, RecordKind kind, const char *name, const char *domain)
{
    DisplayName display_name = display_name_compute_key(name);
    add_record(index, kind, display_name.key, "", 0, domain);
}

static HistoryIndex *create_index(void)
{
    constexpr HistoryState REGULAR =
        HISTORY_ESTABLISHED | HISTORY_AUTHENTICATED | HISTORY_ALWAYS_AUTHENTICATED;
    HistoryHasher hasher;
    history_hasher_init(&hasher, "secret");
    HistoryIndex *index =
        history_index_new(&hasher, (const char *const[]){"pellbank.example", nullptr},
                          (const char *const[]){SITE, nullptr});
    add_record(index, RECORD_SCOPE, "", "", HISTORY_ESTABLISHED, SITE);
    add_record(index, RECORD_CORRESPONDENT, SUPPLIER, "", REGULAR | HISTORY_HAS_ACCOUNT, SUPPLIER);
    add_record(index, RECORD_CORRESPONDENT, "harwell.example", "", REGULAR, "harwell.example");
    add_record(index, RECORD_CORRESPONDENT, "tolvane.example", "", REGULAR, "tolvane.example");
    add_record(index, RECORD_ACCOUNTLESS_INVOICE, "tolvane.example", "", 0, "");
    add_record(index, RECORD_CORRESPONDENT, "stolen.example", "", REGULAR | HISTORY_REPORTED,
               "stolen.example");
    add_record(index, RECORD_CORRESPONDENT, "ebay.com", "", REGULAR, "ebay.com");
    add_record(index, RECORD_CORRESPONDENT, "cy.dace@gmail.com", "", REGULAR, "");
    add_record(index, RECORD_CORRESPONDENT, "oakhurst-joinery.example", "",
               HISTORY_ESTABLISHED | HISTORY_WRITTEN_TO | HISTORY_HAS_ACCOUNT,
               "oakhurst-joinery.example");
    add_record(index, RECORD_ACCOUNT, "oakhurst-joinery.example", "98765432", 0, "");
    add_record(index, RECORD_ACCOUNT, "oakhurst-joinery.example", "123456", 0, "");
    add_record(index, RECORD_UNVERIFIED_ACCOUNT, "pest-control.example", "98765432", 0, "");
    add_record(index, RECORD_CORRESPONDENT, "pellbank.example", "", HISTORY_AUTHENTICATED, "");
    add_record(index, RECORD_ACCOUNT, SUPPLIER, "98765432", 0, "");
    add_record(index, RECORD_ACCOUNT, SUPPLIER, "123456", 0, "");
    add_record(index, RECORD_LINK_SITE, SUPPLIER, "billing-portal.example", 0, "");
    add_record(index, RECORD_LINK_SITE, SUPPLIER, "docs.google.com", 0, "");
    add_record(index, RECORD_REPLY_TO, SUPPLIER, "factoring.example", 0, "");
    add_record(index, RECORD_OWN_ACCOUNT, "30001234567", "", 0, "");
    add_record(index, RECORD_THREAD, "order@" SITE, "", 0, "");
    add_record(index, RECORD_THREAD, "order@" SITE, SUPPLIER, 0, "");
    add_name(index, RECORD_CONTACT_NAME, "Ann Royle", SUPPLIER);
    add_name(index, RECORD_CONTACT_NAME, "Di Vale", "labs-vallin.example");
    add_name(index, RECORD_CONTACT_NAME, "Cy Dace", "gmail.com");
    add_name(index, RECORD_COLLEAGUE_NAME, "Bo Lindqvist", "");
    return index;
}

int set_up_assess_group(void **state)
{
    Fixture *fixture = *state = g_new(Fixture, 1);
    void *model = nullptr;
    if (open_default_model(&model) != 0)
        return -1;
    fixture->model = model;
    fixture->config = local_config_new(
        &(LocalConfigSettings){.own_domains = (const char *const[]){SITE, nullptr}}, nullptr);
    fixture->scanner = scanner_new(fixture->model, fixture->config);
    fixture->scanner->facts_scope = FACTS_SCOPE_RECEIVED;
    fixture->index = create_index();
    return 0;
}

int tear_down_assess_group(void **state)
{
    Fixture *fixture = *state;
    history_index_free(fixture->index);
    scanner_free(fixture->scanner);
    local_config_free(fixture->config);
    model_free(fixture->model);
    g_free(fixture);
    return 0;
}

void assess_case(const Fixture *fixture, const char *scope, const AssessCase *row, double score,
                 Assessment *assessment)
{
    g_autoptr(ScanResult) result = scanner_scan(fixture->scanner, (const guint8 *)row->mail,
                                                strlen(row->mail), MESSAGE_SCOPE_ALL, false);
    AssessmentInput input = {{fixture->index, scope},
                             result->facts,
                             row->authentication ? row->authentication : AUTH_PASS,
                             score,
                             THRESHOLDS};
    history_assess(&input, assessment);
}

void check_cases(const Fixture *fixture, const AssessCase *cases, size_t count, double score,
                 Verdict expected)
{
    guint failure_count = 0;
    for (const AssessCase *row = cases; row < cases + count; row++) {
        Assessment assessment;
        assess_case(fixture, SITE, row, score, &assessment);
        g_autoptr(GString) codes = g_string_new(nullptr);
        for (guint i = 0; i < assessment.reason_count; i++)
            g_string_append_printf(codes, "%s%s", i ? " " : "", assessment.reasons[i].code);
        Verdict verdict = verdict_from_score(assessment.score, false, THRESHOLDS);
        g_autofree char *detail = sentence_render(
            assessment.reason_count ? assessment.reasons[0].sentence : "", LANGUAGE_ENGLISH);
        if (verdict != expected || strcmp(codes->str, row->codes ? row->codes : "") != 0 ||
            (row->detail && !strstr(detail, row->detail))) {
            print_error("%s\ngives %s with \"%s\"\n\n", row->mail, verdict_get_name(verdict),
                        codes->str);
            failure_count++;
        }
    }
    assert_int_equal(failure_count, 0);
}
