/* Tests the search for the known domain that a new domain resembles. */
#include "features/url/url.h"
#include "history/lookalike/lookalike.h"
#include "tests/support/assertions.h"

static const char *const known_domains[] = {"quernmore-tiles.example",
                                            "harwellfreight.example",
                                            "lanwick.example",
                                            "orlo.example",
                                            "abc.example",
                                            "kite-consulting.example",
                                            "logistics.example",
                                            "school12.example",
                                            "forgotten.example",
                                            "xn--mller-bau-q9a.example"};

static bool accept_domain(const char *domain, [[maybe_unused]] const void *context)
{
    return strcmp(domain, "forgotten.example") != 0;
}

static Lookalike find_lookalike(const LookalikeIndex *index, const char *name)
{
    g_autofree char *host = host_canonicalise(name, strlen(name));
    return lookalike_find(index, host, host_get_registrable_domain(host), accept_domain, nullptr);
}

static LookalikeIndex *create_index(void)
{
    LookalikeIndex *index = lookalike_index_new();
    for (size_t i = 0; i < G_N_ELEMENTS(known_domains); i++)
        lookalike_index_add(index, known_domains[i]);
    return index;
}

static void test_each_kind_of_resemblance_is_found([[maybe_unused]] void **state)
{
    static const struct {
        const char *host;
        LookalikeKind kind;
        bool is_strong;
        size_t known_index;
    } cases[] = {
        {"quernmore-ti1es.example", LOOKALIKE_HOMOGLYPH, true, 0},
        {"quemmore-tiles.example", LOOKALIKE_HOMOGLYPH, true, 0},
        {"quernrnore-tiles.example", LOOKALIKE_HOMOGLYPH, true, 0},
        {"quernmoretiles.example", LOOKALIKE_HOMOGLYPH, true, 0},
        {"quеrnmоre-tiles.example", LOOKALIKE_HOMOGLYPH, true, 0},
        {"harwell-freight.test", LOOKALIKE_HOMOGLYPH, true, 1},
        {"lanvvick.example", LOOKALIKE_HOMOGLYPH, true, 2},
        {"muller-bau.example", LOOKALIKE_HOMOGLYPH, true, 9},
        {"mail.lanwick.test", LOOKALIKE_SUFFIX, true, 2},
        {"tiles-quernmore.example", LOOKALIKE_TYPO, true, 0},
        {"harwelfreight-billing.example", LOOKALIKE_TYPO, true, 1},
        {"kite-consultng.example", LOOKALIKE_TYPO, true, 5},
        {"quernmore-tiles-billing.example", LOOKALIKE_ADDED_QUALIFIER, true, 0},
        {"lanwickltd.example", LOOKALIKE_ADDED_QUALIFIER, true, 2},
        {"secure-lanwick-pay.example", LOOKALIKE_ADDED_QUALIFIER, true, 2},
        {"harwellfreightnorth.example", LOOKALIKE_ADDED_WORD, true, 1},
        {"lanwick.co.test", LOOKALIKE_SUFFIX, true, 2},
        {"lanwick.example.files.test", LOOKALIKE_SUBDOMAIN, true, 2},

        {"lanwick.files.test", LOOKALIKE_SUBDOMAIN, false, 2},
        {"lanwick-roofing.example", LOOKALIKE_ADDED_WORD, false, 2},
        {"quernmore.example", LOOKALIKE_OTHER_WORD, false, 0},
        {"harwell-billing.example", LOOKALIKE_OTHER_WORD, false, 1},
        {"kate-consulting.example", LOOKALIKE_TYPO, false, 5},
        {"orlo.test", LOOKALIKE_SUFFIX, false, 3},
    };
    g_autoptr(LookalikeIndex) index = create_index();
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        Lookalike found = find_lookalike(index, cases[i].host);
        if (found.kind != cases[i].kind || found.is_strong != cases[i].is_strong ||
            strcmp(found.domain, known_domains[cases[i].known_index]) != 0)
            fail_msg("%s gives \"%s\", kind %d, is_strong %d", cases[i].host, found.domain,
                     found.kind, found.is_strong);
    }
}

