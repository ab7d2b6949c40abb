/* Extracts the URLs embedded in wrapper and redirector URLs, without network access. */
#pragma once

#include "features/url/url.h"

/* The role of an embedded URL, in descending order of priority. */
typedef enum {
    HOP_TARGET, /* A possible final destination. */
    /* In a parameter that does not normally select the target, such as "ref". */
    HOP_INCIDENTAL,
    HOP_WRAPPER, /* A known service that only redirects. */
    /* Named by a service that stores the target. Any sender can edit it. */
    HOP_HINT,
} HopRole;

typedef struct {
    Url *url;
    HopRole role;
} Hop;

typedef struct {
    HopRole role;      /* Role of the outer URL: HOP_TARGET or HOP_WRAPPER. */
    guint hop_count;   /* Number of distinct embedded URLs, at any depth. */
    Hop *hops;         /* Each hop precedes the URL that contains it. */
    size_t cost;       /* Bytes decoded and parsed, plus a constant for each URL. */
    bool is_truncated; /* A bound was exceeded, so `hops` may be incomplete or inexact. */
} UnwrapResult;

/* Work units (see work.h) for each unit of UnwrapResult.cost. */
constexpr int UNWRAP_WORK_PER_COST = 40;

/*
 * Returns the URLs embedded in `url`. The cost is linear in the length of `url`, and at most about
 * `max_cost`.
 */
UnwrapResult unwrap_url(const Url *url, size_t max_cost);

void unwrap_clear(UnwrapResult *result);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(UnwrapResult, unwrap_clear)

/* Returns the first hop with `role`, or nullptr. The first HOP_TARGET is the innermost one. */
const Url *unwrap_find_hop(const UnwrapResult *result, HopRole role);

/* Returns whether `url` belongs to a security service that stores the target on its server. */
bool unwrap_is_opaque(const Url *url);
