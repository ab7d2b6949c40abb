/* An index of a PDF's objects, which resolves references and decodes streams within a budget. */
#pragma once

#include "features/pdf_objects/pdf_cipher.h"
#include "features/pdf_objects/pdf_filter.h"

typedef struct {
    PdfObject object;
    Bytes value;        /* The dictionary, if the object is a stream. */
    const char *stream; /* The position after the "stream" keyword, or nullptr. */
    bool is_packed;     /* The object is in an object stream. */
    bool is_visited;    /* The object was read as a page tree node or as page content. */
    bool is_decoded;    /* The stream was decoded, for any purpose. */
    bool is_extracted;  /* The stream was read as an embedded file. */
    bool is_running;    /* The object is a form that is being interpreted. */
} PdfEntry;

typedef struct {
    Bytes file;
    WorkBudget *work;
    PdfCipher cipher;
    Bytes root; /* The reference to the catalog. */
    /* All PdfEntry values, including superseded ones. Those that are not packed come first. */
    GPtrArray *entries;
    guint unpacked_count;
    /* The PdfObject values beyond the capacity of `entries` that may contain a string. */
    GArray *unindexed_objects;
    GHashTable *definitions;   /* Maps an object number to its current PdfEntry. */
    GHashTable *locations;     /* The cross-reference table, or nullptr until it is needed. */
    GHashTable *name_tables;   /* Indexes built by pdf_document_find_resource(). */
    GPtrArray *object_streams; /* The decoded object streams, as GBytes. */
    bool has_inflation_limit;  /* An object stream was truncated. */
} PdfDocument;

/* Indexes `file`. If it requires a password, `cipher.method` is PDF_LOCKED and it has no entries.
 */
PdfDocument *pdf_document_new(Bytes file, WorkBudget *work);
void pdf_document_free(PdfDocument *document);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PdfDocument, pdf_document_free)

/* Returns the object that `reference` refers to, or nullptr. */
PdfEntry *pdf_document_find_entry(PdfDocument *document, Bytes reference);

/*
 * Returns the value that `value` refers to, or `value` if it is direct, and reserves the work for
 * tokenising it once. The result is empty if the object is missing or the budget is exhausted.
 */
Bytes pdf_document_resolve(PdfDocument *document, Bytes value);

/* As pdf_get_value(), but `dictionary` may be a reference. */
Bytes pdf_document_get_raw(PdfDocument *document, Bytes dictionary, const char *names);

/* As pdf_document_get_raw(), but resolves the result. */
Bytes pdf_document_get(PdfDocument *document, Bytes dictionary, const char *names);

/* Returns the number that pdf_document_get() finds, or `default_value`. */
double pdf_document_get_number(PdfDocument *document, Bytes dictionary, const char *names,
                               double default_value);

/* Stores the first `count` elements of `array` in `numbers`. Returns false if it has fewer. */
bool pdf_document_get_numbers(PdfDocument *document, Bytes array, double *numbers, guint count);

/* Returns the unresolved value of the key `name` in the direct `dictionary`, in constant time. */
Bytes pdf_document_find_resource(PdfDocument *document, Bytes dictionary, Bytes name);

/*
 * Appends the decoded and decrypted bytes of the string `token` to `out`. `owner` is the object
 * that contains it, or nullptr if that object is indexed.
 */
void pdf_document_append_string(PdfDocument *document, const PdfObject *owner, Bytes token,
                                GString *out);

/* Returns the encoded data of the stream `entry`. */
Bytes pdf_document_get_stream_data(PdfDocument *document, const PdfEntry *entry);

/* Applies the filters of `dictionary` to `data`. Replaces `out` with up to `max_size` bytes. */
PdfStreamState pdf_document_apply_filters(PdfDocument *document, Bytes dictionary, Bytes data,
                                          size_t max_size, GString *out);

/* Decrypts the stream `entry`, which may be nullptr, and calls pdf_document_apply_filters(). */
PdfStreamState pdf_document_decode_stream(PdfDocument *document, PdfEntry *entry, size_t max_size,
                                          GString *out);

/* Returns the first unpacked object whose body starts at or after `position`, or nullptr. */
PdfEntry *pdf_document_find_next_entry(const PdfDocument *document, const char *position);
