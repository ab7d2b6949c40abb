/*
 * What a text asks of its reader, in English, German, French, Spanish, Portuguese, Dutch, Italian,
 * Japanese and Chinese. Ham has every intent too, so an intent is evidence only in context.
 */
#pragma once

#include "features/util/bytes.h"

typedef enum {
    INTENT_CREDENTIALS = 1 << 0,   /* Asks the reader to sign in, or to verify an account. */
    INTENT_THREAT = 1 << 1,        /* Announces that an account or a service will be closed. */
    INTENT_PAYMENT = 1 << 2,       /* Asks for a payment or a transfer. */
    INTENT_BANK_CHANGE = 1 << 3,   /* Announces another bank account for invoices or a salary. */
    INTENT_GIFT_CARDS = 1 << 4,    /* Asks the reader to buy gift cards or to send their codes. */
    INTENT_URGENCY = 1 << 5,       /* Sets a short deadline. */
    INTENT_SECRECY = 1 << 6,       /* Asks for discretion, or whether the reader is available. */
    INTENT_DEVICE_CODE = 1 << 7,   /* Asks the reader to enter a code that the text supplies. */
    INTENT_CALLBACK = 1 << 8,      /* Names a charge and a telephone number for disputing it. */
    INTENT_INVOICE = 1 << 9,       /* Refers to an invoice, or reminds the reader of one. */
    INTENT_MONEY = 1 << 10,        /* Mentions an amount, a payment, a salary or a gift card. */
    INTENT_PASSWORD = 1 << 11,     /* Mentions the reader's password or work account. */
    INTENT_ACCESS = 1 << 12,       /* Mentions signing in, credentials or a mailbox. */
    INTENT_CONFIDENTIAL = 1 << 13, /* Calls a matter confidential, outside a legal footer. */
    INTENT_PAYMENT_DEADLINE = 1 << 14, /* Requires a payment within about a day. */
    INTENT_OTHER_ACCOUNT = 1 << 15,    /* Calls an account or a bank new, changed or former. */
    INTENT_ERRAND = 1 << 16,           /* Asks for a favour, or says that the writer is busy. */
    INTENT_UNSUBSCRIBE = 1 << 17,
    INTENT_ACTION = 1 << 18,      /* Asks the reader to do or to send something. */
    INTENT_OWN_URGENCY = 1 << 19, /* INTENT_URGENCY outside a quotation and a legal footer. */
    INTENT_DISCLOSURE = 1 << 20,  /* Asks the reader to send or to enter a password or a code. */
} IntentFlags;

/* These flags are topics, which are no evidence by themselves. None is an input of the model. */
constexpr IntentFlags INTENT_TOPICS =
    INTENT_INVOICE | INTENT_MONEY | INTENT_PASSWORD | INTENT_ACCESS | INTENT_CONFIDENTIAL |
    INTENT_PAYMENT_DEADLINE | INTENT_OTHER_ACCOUNT | INTENT_ERRAND | INTENT_UNSUBSCRIBE |
    INTENT_ACTION | INTENT_OWN_URGENCY | INTENT_DISCLOSURE;

/* Wording that tells where a text comes from, or that is evidence in one kind of message only. */
typedef enum {
    CUE_FORWARDED = 1 << 0,        /* The subject marks a forwarded message. */
    CUE_RELAYED = 1 << 1,          /* Says that somebody sent, shared or wrote something. */
    CUE_SIGN_UP = 1 << 2,          /* Acknowledges a registration or a submitted form. */
    CUE_STUFFED_GREETING = 1 << 3, /* A greeting has a URL or an amount in place of a name. */
    CUE_FORM_SUBMISSION = 1 << 4,  /* Names a web form, and lists its fields. */
    CUE_DEVICE_PAGE = 1 << 5,      /* Spells out the address of a device authorisation page. */
    CUE_MAIL_CREDENTIALS = 1 << 6, /* Asks for the credentials of the reader's mailbox. */
    CUE_LURE_DOCUMENT = 1 << 7,    /* Names a document that phishing often offers. */
    CUE_PROTECTED_DOCUMENT = 1 << 8,
    CUE_PRIZE = 1 << 9,
    CUE_REWARD = 1 << 10,    /* Offers a prize, a gift or a reward anywhere in the text. */
    CUE_EXTORTION = 1 << 11, /* Claims control of the reader's device, or intimate recordings. */
    CUE_ACCOUNT_NUMBER = 1 << 12,        /* Has the label of an IBAN or another account number. */
    CUE_CRYPTOCURRENCY_AMOUNT = 1 << 13, /* The opening has an amount such as "1.3 BTC". */
} CueFlags;

typedef struct {
    IntentFlags flags;
    CueFlags cues;
    guint cryptocurrency_count;        /* The number of phrases about cryptocurrency. */
    guint callback_points;             /* See CallbackRequest.points. */
    guint distinctive_callback_points; /* See CallbackRequest.distinctive_points. */
} Intents;

/* Searches `subject` and `text`, which are normalised UTF-8, in one pass. Thread-safe. */
Intents intents_find(Bytes subject, Bytes text);
