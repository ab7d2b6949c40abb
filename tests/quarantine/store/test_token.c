/* Tests the verification of web tokens. */
#include "quarantine/store/token.h"
#include "tests/support/assertions.h"

static void
test_modified_truncated_expired_or_foreign_token_is_rejected([[maybe_unused]] void **state)
{
    const char *mailboxes[] = {nullptr, "", "a@b", "ab@c", "d.+~?ÿ@example.com"};
    for (size_t i = 0; i < G_N_ELEMENTS(mailboxes); i++) {
        g_autofree char *token = token_sign("key", &(TokenClaims){(char *)mailboxes[i], 7, 1000});
        g_autoptr(TokenClaims) claims = token_verify("key", token, 999);
        assert_non_null(claims);
        assert_int_equal(g_strcmp0(claims->mailbox, mailboxes[i]), 0);
        assert_int_equal(claims->last_serial, 7);
        assert_null(token_verify("key", token, 1000));
        assert_null(token_verify("other key", token, 999));
        for (size_t offset = strlen(token); offset-- > 0;) {
            g_autofree char *modified_token = g_strdup(token);
            modified_token[offset] = modified_token[offset] == 'a' ? 'r' : 'a';
            assert_null(token_verify("key", modified_token, 999));
            modified_token[offset] = '\0';
            assert_null(token_verify("key", modified_token, 999));
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_modified_truncated_expired_or_foreign_token_is_rejected),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
