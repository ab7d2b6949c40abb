/* Decrypts a PDF with an empty user password, such as one that only restricts printing. */
#pragma once

#include "features/pdf_objects/pdf_syntax.h"

typedef enum {
    PDF_UNENCRYPTED,
    PDF_LOCKED, /* The file requires a password or uses an unsupported method. */
    PDF_RC4,
    PDF_AES_128,
    PDF_AES_256,
} PdfMethod;

typedef struct {
    PdfMethod method;
    guint8 key[32];
    size_t key_size;
} PdfCipher;

PdfCipher pdf_cipher_from_file(Bytes file);

/* Decrypts `data`, a string or stream of `object`. Returns `data` or a slice of `buffer`. */
Bytes pdf_cipher_decrypt(const PdfCipher *cipher, const PdfObject *object, Bytes data,
                         GString *buffer);
