/* Finds the URLs and host names that a mail client converts to links in plain text. */
#pragma once

#include "features/url/url.h"
#include "features/util/bytes.h"
#include "features/util/work.h"

/*
 * Returns the next URL or host name in the UTF-8 text `rest`, and advances `rest` past it. Returns
 * nullptr if there is none, or if `work` is exhausted.
 */
Url *linkify_find_next(Bytes *rest, WorkBudget *work);

/* These return the work units for parsing all of `url`, and for parsing only its host. */
size_t linkify_get_url_cost(Bytes url);
size_t linkify_get_host_cost(Bytes url);

static inline bool linkify_is_address_byte(char byte)
{
    return g_ascii_isalnum(byte) || byte == '.' || byte == '-' || byte == '_' || byte == '+';
}

/* Returns the start of the email address whose "@" is at `at_sign` in `text`. */
const char *linkify_find_address_start(const char *text, const char *at_sign);
