/* Tests the splitting of text into tokens. */
#include "features/text/tokeniser.h"
#include "tests/support/message_case.h"

static GArray *tokenise_text(Tokeniser *tokeniser, const char *text, const char *expected_language)
{
    GArray *tokens = g_array_new(false, false, sizeof(Token));
    assert_string_equal(tokeniser_run(tokeniser, text, strlen(text), tokens), expected_language);
    return tokens;
}

static void
test_stop_words_and_suffixes_are_removed_in_seven_languages([[maybe_unused]] void **state)
{
    static const char *const rows[][2] = {
        {"en", "The ACCOUNTS of your account"},
        {"de", "Die Rechnungen und eine Rechnung"},
        {"pt", "Os pagamentos não são um pagamento"},
        {"fr", "Les factures et votre facture"},
        {"es", "Las cuentas de usted, una cuenta"},
        {"nl", "Het zijn uw betalingen, een betaling"},
        {"it", "Gli ordini della tua ordine"},
    };
    g_autoptr(Tokeniser) tokeniser = tokeniser_new(&TOKENISER_DEFAULTS);
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autoptr(GArray) tokens = tokenise_text(tokeniser, rows[i][1], rows[i][0]);
        assert_int_equal(tokens->len, 2);
        assert_true(g_array_index(tokens, Token, 0).hash == g_array_index(tokens, Token, 1).hash);
    }
}

static void test_scripts_without_spaces_yield_bigrams([[maybe_unused]] void **state)
{
    g_autoptr(Tokeniser) tokeniser = tokeniser_new(&TOKENISER_DEFAULTS);
    g_autoptr(GArray) chinese = tokenise_text(tokeniser, "密码和密码", "");
    g_autoptr(GArray) thai = tokenise_text(tokeniser, "ธนาคาร", "");
    assert_int_equal(chinese->len, 4);
    assert_int_equal(thai->len, 5);
    assert_true(g_array_index(chinese, Token, 0).hash == g_array_index(chinese, Token, 3).hash);
    assert_true(g_array_index(chinese, Token, 0).hash != g_array_index(chinese, Token, 1).hash);
}

static void test_numbers_are_tokenised_by_shape([[maybe_unused]] void **state)
{
    g_autoptr(Tokeniser) tokeniser = tokeniser_new(&TOKENISER_DEFAULTS);
    g_autoptr(GArray) tokens = tokenise_text(tokeniser, "1234 9876 98765", "");
    assert_true(g_array_index(tokens, Token, 0).hash == g_array_index(tokens, Token, 1).hash);
    assert_true(g_array_index(tokens, Token, 1).hash != g_array_index(tokens, Token, 2).hash);
}

constexpr int SEED = 9;
constexpr int ROUNDS = 3000;

static void test_token_is_independent_of_offset([[maybe_unused]] void **state)
{
    static const char *const words[] = {"Pay",    "a",    "x2y",
                                        "2027",   "café", "École",
                                        "ZEBRA@", "[b]",  "pneumonoultramicroscopicsilico"};
    g_autoptr(Tokeniser) tokeniser = tokeniser_new(&(TokeniserSettings){2, 32, false, false});
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    for (guint round = 0; round < ROUNDS / 10; round++) {
        g_autoptr(GString) text = g_string_new(nullptr);
        g_autoptr(GArray) expected = g_array_new(false, false, sizeof(Token));
        g_autoptr(GArray) actual = g_array_new(false, false, sizeof(Token));
        for (guint i = 0; i < 100; i++) {
            const char *word = words[g_rand_int_range(random, 0, G_N_ELEMENTS(words))];
            g_string_append_printf(text, "%*s", i % 30 ? 1 : g_rand_int_range(random, 1, 99), "");
            guint previous_count = expected->len;
            tokeniser_run(tokeniser, word, strlen(word), expected);
            if (expected->len > previous_count)
                g_array_index(expected, Token, previous_count).offset += text->len;
            g_string_append(text, word);
        }
        tokeniser_run(tokeniser, text->str, text->len, actual);
        assert_int_equal(actual->len, expected->len);
        assert_memory_equal(actual->data, expected->data, expected->len * sizeof(Token));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_stop_words_and_suffixes_are_removed_in_seven_languages),
        cmocka_unit_test(test_scripts_without_spaces_yield_bigrams),
        cmocka_unit_test(test_numbers_are_tokenised_by_shape),
        cmocka_unit_test(test_token_is_independent_of_offset),
    };
    return cmocka_run_group_tests(tests, case_set_up_group, case_tear_down_group);
}
