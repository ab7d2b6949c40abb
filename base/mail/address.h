/* Canonicalises and validates mail addresses and domains for policy matching. */
#pragma once

#include <glib.h>

/*
 * Returns true if the envelope address `text` is `local` or `local@domain`, in at most one pair of
 * angle brackets, with no quoting, comment, route or other text. Only for this form do all MTAs
 * resolve the same mailbox.
 */
bool address_is_plain(const char *text);

/*
 * Returns the address or domain `text` without brackets, in lower case and with an ASCII domain.
 * Unless address_is_plain(text), the MTA may deliver to another mailbox, so do not use the result
 * for authorisation.
 */
char *address_canonicalize(const char *text);

/*
 * Returns address_canonicalize(text) if `text` is plain. Otherwise returns a copy of `text`, since
 * its mailbox is unknown.
 */
char *address_canonicalize_if_plain(const char *text);

/* Returns the local part of the canonical `address`, without its +extension. */
char *address_get_user(const char *address);

/* Returns the suffix of `address` after the last @, or all of `address` if it has no @. */
const char *address_get_domain(const char *address);

/*
 * Returns the list keys that match the canonical `address`, most specific first: the address with
 * and without its +extension, their UTF-8 case-folded forms, its domain and each parent domain.
 */
GStrv address_build_lookup_keys(const char *address);

/*
 * These validate a setting's entry `text`: as an address or a domain, or as a domain only. `error`
 * describes the expected syntax.
 */
[[nodiscard]] bool address_check(const char *text, GError **error);
[[nodiscard]] bool address_check_domain(const char *text, GError **error);
