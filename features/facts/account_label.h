/* Reads the words around a number that make it a bank account or a bank code. */
#pragma once

#include "features/util/bytes.h"

typedef enum {
    ACCOUNT_LABEL_NONE,
    ACCOUNT_LABEL_ACCOUNT,      /* "Account number", which may also be a customer's number. */
    ACCOUNT_LABEL_BANK_ACCOUNT, /* The name of a national format, such as RIB or CLABE. */
    ACCOUNT_LABEL_IBAN,
    ACCOUNT_LABEL_BANK_CODE, /* "Routing number" or "sort code". */
} AccountLabelKind;

typedef struct {
    AccountLabelKind kind;
    bool is_recipients; /* The label is "your account", "customer account" or a translation. */
    /* An account's and a bank code's labels are adjacent, so the number may belong to neither. */
    bool is_heading;
    /* Other words follow the label, as in "our account at First Bank is". */
    bool is_distant;
    bool has_bank_word; /* A word such as "bank" or "BACS" is part of the label, or replaces it. */
} AccountLabel;

typedef enum {
    BANK_CONTEXT_NONE,
    BANK_CONTEXT_TOPIC,   /* A word concerns banks or transfers. */
    BANK_CONTEXT_DETAILS, /* A word labels a field of an international transfer, such as the BIC. */
} BankContext;

/* Returns the label that ends at `offset` in `text`. */
AccountLabel account_label_find(Bytes text, size_t offset);

/* Classifies the line at `offset` in `text`, and the adjacent lines that are not prose. */
BankContext account_label_find_bank_context(Bytes text, size_t offset);

/* Returns whether a full stop in `text` ends a sentence, and not an abbreviation. */
bool account_label_has_sentence_end(Bytes text);

/* Returns whether a bank code's label precedes `offset` in `text`, as in a table's header row. */
bool account_label_has_code_heading(Bytes text, size_t offset);
