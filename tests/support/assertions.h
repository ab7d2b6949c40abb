/* cmocka with the headers that it requires, and further assertions. */
#pragma once

#include <glib.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#define assert_near(value, expected) assert_float_equal(value, expected, 1e-5)

#define assert_contains(text, substring)                                                           \
    do {                                                                                           \
        if (!strstr(text, substring))                                                              \
            fail_msg("\"%s\" is not in:\n%s", substring, text);                                    \
    } while (0)

#define assert_not_contains(text, substring)                                                       \
    do {                                                                                           \
        if (strstr(text, substring))                                                               \
            fail_msg("\"%s\" is in:\n%s", substring, text);                                        \
    } while (0)
