/* Serialises JSON values as JSON lines or as a human-readable outline. */
#pragma once

#include <glib.h>
#include <jansson.h>

/* Returns a JSON string for arbitrary `bytes`, with invalid UTF-8 replaced by U+FFFD. */
json_t *json_output_create_string(const char *bytes);

/* Returns `value` rounded to `decimals` decimal places, or JSON null if it is not finite. */
json_t *json_output_create_rounded(double value, int decimals);

/* Appends `value` as one line of ASCII, with line separators and terminal controls escaped. */
void json_output_append_line(GString *out, const json_t *value);

/*
 * These append a fragment of a JSON line, which is faster than building a tree for a long list. An
 * object is appended without its braces.
 */
void json_output_append_fragment(GString *out, const json_t *value);
void json_output_append_string(GString *out, const char *bytes, size_t length);
void json_output_append_number(GString *out, double value);

/*
 * Appends `prefix`, which is literal JSON up to the space after the key, and then `text` as a JSON
 * string.
 */
void json_output_append_member(GString *out, const char *prefix, const char *text);

/* Prints `value` as one JSON line on standard output. */
void json_output_print_line(const json_t *value);

/* Appends an object as an indented outline of its keys and values. */
void json_output_append_outline(GString *out, const json_t *object);