static void assert_strong_resemblance(const LookalikeIndex *index, const GString *host)
{
    Lookalike found = find_lookalike(index, host->str);
    if (!found.is_strong || strcmp(found.domain, "harwellfreight.example") != 0)
        fail_msg("%s gives \"%s\", kind %d", host->str, found.domain, found.kind);
}

static void test_every_single_edit_is_found([[maybe_unused]] void **state)
{
    static const char domain[] = "harwellfreight.example";
    g_autoptr(LookalikeIndex) index = create_index();
    g_autoptr(GString) host = g_string_new(nullptr);
    for (gssize i = 0; domain[i] != '.'; i++) {
        assert_strong_resemblance(index, g_string_erase(g_string_assign(host, domain), i, 1));
        for (const char *letter = "abcdefghijklmnopqrstuvwxyz0123456789"; *letter; letter++) {
            assert_strong_resemblance(index,
                                      g_string_insert_c(g_string_assign(host, domain), i, *letter));
            if (*letter != domain[i])
                assert_strong_resemblance(index, g_string_erase(host, i + 1, 1));
        }
        if (i > 0 && domain[i] != domain[i - 1]) {
            g_string_erase(g_string_assign(host, domain), i, 1);
            assert_strong_resemblance(index, g_string_insert_c(host, i - 1, domain[i]));
        }
    }
}

static void test_unrelated_domains_resemble_nothing([[maybe_unused]] void **state)
{
    static const char *const hosts[] = {"lanwick.example",
                                        "www.lanwick.example",
                                        "abd.example",

                                        "arlo.example",
                                        "orlofsky.example",
                                        "north-logistics.example",
                                        "logistics.test",
                                        "school13.example",
                                        "dunmore-tiles.example",
                                        "quernmore-bakery.example",
                                        "forgoten.example",
                                        "a.example"};
    g_autoptr(LookalikeIndex) index = create_index();
    for (size_t i = 0; i < G_N_ELEMENTS(hosts); i++) {
        Lookalike found = find_lookalike(index, hosts[i]);
        if (found.kind)
            fail_msg("%s resembles %s", hosts[i], found.domain);
    }
}

static void test_ids_survive_growth([[maybe_unused]] void **state)
{
    constexpr guint DOMAIN_COUNT = 5000;
    g_autoptr(LookalikeIndex) index = create_index();
    guint32 ids[DOMAIN_COUNT];
    for (guint i = 0; i < 2 * DOMAIN_COUNT; i++) {
        guint number = i % DOMAIN_COUNT;
        /* There are more suffixes than the pool numbers, and all labels have one stem. */
        g_autofree char *domain = g_strdup_printf("vendor-%u.s%u.example", number, number % 300);
        guint32 id = lookalike_index_add(index, domain);
        if (i < DOMAIN_COUNT)
            ids[number] = id;
        assert_int_equal(id, ids[number]);
        char stored[DOMAIN_POOL_DOMAIN_SIZE];
        assert_true(lookalike_index_get_domain(index, id, stored));
        assert_string_equal(stored, domain);
    }
    assert_int_equal(find_lookalike(index, "lanwik.example").kind, LOOKALIKE_TYPO);
    assert_int_equal(lookalike_index_add(index, "[192.0.2.1]"), 0);
}

static void test_prepared_table_has_capacity([[maybe_unused]] void **state)
{
    constexpr guint DOMAIN_COUNT = 1000;
    g_autoptr(LookalikeIndex) index = create_index();
    LookalikeTable *table = lookalike_index_prepare_table(index, DOMAIN_COUNT);
    assert_non_null(table);
    assert_int_equal(find_lookalike(index, "lanwik.example").kind, LOOKALIKE_TYPO);
    lookalike_index_install_table(index, table);
    for (guint i = 0; i < DOMAIN_COUNT; i++) {
        assert_null(lookalike_index_prepare_table(index, DOMAIN_COUNT - i));
        g_autofree char *domain = g_strdup_printf("vendor%u-freight.example", i);
        assert_int_not_equal(lookalike_index_add(index, domain), 0);
    }
    assert_int_equal(find_lookalike(index, "lanwik.example").kind, LOOKALIKE_TYPO);
}

