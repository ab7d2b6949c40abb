/* Tests the extraction of visible text, hidden text and links from HTML. */
#include "features/mime/message_parser.h"
#include "tests/support/message_case.h"

static char *format_link_hosts(const Message *message)
{
    GString *hosts = g_string_new(nullptr);
    for (guint i = 0; i < message->links->len; i++)
        g_string_append_printf(hosts, " %s", ((Link *)message->links->pdata[i])->url->host);
    return g_string_free(hosts, false);
}

static bool matches_expected_result(const char *block)
{
    Bytes rest = bytes_from_string(block);
    Bytes name = bytes_split(&rest, '\n');
    g_autoptr(GString) mail = g_string_new(HTML);
    g_autoptr(GString) expected = g_string_new(nullptr);
    while (rest.size) {
        Bytes line = bytes_split(&rest, '\n');
        g_string_append_c(bytes_append(bytes_has_prefix(line, "= ") ? expected : mail, line), '\n');
    }
    g_autoptr(Message) message = case_parse_message(bytes_from_gstring(mail));
    g_autofree char *text = case_collapse_whitespace(message->text->str);
    g_autofree char *hosts = format_link_hosts(message);
    g_autofree char *actual =
        g_strconcat("= text: ", text, *hosts ? "\n= hosts:" : "", hosts, "\n", nullptr);
    if (strcmp(actual, expected->str) != 0)
        print_error("%.*s:\n%s", (int)name.size, name.data, actual);
    return strcmp(actual, expected->str) == 0;
}

static void test_text_and_links_match_browser([[maybe_unused]] void **state)
{
    g_auto(GStrv) blocks = g_strsplit(case_get_file("pages.txt").data, "\n== ", -1);
    guint failure_count = 0;
    assert_non_null(blocks[1]);
    for (char **block = blocks + 1; *block; block++)
        failure_count += !matches_expected_result(*block);
    assert_int_equal(failure_count, 0);
}

static void test_hidden_text_is_separated([[maybe_unused]] void **state)
{
    static const Case rows[] = {
        {"by style, size and colour",
         HTML "<style>.a{display:none}</style>Pay <i class=a>one</i> "
              "<i style='font-size:0'>two</i> <font color=#fff>three</font> now",
         .text = "Pay now", .hidden = "one two three"},
        {"a preview line",
         HTML "<div style='display:none'>This week's offers&zwnj;&nbsp;&zwnj;&nbsp;</div>Hello",
         .text = "Hello"},
        {"layout",
         HTML "<td style='font-size:0;line-height:0'>&nbsp;<div style='font-size:13px'>Hello</div>",
         .text = "Hello"},
        {"shown on phones",
         HTML "<style>@media (max-width:480px){.a{display:block!important}}</style>"
              "Hello<p class=a style='display:none'>there",
         .text = "Hello there"},
        {"a body that waits for a script", HTML "<body style='display:none'>Hello",
         .text = "Hello"},
        {"controls",
         HTML
         "<input type=submit value='Sign in'><input type=hidden value=x><input placeholder=Name>",
         .text = "Sign in Name"},
        {"scripts, but not data",
         HTML "<script type=application/ld+json>{}</script><p onclick=x()>Hello", .text = "Hello",
         .counters = "scripts=1"},
    };
    CHECK_CASES(rows);
}

static void test_direction_overrides_are_applied([[maybe_unused]] void **state)
{
    static const Case rows[] = {
        {"bdo across elements", HTML "Pay <bdo dir=RTL>eciovni <b>siht</b></bdo> now",
         .text = "Pay this invoice now"},
        {"a rule and an inherited direction",
         HTML "<style>i{unicode-bidi:isolate-override}</style><p dir=rtl><i>yaP</i></p>now",
         .text = "Pay now"},
        {"a block", HTML "<p style='direction:rtl;unicode-bidi:bidi-override'>won yaP<br>yadot",
         .text = "Pay now today"},
        {"nested overrides", HTML "<bdo dir=rtl>won <bdo dir=ltr>Pay</bdo></bdo>",
         .text = "Pay now"},
        {"a direction without an override", HTML "<p dir=rtl>Pay now</p><bdo dir=ltr>today</bdo>",
         .text = "Pay now today"},
        {"a reference, which ends with its block", HTML "<p>&#x202e;yaP</p>now", .text = "Pay now"},
        {"Hebrew", HTML "<bdo dir=rtl>שלום עולם</bdo>", .text = "שלום עולם"},
    };
    CHECK_CASES(rows);
}

