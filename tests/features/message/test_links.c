/* Tests the extraction of links, their targets and their displayed URLs. */
#include "features/text/bidi.h"
#include "tests/support/message_case.h"

static void test_links_are_extracted_from_plain_text([[maybe_unused]] void **state)
{
    static const Case rows[] = {
        {"punctuation",
         PLAIN "See (https://a.example/x_(y)), <https://b.example/> or https://c.example/z.",
         .links =
             "https://a.example/x_(y) text, https://b.example/ text, https://c.example/z text"},
        {"white space ends a URL", PLAIN "https://a.example @b",
         .links = "https://a.example/ text"},
        {"userinfo", PLAIN "https://bank.example,x@a.example/",
         .links = "https://bank.example,x@a.example/ text"},
        {"no scheme", PLAIN "www.a.example, b.example/x and //c.example",
         .links = "http://www.a.example/ text, http://b.example/x text, http://c.example/ text"},
        {"no links",
         PLAIN "ann@example.com, main.py, /etc/example.com, 1.2.3.4, the end.It goes on",
         .links = ""},
        {"zero-width space", PLAIN "https://a\u200bb.example/", .links = "https://ab.example/ text",
         .counters = "invisible=1"},
        {"repeated", PLAIN "https://a.example/ HTTPS://A.EXAMPLE",
         .links = "https://a.example/ text"},
        {"split by empty tags", HTML "https://a.ex<b></b>ample/<span>x</span>",
         .links = "https://a.example/x text"},
    };
    CHECK_CASES(rows);
}

#define FLOWED "Content-Type: text/plain; format=flowed; delsp=yes\n\n"

static void test_disguised_links_are_extracted([[maybe_unused]] void **state)
{
    static const Case rows[] = {
        {"in the subject", "Subject: =?utf-8?q?See_https://a.ex?= =?utf-8?q?ample/x?=\n\nHi",
         .links = "https://a.example/x text"},
        {"a homoglyph in the subject's host", "Subject: https://\u0430b.example/\n\nHi",
         .links = "https://xn--b-7sb.example/ text"},
        {"bracketed dots",
         PLAIN
         "In your browser: a[.]example[.]com/x, b (dot) example, c{.}example and d[ DOT ]example",
         .links = "http://a.example.com/x text, http://b.example/ text, http://c.example/ text, "
                  "http://d.example/ text"},
        {"defanged schemes", PLAIN "hxxps://a.example/ hXXp[://]b[.]example/ https[:]//c(.)example",
         .links = "https://a.example/ text, http://b.example/ text indicator, https://c.example/ "
                  "text indicator"},
        {"a bracket in a clickable link", PLAIN "https://a.example/x[.]y",
         .links = "https://a.example/x[.]y text, https://a.example/x.y text indicator"},
        {"brackets that are no link", PLAIN "ann (at) example (dot) com, f(.)x, [...] main[.]py (",
         .links = ""},
        {"flowed and quoted",
         FLOWED ">> https://a.ex \r\n>> am \r\n>>ple/x\r\n> > https://b.ex \n> > ample/\n",
         .links = "https://a.example/x text, https://b.example/ text"},
        {"flowed and stuffed", FLOWED "https://a.ex \n ample/\n",
         .links = "https://a.example/ text"},
        {"flowed before another quote depth or a signature", FLOWED "> one \ntwo \n-- \nAnn ",
         .text = "> one two -- Ann"},
        {"a character that the host ignores", PLAIN "www.a\u2063b.example",
         .links = "http://www.ab.example/ text", .counters = "invisible=1"},
        // NOLINTNEXTLINE(misc-misleading-bidirectional)
        {"reversed", PLAIN BIDI_RIGHT_TO_LEFT_OVERRIDE "x/elpmaxe.a//:sptth",
         .links = "https://a.example/x text"},
        {"in consecutive conditional comments",
         HTML "Hi<!--[if mso]><td><![endif]--><!--[if mso]><a "
              "href=https://a.example/>Pay</a><![endif]-->",
         .links = "https://a.example/ [Pay]"},
    };
    CHECK_CASES(rows);
}

