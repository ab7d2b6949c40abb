/* Reads the cross-reference sections, which select among several definitions of one object. */
#pragma once

#include "features/pdf_objects/pdf_document.h"

/*
 * Returns a table that maps an object number to a PdfEntry: the object itself, or the object stream
 * that contains it.
 */
GHashTable *pdf_xref_read_locations(PdfDocument *document);
