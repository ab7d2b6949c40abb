/* Decodes the URLs directly embedded in one URL. features/url/unwrap.c does the recursion. */
#pragma once

#include "features/url/unwrap.h"
#include "features/util/bytes.h"

typedef struct {
    GArray *hops; /* Array of Hop, or nullptr while it is empty. */
    size_t cost;  /* In the units of UnwrapResult.cost. */
    size_t max_cost;
    bool allow_single_label; /* A known service may wrap a link to an intranet host. */
} Decoder;

/* Adds `size` to `cost`. Returns false if `cost` now exceeds `max_cost`. */
[[nodiscard]] static inline bool decoder_charge(Decoder *decoder, size_t size)
{
    decoder->cost = MIN(decoder->cost + size, decoder->max_cost + 1);
    return decoder->cost <= decoder->max_cost;
}

/* Each decoder_add function returns whether it appended a hop. */

/* Adds `text` if it is an absolute URL, or a reference relative to a non-nullptr `base`. */
bool decoder_add_url(Decoder *decoder, Bytes text, const Url *base, HopRole role);

/* Adds `text` if it starts with an IPv4 address, or a host under a known public suffix. */
bool decoder_add_schemeless(Decoder *decoder, Bytes text, HopRole role);

/* Adds a parameter's value: a URL that is literal, percent-encoded or in base64. */
bool decoder_add_value(Decoder *decoder, Bytes value, bool allow_schemeless, HopRole role);

/* Adds the URLs in the path, whatever their position. */
bool decoder_add_path(Decoder *decoder, const Url *url, HopRole role);

/*
 * Adds the URLs in the query and the fragment. The values of parameters such as "ref" get a
 * priority of at most HOP_INCIDENTAL.
 */
void decoder_add_parameters(Decoder *decoder, const Url *url, HopRole role);

/* Iterates over name=value fields, under both conventions for separators: "&", and "&" or ";". */
typedef struct {
    Bytes rest;
    Bytes subfields; /* The unvisited part of a field that contains ";". */
    Bytes field;
    Bytes name; /* `name` and `value` are still percent-encoded. */
    Bytes value;
} FieldIterator;

FieldIterator field_iterate_query(const Url *url);
bool field_advance(FieldIterator *fields);

/* Returns whether the decoded name is one of the space-separated `names`, ignoring case. */
bool field_has_name(const FieldIterator *fields, const char *names);
