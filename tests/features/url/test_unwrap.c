/* Tests the extraction of URLs from wrappers and redirectors. */
#include "features/mime/message_parser.h"
#include "features/url/unwrap.h"
#include "tests/support/message_case.h"

#define TARGET "https%3A%2F%2Fexample.net%2Fa%3Fb%3Dc"
#define PHISH_URL "https://bad.example/"
#define HAM_URL "https://good.example/"
#define SAFE_LINKS "https://eur01.safelinks.protection.outlook.com/"
#define GOOGLE "https://www.google.com/url?q="
#define MIMECAST "https://url.uk.m.mimecastprotect.com/s/AbCd"
#define UNKNOWN_REDIRECTOR "https://r.example/"

static UnwrapResult unwrap_text(const char *text)
{
    g_autoptr(Url) url = url_parse(text, strlen(text), nullptr);
    return unwrap_url(url, G_MAXSIZE);
}

/* Returns the host of each hop with a prefix for its role, then "self" if `text` is a target. */
static char *describe_hops(const char *text)
{
    static const char *const prefixes[] = {"", "bystander:", "wrapper:", "hint:"};
    g_auto(UnwrapResult) result = unwrap_text(text);
    GString *out = g_string_new(nullptr);
    for (guint i = 0; i < result.hop_count; i++)
        g_string_append_printf(out, "%s%s ", prefixes[result.hops[i].role],
                               result.hops[i].url->host);
    g_string_append(out, result.role == HOP_TARGET ? "self" : "");
    return g_strchomp(g_string_free(out, false));
}

static void assert_hops(const char *const rows[][2], size_t row_count)
{
    for (size_t i = 0; i < row_count; i++) {
        g_autofree char *hops = describe_hops(rows[i][0]);
        g_autofree char *actual = g_strconcat(rows[i][0], " -> ", hops, nullptr);
        g_autofree char *expected = g_strconcat(rows[i][0], " -> ", rows[i][1], nullptr);
        assert_string_equal(actual, expected);
    }
}

static void test_wrapper_formats_decode_to_exact_target([[maybe_unused]] void **state)
{
    static const char *const rows[] = {
        "https://eur01.safelinks.protection.outlook.com/?url=" TARGET "&data=05",
        "https://urldefense.proofpoint.com/v1/url?u=" TARGET "&k=x",
        "https://urldefense.proofpoint.com/v2/url?u=https-3A__example.net_a-3Fb-3Dc&d=x",
        "https://urldefense.com/v3/__https://example.net/a?b=c__;!!x$",
        "https://urldefense.com/v3/__https://example.net/a*b*c__;Pz0!!x$",
        "https://linkprotect.cudasvc.com/url?a=" TARGET "&c=x",
        "https://secure-web.cisco.com/1x/" TARGET,
        "https://protect.checkpoint.com/v2/___https://example.net/a?b=c___.eA",
        "https://www.google.co.uk/url?sa=t&q=" TARGET,
        "https://www.google.com/amp/s/example.net/a?b=c",
        "https://example-net.translate.goog/a?b=c",
        "https://www.bing.com/ck/a?p=x&u=a1aHR0cHM6Ly9leGFtcGxlLm5ldC9hP2I9Yw",
        "https://l.facebook.com/l.php?u=" TARGET,
        "https://x.r.us-east-1.awstrack.me/L0/" TARGET "/1/x",
        "https://example.org/out?id=1&next=" TARGET,
        "https://example.org/out?https://example.net/a?b=c",
        "https://example.org/r/aHR0cHM6Ly9leGFtcGxlLm5ldC9hP2I9Yw==",
        "https://eur01.safelinks.protection.outlook.com/?url=https%3A%2F%2Fwww.google.com%2Furl"
        "%3Fq%3Dhttps%253A%252F%252Fexample.net%252Fa%253Fb%253Dc",
        "https://eu.protection.sophos.com?d=example.org&u=aHR0cHM6Ly9leGFtcGxlLm5ldC9hP2I9Yw==",
        "https://x.trendmicro.com/wis/clicktime/v1/query?url=" TARGET "&umid=1",
        "https://protect2.fireeye.com/v1/url?k=1&q=1&u=" TARGET,
        "https://r.search.yahoo.com/_ylt=x;_ylu=y/RV=2/RU=" TARGET "/RK=2",
        "https://example-net.cdn.ampproject.org/c/s/example.net/a?b=c",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_auto(UnwrapResult) result = unwrap_text(rows[i]);
        const Url *target = unwrap_find_hop(&result, HOP_TARGET);
        assert_string_equal(target ? target->text : rows[i], "https://example.net/a?b=c");
    }
}

