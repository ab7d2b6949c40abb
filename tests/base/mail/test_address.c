/* Tests the canonical form of envelope addresses. */
#include "base/mail/address.h"
#include "tests/support/assertions.h"

static void test_lookup_keys_are_ordered_by_specificity([[maybe_unused]] void **state)
{
    g_autofree char *address = address_canonicalize("<@relay.test:Dana+News@Bücher.Example.>");
    g_auto(GStrv) keys = address_build_lookup_keys(address);
    g_autofree char *joined_keys = g_strjoinv(" ", keys);
    assert_string_equal(joined_keys, "dana+news@xn--bcher-kva.example dana@xn--bcher-kva.example "
                                     "xn--bcher-kva.example example");
}

static void test_recipient_syntax_cannot_impersonate_another_user([[maybe_unused]] void **state)
{
    static const char *const cases[][3] = {
        {"<abuse+ <dana@example.com>>", "dana@example.com", "dana"},
        {"<abuse+:dana@example.com;>", "dana@example.com", "dana"},
        {"<\"dana\"@example.com>", "dana@example.com", "dana"},
        {"<d\\ana(x (y))@example.com(z)>", "dana@example.com", "dana"},
        {"<\"Postmaster\">", "postmaster", "postmaster"},
        {"<abuse+dana%example.com@example.com>", "abuse+dana%example.com@example.com",
         "abuse+dana%example.com"},
        {"<\"abuse+ <dana>\"@example.com>", "\"abuse+ <dana>\"@example.com", "\"abuse+ <dana>\""},
        {"<dana+x@[IPv6:::1]>", "dana+x@[ipv6:::1]", "dana"},
        {"<abuse+ dana@example.com>", "abuse+ dana@example.com", "abuse+ dana"},
        {"<>", "", ""},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *address = address_canonicalize(cases[i][0]);
        g_autofree char *user = address_get_user(address);
        assert_string_equal(address, cases[i][1]);
        assert_string_equal(user, cases[i][2]);
    }
}

static void test_only_dot_atoms_are_plain_addresses([[maybe_unused]] void **state)
{
    g_auto(GStrv) plain = g_strsplit(
        "<a@example.com> a.b@example.com <postmaster> root <O'Neil+x=y@Mail-1.EXAMPLE.com> "
        "<désirée@bücher.example>",
        " ", -1);
    g_auto(GStrv) ambiguous = g_strsplit(
        "|<|<>|<a|a>|<<a>>|< a>|<a>b|<a@>|<@b>|<a@b@c>|<@b:a@c>|<a@b.>|<a@b..c>|<.a@b>|<a%b@c>|"
        "<b!a>|<\"a\"@b>|<\\a@b>|<a(c)@b>|<a@[192.0.2.1]>|<a,b@c>|<a;@b>|<a\t@b>|<\xff@b>|"
        "<a@b\uFF20c>|<a@b/c>",
        "|", -1);
    for (char **address = plain; *address; address++)
        if (!address_is_plain(*address))
            fail_msg("%s is not plain", *address);
    for (char **address = ambiguous; *address; address++)
        if (address_is_plain(*address))
            fail_msg("%s is plain", *address);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_lookup_keys_are_ordered_by_specificity),
        cmocka_unit_test(test_recipient_syntax_cannot_impersonate_another_user),
        cmocka_unit_test(test_only_dot_atoms_are_plain_addresses),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
