/* Holds the output of `qrencode -m 0` for QR_CODE_URL. */
#include "tests/support/qr_code.h"

#include "config.h"
#include "features/mime/message_parser.h"

#include <stdlib.h>

/* The exit status with which Automake reports a skipped test. */
constexpr int EXIT_SKIPPED = 77;

bool qr_code_is_dark(int x, int y)
{
    /* clang-format off */
    static const char *const rows[QR_CODE_SIDE] = {
        "####### #### ##   #######",
        "#     # #  #  #   #     #",
        "# ### #  #   # #  # ### #",
        "# ### #    ### #  # ### #",
        "# ### # #  ## #   # ### #",
        "#     # ### ###   #     #",
        "####### # # # # # #######",
        "        ##    #          ",
        "###  ## ## ##  # ####  ##",
        "#### # #    ## ##### # ##",
        "#   ###  ## ## # ## ### #",
        "# ####  # ###   # #  #   ",
        "###  ##  ##     ###     #",
        "  ####    #  # ## ##   ##",
        "## # ### # #   #     ## #",
        "  ## #   #    #   ####   ",
        "## ## #######  ######  # ",
        "        ##  #   #   #   #",
        "#######   # #   # # #   #",
        "#     # ##### ###   #    ",
        "# ### #  #  #  ######  # ",
        "# ### #  ##  #   #  # ## ",
        "# ### # ######## # ### ##",
        "#     # ## ## #### ##    ",
        "####### ##  #   # #  #  #",
    };
    /* clang-format on */
    return MIN(x, y) >= 0 && MAX(x, y) < QR_CODE_SIDE && rows[y][x] == '#';
}

void qr_code_assert_links(const char *name, const GString *mail, const char *expected)
{
    g_autoptr(Message) message = case_parse_message(bytes_from_gstring(mail));
    g_autoptr(GString) actual = g_string_new(nullptr);
    for (guint i = 0; i < message->links->len; i++) {
        const Link *link = message->links->pdata[i];
        if (link->source == LINK_QR)
            g_string_append_printf(actual, "%s%s", actual->len ? " " : "", link->url->text);
    }
    if (strcmp(actual->str, expected) != 0)
        fail_msg("%s: expected the QR links \"%s\", found \"%s\"", name, expected, actual->str);
    assert_null(message->exceeded_limit);
}

int qr_code_set_up_group(void **state)
{
    if (!WITH_QR)
        exit(EXIT_SKIPPED);
    return case_set_up_group(state);
}
