/*
 * Bypass tokens exempt released messages and digests from filtering. A token is a random header
 * value, stored with a fingerprint of the one message and envelope that it is valid for.
 */
#pragma once

#include "quarantine/db/db.h"

/* The milter removes every header with this prefix that does not contain a valid token. */
#define BYPASS_TOKEN_HEADER "X-Phishweir-Pass"

typedef enum {
    BYPASS_NONE,
    BYPASS_RELEASE,
    BYPASS_DIGEST,
} BypassKind;

/* A message with its envelope for one recipient. The addresses need not be canonical. */
typedef struct {
    const char *sender;
    const char *recipient;
    GBytes *content;
} EnvelopeMessage;

/* Stores a new token for `message`, and returns it as the value for BYPASS_TOKEN_HEADER. */
[[nodiscard]] char *bypass_token_issue(Db *db, BypassKind kind, const EnvelopeMessage *message,
                                       GError **error);

/* Returns true if `value` has the syntax of a bypass token. */
bool bypass_token_is_well_formed(const char *value);

/*
 * Redeems the token `value` and sets `*kind`, to BYPASS_NONE if the token is invalid for `message`.
 * A redeemed token is valid again only if `from_relay` is true, which means that one of the site's
 * hosts is relaying the message to the next.
 */
[[nodiscard]] bool bypass_token_redeem(Db *db, const char *value, const EnvelopeMessage *message,
                                       bool from_relay, BypassKind *kind, GError **error);

/* Returns true if milters have received the token `value` only with a mismatched fingerprint. */
bool bypass_token_was_rejected(Db *db, const char *value);

/*
 * Returns true if a milter has redeemed the latest token for `message`. The MTA has then received
 * the whole message, though it may have failed to queue it. A result of false is inconclusive,
 * since the route may have no milter.
 */
bool bypass_token_was_redeemed(Db *db, const EnvelopeMessage *message);

/* Deletes the expired tokens. */
[[nodiscard]] bool bypass_token_delete_expired(Db *db, GError **error);
