/* Formats quarantine entries as JSON or text. Each function appends to `out`. */
#pragma once

#include "quarantine/store/store.h"

/* Each of these functions appends one line. */
void quarantine_output_append_json(GString *out, const RecipientEntry *entry);
void quarantine_output_append_heading(GString *out);
void quarantine_output_append_row(GString *out, const RecipientEntry *entry);

/* These functions append every field of `details`, but not the raw message. */
void quarantine_output_append_details_json(GString *out, const EntryDetails *details);
void quarantine_output_append_details(GString *out, const EntryDetails *details);