static void test_known_service_selects_target_parameter([[maybe_unused]] void **state)
{
    static const char *const rows[][2] = {
        {SAFE_LINKS "?to=" HAM_URL "&url=" PHISH_URL, "bad.example bystander:good.example"},
        {SAFE_LINKS "?url=" HAM_URL "&URL=" PHISH_URL, "good.example bad.example"},
        {SAFE_LINKS "?url=" HAM_URL "&%75rl=" PHISH_URL, "good.example bad.example"},
        {SAFE_LINKS "?url=http://intranet/", "intranet"},
        {SAFE_LINKS "?to=" HAM_URL, "good.example self"},
        {"https://linkprotect.cudasvc.com/url?url=" HAM_URL "&a=bad.example",
         "bad.example bystander:good.example"},
        {"https://l.facebook.com/l.php?url=" HAM_URL "&u=" PHISH_URL,
         "bad.example bystander:good.example"},
        {"https://www.trendmicro.com/other?url=" HAM_URL, "good.example self"},
        {GOOGLE "/amp/s/bad.example/a", "bad.example wrapper:www.google.com"},
        {GOOGLE "amp%2Fs%2Fbad.example", "bad.example wrapper:www.google.com"},
        {"https://urldefense.com/v3/__https://bad.example__;!!x$#__;", "bad.example"},
        {"https://protect.checkpoint.com/v2/___https://bad.example___.eA#___", "bad.example"},
        {MIMECAST "?domain=good.example", "hint:good.example self"},
        {MIMECAST "?url=" HAM_URL, "hint:good.example self"},
        {"https://shared.outlook.inky.com/link?domain=good.example&t=x", "hint:good.example self"},
    };
    assert_hops(rows, G_N_ELEMENTS(rows));
}

static void test_translated_hosts_follow_documented_encoding([[maybe_unused]] void **state)
{
    static const char *const rows[][2] = {
        {"https://bank-example.translate.goog/?_x_tr_hp=not--the--", "not-the-bank.example"},
        {"https://1-en--us-bad-example.translate.goog/?_x_tr_enc=1", "en-us.bad.example"},
        {"https://0-bcher--kva-example.translate.goog/?_x_tr_enc=0", "xn--bcher-kva.example"},
        {"https://1-0-bcher--kva-example.translate.goog/?_x_tr_enc=0%2C1", "xn--bcher-kva.example"},
        {"https://bad-example.translate.goog/?_x_tr_hp=good-example/", "bad.example"},
        {"https://bad-example.translate.goog/?_X_TR_HP=x", "xbad.example bad.example"},
    };
    assert_hops(rows, G_N_ELEMENTS(rows));
}

static void test_unknown_redirector_yields_all_urls([[maybe_unused]] void **state)
{
    static const char *const rows[][2] = {
        {UNKNOWN_REDIRECTOR "?url=" HAM_URL "&next=" PHISH_URL, "good.example bad.example self"},
        {UNKNOWN_REDIRECTOR "?url=https://good.example;next=" PHISH_URL,
         "good.example bad.example self"},
        {UNKNOWN_REDIRECTOR "?url=" HAM_URL "#" PHISH_URL, "good.example bad.example self"},
        {UNKNOWN_REDIRECTOR "#/go?a=1&b=aHR0cHM6Ly9iYWQuZXhhbXBsZS8", "bad.example self"},
        {UNKNOWN_REDIRECTOR "https%3A%2F%2Fbad.example/?url=" HAM_URL,
         "bad.example good.example self"},
        {UNKNOWN_REDIRECTOR "go;to=https://bad.example/", "bad.example self"},
        {UNKNOWN_REDIRECTOR "?ref=" PHISH_URL "&url=" HAM_URL,
         "bystander:bad.example good.example self"},
        {UNKNOWN_REDIRECTOR "?s=%7B%22u%22:%22https://bad.example%22%7D",
         "bystander:bad.example self"},
        {UNKNOWN_REDIRECTOR "?a=%20https%2525253A%2525252F%2525252Fbad.example",
         "bad.example self"},
        {UNKNOWN_REDIRECTOR "?url=bad.example/a", "bad.example self"},
        {UNKNOWN_REDIRECTOR "?url=index.html&q=good.example&to=ann@good.example", "self"},
    };
    assert_hops(rows, G_N_ELEMENTS(rows));
}