static void test_uncertain_text_is_separated([[maybe_unused]] void **state)
{
    static const struct {
        const char *html;
        const char *text;
        const char *uncertain_text;
    } rows[] = {
        {"<p>one</p><!--[if mso]><p>two</p><![endif]-->", "one", "two"},
        {"<p>one</p><!--[if (gte mso 9)|!(IE)]>two<![endif]--><!--[if !mso]>salt<![endif]-->",
         "one", "two"},
        {"<!--[if mso]>one<![endif]-->", "one", ""},
        {"<p>one</p><!--[if !mso]><!--><p>two</p><!--<![endif]--><p>three", "one three", "two"},
        {"<p>one</p><![if !mso]><p>two</p><![endif]><![if !supportLists]>three<![endif]>",
         "one three", "two"},
        {"<!--[if mso]><v:rect>Buy</v:rect><![endif]--><!--[if !mso]><!-- "
         "--><p>Buy</p><!--<![endif]-->",
         "Buy", ""},
        {"<p>one</p><!--[if mso]><xml><w:View>Normal</w:View></xml><td>&nbsp;<![endif]-->", "one",
         ""},
        {"pass<i style='mso-hide:all'>xx</i>word", "password", "passxxword"},
        {"<p>one<p style='display:none;mso-hide:all'>salt", "one", ""},
        {"<!--[if mso]><style>.a{display:block!important}</style><![endif]--><p>one<p class=a "
         "hidden>two",
         "one", "two"},
        {"<!--[if mso]><style>div{font-size:0}</style><![endif]--><div><p "
         "style='font-size:9pt'>one</p>two",
         "one", "two"},
        {"<style>hr+p{display:none}</style><p>one<p>two<hr><p>three<p>four", "one two four",
         "three"},
        {"<style>.a:not(.b){opacity:0} p:hover{opacity:0}</style><p>one<p class=a>two", "one",
         "two"},
        {"<p>one<p style='display:var(--a)'>two", "one", "two"},
        {"<p>one<p style='height:18px;overflow:hidden'>two", "one", "two"},
        {"<p>one<p style='height:0;padding-bottom:90px;overflow:hidden'>two", "one", "two"},
        {"<p>one<p style='font-size:40px'><i style='font-size:calc(1em - 16px)'>two", "one", "two"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autofree char *mail = g_strconcat(HTML, rows[i].html, nullptr);
        g_autoptr(Message) message = case_parse_message(bytes_from_string(mail));
        g_autofree char *text = case_collapse_whitespace(message->text->str);
        g_autofree char *uncertain_text = case_collapse_whitespace(message->uncertain_text->str);
        if (strcmp(text, rows[i].text) != 0 || strcmp(uncertain_text, rows[i].uncertain_text) != 0)
            fail_msg("%s: text is \"%s\", uncertain_text is \"%s\"", rows[i].html, text,
                     uncertain_text);
    }
}

static void test_preview_text_length_is_limited([[maybe_unused]] void **state)
{
    g_autofree char *padding = g_strnfill(500, 'x');
    g_autofree char *mail = g_strconcat(HTML "<p hidden>", padding, "</p>Hello", nullptr);
    CHECK_CASES(((Case[]){{"long preview", mail, .text = "Hello", .hidden = padding + 200}}));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_text_and_links_match_browser),
        cmocka_unit_test(test_hidden_text_is_separated),
        cmocka_unit_test(test_direction_overrides_are_applied),
        cmocka_unit_test(test_uncertain_text_is_separated),
        cmocka_unit_test(test_preview_text_length_is_limited),
    };
    return cmocka_run_group_tests(tests, case_set_up_group, case_tear_down_group);
}