static void test_two_edits_are_found_in_a_long_label([[maybe_unused]] void **state)
{
    static const struct {
        const char *domain, *expected;
    } cases[] = {
        {"quernmare-tyles.example", "quernmore-tiles.example"},
        {"kuernmore-tilez.test", "quernmore-tiles.example"},
        {"qurnmore-tils.example", "quernmore-tiles.example"},
        {"quernmore-tilesxy.example", "quernmore-tiles.example"},
        {"quernmore-til.example", "quernmore-tiles.example"},
        {"qeurnmore-tlies.example", "quernmore-tiles.example"},
        {"harwellfrieghts.example", "harwellfreight.example"},
        {"quarnmare-tyles.example", ""},
        {"lenwock.example", ""},
        {"kune-consulting.example", ""},
        {"fargottan.example", ""},
        {"a.example", ""},
    };
    g_autoptr(LookalikeIndex) index = create_index();
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        Lookalike found =
            lookalike_find_double_typo(index, cases[i].domain, accept_domain, nullptr);
        if (found.is_strong || strcmp(found.domain, cases[i].expected) != 0)
            fail_msg("%s gives \"%s\"", cases[i].domain, found.domain);
    }
}

static void test_every_pair_of_edits_is_found([[maybe_unused]] void **state)
{
    g_autoptr(LookalikeIndex) index = create_index();
    const size_t length = strlen("harwellfreight");
    for (size_t second = 1; second < length; second++)
        for (size_t first = 0; first < second; first++)
            for (guint kinds = 0; kinds < 9; kinds++) {
                /* Each edit is an insertion, a substitution or a deletion. */
                g_autoptr(GString) domain = g_string_new("harwellfreight.example");
                const size_t offsets[] = {second, first}, edits[] = {kinds % 3, kinds / 3};
                for (size_t i = 0; i < 2; i++)
                    g_string_insert(g_string_erase(domain, offsets[i], edits[i] > 0), offsets[i],
                                    edits[i] < 2 ? "x" : "");
                if (!lookalike_find_double_typo(index, domain->str, accept_domain, nullptr).kind)
                    fail_msg("%s resembles nothing", domain->str);
            }
}

static void test_closest_weak_resemblance_is_returned([[maybe_unused]] void **state)
{
    g_autoptr(LookalikeIndex) index = lookalike_index_new();
    lookalike_index_add(index, "garvin-trading.example");
    lookalike_index_add(index, "garvin.example");
    Lookalike found = find_lookalike(index, "garvin.test");
    assert_int_equal(found.kind, LOOKALIKE_SUFFIX);
    assert_string_equal(found.domain, "garvin.example");
}

static void test_edits_are_counted([[maybe_unused]] void **state)
{
    static const struct {
        const char *domain;
        size_t expected;
    } cases[] = {{"lan-w1ck.test", 0}, {"lanwikc.example", 1}, {"anwicks.example", 2}, {"", 7}};
    DomainLabel known, label;
    domain_label_init(&known, "lanwick.example");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        domain_label_init(&label, cases[i].domain);
        assert_int_equal(domain_label_count_edits(&known, &label), cases[i].expected);
        assert_int_equal(domain_label_count_edits(&label, &known), cases[i].expected);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_each_kind_of_resemblance_is_found),
        cmocka_unit_test(test_every_single_edit_is_found),
        cmocka_unit_test(test_unrelated_domains_resemble_nothing),
        cmocka_unit_test(test_every_pair_of_edits_is_found),
        cmocka_unit_test(test_closest_weak_resemblance_is_returned),
        cmocka_unit_test(test_edits_are_counted),
        cmocka_unit_test(test_ids_survive_growth),
        cmocka_unit_test(test_prepared_table_has_capacity),
        cmocka_unit_test(test_two_edits_are_found_in_a_long_label),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