static GString *nest_wrappers(const char *wrapper, guint depth, const char *target)
{
    GString *text = g_string_new("https://");
    for (guint i = 0; i < depth; i++)
        g_string_append(text, wrapper);
    return g_string_append(text, target);
}

static void test_target_is_found_at_any_depth([[maybe_unused]] void **state)
{
    static const char *const wrappers[] = {"www.google.com/url?q=https://",
                                           "www.google.com/url?q=", "www.google.com/amp/s/",
                                           "r.example/https://"};
    static const guint depths[] = {11, 50, 200, 20000};
    for (size_t i = 0; i < G_N_ELEMENTS(wrappers) * G_N_ELEMENTS(depths); i++) {
        guint depth = depths[i % G_N_ELEMENTS(depths)];
        g_autoptr(GString) text =
            nest_wrappers(wrappers[i / G_N_ELEMENTS(depths)], depth, "bad.example/a");
        g_auto(UnwrapResult) result = unwrap_text(text->str);
        assert_string_equal(unwrap_find_hop(&result, HOP_TARGET)->host, "bad.example");
        assert_int_equal(result.is_truncated, depth > 50);
        assert_true(result.cost < 300000 + 70 * text->len);
    }
}

static void test_exceeded_bound_sets_message_limit([[maybe_unused]] void **state)
{
    g_autoptr(GString) mail = nest_wrappers("www.google.com/url?q=https://", 1000, "bad.example/");
    g_autoptr(Message) message =
        case_parse_message(bytes_from_gstring(g_string_prepend(mail, PLAIN)));
    assert_string_equal(message->exceeded_limit, "a link carries too many other links");
    assert_string_equal(((const Link *)message->links->pdata[0])->url->text, PHISH_URL);
}

static void test_expensive_links_do_not_exhaust_budget([[maybe_unused]] void **state)
{
    g_autoptr(GString) chain = nest_wrappers("www.google.com/url?q=https://", 200, "a.example/ ");
    g_autoptr(GString) mail = g_string_new(PLAIN);
    for (int i = 0; i < 200; i++)
        g_string_append(mail, chain->str);
    g_autoptr(Message) message =
        case_parse_message(bytes_from_gstring(g_string_append(mail, GOOGLE PHISH_URL)));
    assert_string_equal(((const Link *)message->links->pdata[message->links->len - 1])->url->text,
                        PHISH_URL);
}

static void test_hop_hosts_include_wrappers_and_hints([[maybe_unused]] void **state)
{
    g_autoptr(Message) message = case_parse_message(
        bytes_from_string(PLAIN SAFE_LINKS "?url=" GOOGLE MIMECAST "?domain=bad.example"));
    g_ptr_array_add(message->hop_hosts, nullptr);
    g_autofree char *hosts = g_strjoinv(" ", (char **)message->hop_hosts->pdata);
    assert_string_equal(hosts, "eur01.safelinks.protection.outlook.com bad.example "
                               "url.uk.m.mimecastprotect.com www.google.com");
    assert_int_equal(message->links->len, 1);
    assert_string_equal(((const Link *)message->links->pdata[0])->url->registrable_domain,
                        "mimecastprotect.com");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_wrapper_formats_decode_to_exact_target),
        cmocka_unit_test(test_known_service_selects_target_parameter),
        cmocka_unit_test(test_translated_hosts_follow_documented_encoding),
        cmocka_unit_test(test_unknown_redirector_yields_all_urls),
        cmocka_unit_test(test_target_is_found_at_any_depth),
        cmocka_unit_test(test_exceeded_bound_sets_message_limit),
        cmocka_unit_test(test_expensive_links_do_not_exhaust_budget),
        cmocka_unit_test(test_hop_hosts_include_wrappers_and_hints),
    };
    return cmocka_run_group_tests(tests, case_set_up_group, case_tear_down_group);
}
