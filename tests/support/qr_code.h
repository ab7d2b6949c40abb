/* A QR code for tests to draw, and a check of the link that it yields. */
#pragma once

#include "tests/support/message_case.h"

constexpr int QR_CODE_SIDE = 25;
#define QR_CODE_URL "https://qr.example/login"

/* Returns whether the module at (`x`, `y`) is dark. Modules outside the code are light. */
bool qr_code_is_dark(int x, int y);

/*
 * Asserts that `mail` exceeds no limit, and that its QR links, joined by spaces, are `expected`.
 * `name` identifies the case in the failure message.
 */
void qr_code_assert_links(const char *name, const GString *mail, const char *expected);

/* A group setup that skips the test program if QR codes are disabled. */
int qr_code_set_up_group(void **state);
