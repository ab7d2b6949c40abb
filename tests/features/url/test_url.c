/* Tests the parsing of single URLs. */
#include "tests/support/message_case.h"

static const char *get_url_text(const Url *url)
{
    return url ? url->text : "";
}

static void test_host_parsing_follows_whatwg_standard([[maybe_unused]] void **state)
{
    static const struct {
        const char *input;
        const char *text;
        UrlFlags flags;
    } rows[] = {
        {"HTTP://Example.COM", "http://example.com/", 0},
        {"https://example.com:443/a/./b/../c d?e f#g", "https://example.com/a/c%20d?e%20f#g", 0},
        {"https://example.com.:0080/", "https://example.com:80/", URL_PORT},
        {"https://bank.example:x@y@example.net/", "https://bank.example:x%40y@example.net/",
         URL_USERINFO},
        {"https://example.net\\@bank.example/", "https://example.net/@bank.example/", 0},
        {"https://example.net?@bank.example/", "https://example.net/?@bank.example/", 0},
        {" ht\ttps://exa\nmple.com/ ", "https://example.com/", 0},
        {"https:\\\\/example.com\\a", "https://example.com/a", 0},
        {"//example.com/a", "https://example.com/a", 0},
        {"http://%65xample%2Ecom/", "http://example.com/", URL_OBSCURED_HOST},
        {"http://192.0.2.1/", "http://192.0.2.1/", URL_NUMERIC_HOST},
        {"http://3221225985/", "http://192.0.2.1/", URL_NUMERIC_HOST | URL_OBSCURED_HOST},
        {"http://0xC0000201/", "http://192.0.2.1/", URL_NUMERIC_HOST | URL_OBSCURED_HOST},
        {"http://0300.0.0x2.01/", "http://192.0.2.1/", URL_NUMERIC_HOST | URL_OBSCURED_HOST},
        {"http://192.513/", "http://192.0.2.1/", URL_NUMERIC_HOST | URL_OBSCURED_HOST},
        {"http://[::FFFF:192.0.2.1]/", "http://[::ffff:c000:201]/", URL_NUMERIC_HOST},
        {"https://Bücher.example/", "https://xn--bcher-kva.example/", URL_IDN},
        {"https://XN--BCHER-KVA.example/", "https://xn--bcher-kva.example/", URL_IDN},
        {"https://ｅxa\u200bmple。com/", "https://example.com/", 0},
        {"https://example.github.io/", "https://example.github.io/", URL_SHARED_SUFFIX},
        {"http://4294967296/", "", 0},
        {"http://192.0.2.09/", "", 0},
        {"http://1.2.3.4.5/", "", 0},
        {"http://example.com:65536/", "", 0},
        {"http://exa<mple.com/", "", 0},
        {"http://user@/", "", 0},
        {"javascript://example.com/", "", 0},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autoptr(Url) url = url_parse(rows[i].input, strlen(rows[i].input), nullptr);
        assert_string_equal(get_url_text(url), rows[i].text);
        assert_int_equal(url ? url->flags : 0, rows[i].flags);
    }
}

static void test_relative_references_resolve_against_base([[maybe_unused]] void **state)
{
    static const char base_text[] = "https://example.com/a/b?q#f";
    static const char *const rows[][2] = {
        {"c", "https://example.com/a/c"},
        {"../../c", "https://example.com/c"},
        {"/c", "https://example.com/c"},
        {"?r", "https://example.com/a/b?r"},
        {"#g", "https://example.com/a/b?q#g"},
        {"https:c", "https://example.com/a/c"},
        {"http:example.net", "http://example.net/"},
        {"/\\example.net", "https://example.net/"},
        {"cid:c", ""},
    };
    g_autoptr(Url) base = url_parse(base_text, strlen(base_text), nullptr);
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autoptr(Url) url = url_parse(rows[i][0], strlen(rows[i][0]), base);
        assert_string_equal(get_url_text(url), rows[i][1]);
    }
}

static void test_lenient_parser_accepts_defanged_and_schemeless_urls([[maybe_unused]] void **state)
{
    static const char *const rows[][2] = {
        {"example.com/a", "http://example.com/a"},
        {"example.com:8080", "http://example.com:8080/"},
        {"hxxps://example[.]com/", "https://example.com/"},
        {"<https://example.com/>", "https://example.com/"},
        {"example.com/\xff", "http://example.com/%FF"},
        {"mailto:ann@example.com", ""},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autoptr(Url) url = url_parse_lenient(rows[i][0], strlen(rows[i][0]));
        assert_string_equal(get_url_text(url), rows[i][1]);
    }
}

static void test_registrable_domains_follow_public_suffix_list([[maybe_unused]] void **state)
{
    assert_string_equal(host_get_registrable_domain("a.b.example.com"), "example.com");
    assert_string_equal(host_get_registrable_domain("a.example.co.uk"), "example.co.uk");
    assert_string_equal(host_get_registrable_domain("a.example.github.io"), "example.github.io");
    assert_string_equal(host_get_registrable_domain("192.0.2.1"), "192.0.2.1");
    assert_true(host_is_reserved("a.example.org"));
    assert_true(host_is_reserved("localhost"));
    assert_false(host_is_reserved("notexample.org"));
    assert_false(host_is_reserved("a.contest"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_host_parsing_follows_whatwg_standard),
        cmocka_unit_test(test_relative_references_resolve_against_base),
        cmocka_unit_test(test_lenient_parser_accepts_defanged_and_schemeless_urls),
        cmocka_unit_test(test_registrable_domains_follow_public_suffix_list),
    };
    return cmocka_run_group_tests(tests, case_set_up_group, case_tear_down_group);
}