static void test_links_are_extracted_from_html([[maybe_unused]] void **state)
{
    static const Case rows[] = {
        {"no scheme",
         HTML "<a href=www.a.example/x>a</a> <a href=//b.example>b</a> <a href=c.html>c</a>",
         .links = "http://www.a.example/x [a], https://b.example/ [b]"},
        {"base",
         HTML
         "<base href=https://a.example/x/><a href=y>a</a> <a href=tel:1>b</a> <a href=cid:c>c</a> "
         "<a href='mailto:Ann@example.com?subject=x'>d</a>",
         .links = "https://a.example/x/y [a]", .counters = "mailto=ann@example.com"},
        {"form", HTML "<form action=https://a.example/><input type=PASSWORD></form>",
         .links = "https://a.example/ form", .counters = "forms=1 passwords=1"},
        {"image map", HTML "<map><area href=https://a.example/></map>",
         .links = "https://a.example/ image"},
        {"refresh", HTML "<meta http-equiv=Refresh content=\"0; URL = 'https://a.example/'\">",
         .links = "https://a.example/ refresh"},
        {"frame", HTML "<iframe src=https://a.example/></iframe>",
         .links = "https://a.example/ refresh"},
        {"image",
         HTML "<a href=https://a.example/><img src=https://b.example/i alt=Open></a>"
              "<img src=https://c.example/ width=1 height=1>",
         .text = "Open", .links = "https://a.example/ [Open] image", .counters = "images=1"},
        {"hidden", HTML "Hello<a href=https://a.example/ hidden>x</a>", .hidden = "x",
         .links = "https://a.example/ hidden"},
        {"Outlook's button",
         HTML "Hello<!--[if mso]><v:rect href=https://a.example/>Open</v:rect><![endif]-->",
         .text = "Hello", .links = "https://a.example/ [Open]"},
        {"page in a data: URL",
         HTML "<a href='data:text/html,<a href=https://a.example/>x</a>'>y</a>",
         .links = "https://a.example/ [x]"},
    };
    CHECK_CASES(rows);
}

static void test_link_text_is_normalised_before_comparison([[maybe_unused]] void **state)
{
    static const Case rows[] = {
        {"another host", HTML "<a href=https://a.example/>https://www.bank.example/</a>",
         .links = "https://a.example/ [https://www.bank.example/] claims=bank.example"},
        {"two spellings of an IDN",
         HTML "<a href=https://xn--bcher-kva.example/>www.bücher.example</a>",
         .links =
             "https://xn--bcher-kva.example/ [www.bücher.example] claims=xn--bcher-kva.example"},
        {"look-alike letters", HTML "<a href=https://a.example/>b\u0430nk.example</a>",
         .links = "https://a.example/ [bank.example] claims=bank.example disguised",
         .counters = "lookalikes=1"},
        {"split by tags", HTML "<a href=https://a.example/>ba<i></i>nk.<b>example</b></a>",
         .links = "https://a.example/ [bank.example] claims=bank.example"},
        {"a file's name", HTML "<a href=https://a.example/>report.zip</a>",
         .links = "https://a.example/ [report.zip]"},
    };
    CHECK_CASES(rows);
}

static void test_wrapped_links_resolve_to_targets([[maybe_unused]] void **state)
{
    static const Case rows[] = {
        {"known wrapper",
         HTML
         "<a href='https://x.safelinks.protection.outlook.com/?url=https%3A%2F%2Fa.example'>a</a>",
         .links = "https://a.example/ [a] via=x.safelinks.protection.outlook.com"},
        {"a wrapper's name in another host",
         PLAIN "https://urldefense.com.b.example/?u=https://a.example/",
         .links = "https://a.example/ text via=urldefense.com.b.example, "
                  "https://urldefense.com.b.example/?u=https://a.example/ text"},
        {"click tracker",
         HTML "<a href='https://click.example/?to=https://shop.example/'>shop.example</a>",
         .links =
             "https://shop.example/ [shop.example] via=click.example claims=shop.example, "
             "https://click.example/?to=https://shop.example/ [shop.example] claims=shop.example"},
        {"a referrer is listed after the link", PLAIN "https://a.example/?ref=https://b.example/",
         .links = "https://a.example/?ref=https://b.example/ text, https://b.example/ text "
                  "via=a.example"},
        {"in a form", HTML "<form action='https://www.google.com/url?q=https://a.example/'>",
         .links = "https://a.example/ form via=www.google.com", .counters = "forms=1"},
    };
    CHECK_CASES(rows);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_links_are_extracted_from_plain_text),
        cmocka_unit_test(test_disguised_links_are_extracted),
        cmocka_unit_test(test_links_are_extracted_from_html),
        cmocka_unit_test(test_link_text_is_normalised_before_comparison),
        cmocka_unit_test(test_wrapped_links_resolve_to_targets),
    };
    return cmocka_run_group_tests(tests, case_set_up_group, case_tear_down_group);
}
