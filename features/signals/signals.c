/*
 * The signal table. Names and codes are public: model files and administrators' scripts use them.
 * po/catalogs extracts each string in this file that has a space, for translation.
 */
#include "features/signals/signals.h"

#include <string.h>

// clang-format off
#define PHISH_TEXT_REASON {"text-lure", "the wording resembles phishing"}
#define HAM_TEXT_REASON {"text-ordinary", "the wording resembles legitimate mail"}
#define PHISH_HEADER_REASON {"header-lure", "the sender or the subject resembles those of phishing"}
#define HAM_HEADER_REASON \
    {"header-ordinary", "the sender or the subject resembles those of legitimate mail"}
#define AUTHENTICATED_REASON {"auth-pass", "it is authenticated as from {1}"}
#define UNAUTHENTICATED_REASON {"auth-missing", "neither SPF nor DKIM shows that {1} sent it"}
#define NAME_MATCHES_REASON {"name-fits", "the sender's name fits its domain {1}"}
#define HAM_LINKS_REASON {"links-ordinary", "no link resembles known phishing links"}
#define PHISH_LINK_REASON {"link-score", "the link to {1} resembles known phishing links"}
#define VARIED_LINKS_REASON {"links-varied", "it has many different links, as newsletters do"}
#define BRAND_MENTION_REASON \
    {"brand-mention", "it speaks of {1}, and neither its sender nor its links are theirs"}
#define CALLBACK_REASON \
    {"callback", "it names a charge and gives a phone number for disputing it"}
// clang-format on

const SignalInfo signal_table[SIGNAL_COUNT] = {
    [SIGNAL_TEXT] = {"text", 1, .present = PHISH_TEXT_REASON, .absent = HAM_TEXT_REASON},
    [SIGNAL_TEXT_START] = {"text-start", 1, .present = PHISH_TEXT_REASON,
                           .absent = HAM_TEXT_REASON},
    [SIGNAL_TEXT_OPENING] = {"text-opening", 1, .present = PHISH_TEXT_REASON,
                             .absent = HAM_TEXT_REASON},
    [SIGNAL_TEXT_PASSAGE] = {"text-passage", 1, .present = PHISH_TEXT_REASON,
                             .absent = HAM_TEXT_REASON},
    [SIGNAL_TEXT_WORST] = {"text-worst", 1, .present = PHISH_TEXT_REASON,
                           .absent = HAM_TEXT_REASON},
    [SIGNAL_TEXT_EVIDENCE] = {"text-evidence", 1, .present = PHISH_TEXT_REASON,
                              .absent = HAM_TEXT_REASON},
    [SIGNAL_SPELLING] = {"spelling", 1, .present = PHISH_TEXT_REASON, .absent = HAM_TEXT_REASON},
    [SIGNAL_SENDER_NGRAMS] = {"sender-wording", 1, .present = PHISH_HEADER_REASON,
                              .absent = HAM_HEADER_REASON},
    [SIGNAL_SUBJECT_NGRAMS] = {"subject-wording", 1, .present = PHISH_HEADER_REASON,
                               .absent = HAM_HEADER_REASON},
    [SIGNAL_LINK_NGRAMS] = {"link-wording", 1, .present = PHISH_LINK_REASON,
                            .absent = HAM_LINKS_REASON},
    [SIGNAL_SENDER_HOST] = {"sender-host", 1,
                            .present = {"sender-score",
                                        "the sender's domain {1} resembles known phishing sites"}},
    [SIGNAL_LINK_MAX] = {"link-worst", 1, .present = PHISH_LINK_REASON, .absent = HAM_LINKS_REASON},
    [SIGNAL_LINK_MEAN] = {"link-typical", 1, .present = PHISH_LINK_REASON,
                          .absent = HAM_LINKS_REASON},
    [SIGNAL_LINK_FIRST] = {"link-first", 1, .present = PHISH_LINK_REASON,
                           .absent = HAM_LINKS_REASON},
    [SIGNAL_LINK_FIRST_PARTY] = {"link-home", 1, .present = PHISH_LINK_REASON,
                                 .absent = HAM_LINKS_REASON},

    [SIGNAL_SENDER_KNOWN] = {"sender-known", -1,
                             .present = {"sender-known", "the sender's domain {1} is well known"},
                             .absent = {"sender-unproven",
                                        "no well-known domain stands behind it"}},
    [SIGNAL_SENDER_CONSISTENT] =
        {"sender-consistent", -1,
         .present = {"sender-consistent",
                     "it links to its well-known sender {1}, and to nothing doubtful"}},
    [SIGNAL_SENDER_FREEMAIL] = {"sender-freemail", 1,
                                .present = {"sender-freemail",
                                            "anyone can have an address at {1}"}},
    [SIGNAL_SENDER_DISPOSABLE] =
        {"sender-throwaway", 1,
         .present = {"sender-throwaway",
                     "names such as the sender's, {1}, cost little or nothing"}},
    [SIGNAL_SENDER_MALFORMED] = {"sender-malformed", 1,
                                 .present = {"sender-malformed",
                                             "the sender's address {1} has no real domain"}},
    [SIGNAL_SENDER_IRREGULAR] =
        {"sender-irregular", 1,
         .present = {"sender-irregular", "its From header is malformed or names several senders"}},
    [SIGNAL_SENDER_RANDOM] = {"sender-random", 1,
                              .present = {"sender-random",
                                          "the sender's address {1} looks made up by a machine"}},
    [SIGNAL_SENDER_LOOKALIKE] = {"sender-lookalike", 1,
                                 .present = {"sender-lookalike",
                                             "the sender's domain {1} resembles {2}"}},
    [SIGNAL_NAME_MATCHES_DOMAIN] = {"name-fits", -1, .present = NAME_MATCHES_REASON},
    [SIGNAL_NAME_HAS_ADDRESS] =
        {"name-has-address", 1,
         .present = {"name-has-address",
                     "the sender's name shows an address, but the mail is from {1}"}},
    [SIGNAL_DOMAIN_IN_TEXT] = {"domain-in-text", -1,
                               .present = {"sender-named", "the text names its sender {1}"}},
    [SIGNAL_BRAND_IN_NAME] =
        {"brand-in-name", 1,
         .present = {"brand-mismatch",
                     "the sender's name suggests {1}, but {2} is not known as theirs"}},
    [SIGNAL_BRAND_IN_SUBJECT] = {"brand-in-subject", 1, .present = BRAND_MENTION_REASON},
    [SIGNAL_BRAND_IN_TEXT] = {"brand-in-text", 1, .present = BRAND_MENTION_REASON},
    [SIGNAL_REPLY_TO_MISMATCH] = {"reply-elsewhere", 1,
                                  .present = {"reply-elsewhere",
                                              "replies go to {1}, not to the sender"}},
    [SIGNAL_HEADER_DISGUISED] =
        {"header-disguised", 1,
         .present = {"header-disguised",
                     "the sender's name or the subject has invisible or look-alike letters"}},

    [SIGNAL_SENDER_ESTABLISHED] =
        {"sender-established", -1,
         .present =
             {"sender-established",
              "the sender's domain {1} is widely visited, and no link leads to an unlisted site"}},
    [SIGNAL_SENDER_RARE_SUFFIX] =
        {"sender-rare-suffix", 1,
         .present = {"sender-rare-suffix",
                     "the sender's domain {1} is little known and has an uncommon suffix"}},
    [SIGNAL_SENDER_UNLISTED] =
        {"sender-unlisted", 1,
         .present = {"sender-unlisted", "the sender's domain {1} is not a widely visited site"}},
    [SIGNAL_NAME_IS_SITE] =
        {"name-is-site", 1,
         .present = {"name-is-site",
                     "the sender's name \"{1}\" is a popular site's, but the mail is from {2}"}},
    [SIGNAL_NAME_UNRELATED] =
        {"name-unrelated", 1,
         .present = {"name-unrelated",
                     "the sender's name \"{1}\" fits nothing in the address {2}"}},
    [SIGNAL_NAME_IS_ROLE] =
        {"name-is-role", 1,
         .present = {"name-is-role",
                     "the sender's name \"{1}\" is a department's, at the unrelated domain {2}"}},
    [SIGNAL_NAME_IN_LOCAL_PART] =
        {"name-in-local-part", 1,
         .present = {"name-unrelated", "the sender's name \"{1}\" fits nothing in the domain {2}"}},
    [SIGNAL_NAME_DECORATED] =
        {"name-decorated", 1,
         .present = {"name-decorated",
                     "the sender's name \"{1}\" is padded with symbols or codes"}},
    [SIGNAL_BRAND_IN_ADDRESS] =
        {"brand-in-address", 1,
         .present = {"brand-in-address",
                     "the address {2} suggests {1}, but its domain is not known as theirs"}},
    [SIGNAL_HEADER_CORRUPT] =
        {"header-corrupt", 1,
         .present = {"header-corrupt",
                     "the sender's name or the subject has invalid bytes or a broken encoding"}},
    [SIGNAL_HEADER_UNENCODED] =
        {"header-unencoded", 1,
         .present = {"header-unencoded",
                     "From or Subject has 8-bit bytes that the sending software did not encode"}},
    [SIGNAL_SUBJECT_GENERATED] = {"subject-generated", 1,
                                  .present = {"subject-generated",
                                              "the subject has a random code"}},
    [SIGNAL_RECIPIENT_IS_SENDER] = {"recipient-is-sender", 1,
                                    .present = {"recipient-is-sender",
                                                "From and To are the same address, {1}"}},
    [SIGNAL_RECIPIENTS_HIDDEN] = {"recipients-hidden", 1,
                                  .present = {"recipients-hidden",
                                              "it is addressed to undisclosed recipients"}},
    [SIGNAL_RECIPIENT_IN_NAME] =
        {"recipient-in-name", 1,
         .present =
             {"recipient-in-name",
              "the sender's name has the recipient's domain in it, but the mail is from {1}"}},
    [SIGNAL_RECIPIENT_IN_SUBJECT] = {"recipient-in-subject", 1,
                                     .present = {"recipient-in-subject",
                                                 "the subject has the recipient's domain in it"}},
    [SIGNAL_RECIPIENT_IN_GREETING] = {"recipient-in-greeting", 1,
                                      .present = {"recipient-in-greeting",
                                                  "the text opens with the recipient's address"}},
    [SIGNAL_RECIPIENT_DOMAIN_IN_TEXT] =
        {"recipient-domain-in-text", 1,
         .present = {"recipient-domain-in-text",
                     "the text names the recipient's domain, but the mail is from {1}"}},
    [SIGNAL_RECIPIENT_IN_LINK] = {"recipient-in-link", 1,
                                  .present = {"recipient-in-link",
                                              "the link to {1} carries the recipient's address"}},
    [SIGNAL_LINK_UNLISTED] = {"link-unlisted", 1,
                              .present = {"link-unlisted",
                                          "a link leads to {1}, which is not an established site"}},
    [SIGNAL_LINK_UNLISTED_MAX] = {"link-unlisted-worst", 1, .present = PHISH_LINK_REASON,
                                  .absent = HAM_LINKS_REASON},
    [SIGNAL_LINK_LEAVES_SENDER] =
        {"link-leaves-sender", 1,
         .present = {"link-leaves-brand", "it claims to be from {1}, but a link leads to {2}"}},

    [SIGNAL_LINKS_THIRD_PARTY] =
        {"links-away", 1,
         .present = {"links-away", "links lead away from the sender's domain, as to {1}"}},
    [SIGNAL_LINKS_FIRST_PARTY] = {"links-home", -1,
                                  .present = {"links-home",
                                              "links lead to the sender's own site {1}"}},
    [SIGNAL_LINKS_TRACKED] = {"links-tracked", -1,
                              .present = {"links-tracked",
                                          "links pass through the mailing service {1}"}},
    [SIGNAL_LINKS_VARIED] = {"links-varied", -1, .present = VARIED_LINKS_REASON},
    [SIGNAL_LINKS_REPEATED] = {"links-repeated", 1,
                               .present = {"links-repeated",
                                           "differently worded links lead to one page at {1}"}},
    [SIGNAL_LINKS_NAMED] = {"links-named", -1,
                            .present = {"links-named",
                                        "links lead to {1}, which the message names"}},
    [SIGNAL_LINKS_UNTRUSTED] =
        {"links-doubtful", 1,
         .present = {"links-doubtful",
                     "links lead to places that nobody vouches for, such as {1}"}},
    [SIGNAL_LINKS_MANY_DOMAINS] = {"links-scattered", -1, .present = VARIED_LINKS_REASON},
    [SIGNAL_LINK_UNKNOWN] = {"link-unknown", 1,
                             .present = {"link-unknown",
                                         "a link leads to the little-known site {1}"}},
    [SIGNAL_LINK_SHORTENER] = {"link-shortener", 1,
                               .present = {"link-shortener",
                                           "the shortener {1} hides where a link leads"}},
    [SIGNAL_LINK_FREE_HOSTING] = {"link-free-hosting", 1,
                                  .present = {"link-free-hosting",
                                              "a link leads to free hosting at {1}"}},
    [SIGNAL_LINK_USER_CONTENT] = {"link-user-content", 1,
                                  .present = {"link-user-content",
                                              "a link leads to {1}, where anyone can publish"}},
    [SIGNAL_LINK_RISKY_SUFFIX] = {"link-risky-suffix", 1,
                                  .present = {"link-risky-suffix",
                                              "a link leads to {1}, under a much-abused suffix"}},
    [SIGNAL_LINK_RARE_SUFFIX] =
        {"link-rare-suffix", 1,
         .present = {"link-rare-suffix",
                     "a link leads to {1}, which is little known and has an uncommon suffix"}},
    [SIGNAL_LINK_OBSCURED] = {"link-obscured", 1,
                              .present = {"link-obscured",
                                          "a link is a bare address or hides its host, {1}"}},
    [SIGNAL_LINK_LOOKALIKE] = {"link-lookalike", 1,
                               .present = {"link-lookalike", "{1} resembles {2}"}},
    [SIGNAL_LINK_MISMATCH] = {"link-mismatch", 1,
                              .present = {"link-mismatch", "a link shows {1} but leads to {2}"}},
    [SIGNAL_LINK_REDIRECT] = {"link-redirect", 1,
                              .present = {"link-redirect",
                                          "a link to {1} only passes the reader on to {2}"}},
    [SIGNAL_LINK_BRAND_MISMATCH] =
        {"link-leaves-brand", 1,
         .present = {"link-leaves-brand", "it claims to be from {1}, but a link leads to {2}"}},
    [SIGNAL_LINK_IN_ATTACHMENT] =
        {"link-carried", 1,
         .present = {"link-carried", "a doubtful link to {1} is tucked into an attachment"}},

    [SIGNAL_TEXT_DISGUISED] =
        {"text-disguised", 1,
         .present = {"text-disguised", "words are salted with invisible or look-alike letters"}},
    [SIGNAL_TEXT_HIDDEN] = {"text-hidden", 1,
                            .present = {"text-hidden",
                                        "much of the text is hidden from the reader"}},
    [SIGNAL_IMAGE_LINK] = {"image-link", 1,
                           .present = {"image-link",
                                       "what it shows first is an image that links to {1}"}},
    [SIGNAL_IMAGE_BORROWED] = {"image-borrowed", 1,
                               .present = {"image-borrowed",
                                           "it shows an image from the public site {1}"}},
    [SIGNAL_FORM] = {"form", 1, .present = {"form", "the message holds a form or a script"}},
    [SIGNAL_CONTACT_FREEMAIL] =
        {"contact-freemail", 1,
         .present = {"contact-freemail", "it names a free mail address that is not the sender's"}},
    [SIGNAL_CALLBACK] = {"callback", 1, .present = CALLBACK_REASON},
    [SIGNAL_PAYMENT_CHANGE] = {"payment-change", 1,
                               .present = {"payment-change",
                                           "it speaks of changed bank details, or of gift cards"}},
    [SIGNAL_ATTACHED_HTML] = {"attached-page", 1,
                              .present = {"attachment-page", "the attachment {1} is a web page"}},
    [SIGNAL_BARE_ATTACHMENT] =
        {"attachment-only", 1,
         .present = {"attachment-only", "it has little text and no link, only the attachment {1}"}},
    [SIGNAL_RELAYED_TEXT] = {"relayed-text", 1,
                             .present = {"relayed-text",
                                         "{1} passes on text that one of its users wrote"}},
    [SIGNAL_ASKS_CREDENTIALS] =
        {"asks-credentials", 1,
         .present = {"asks-credentials", "it asks the reader to sign in or to verify an account"}},
    [SIGNAL_THREATENS_CLOSURE] =
        {"threatens-closure", 1,
         .present = {"threatens-closure", "it says that an account is blocked or about to expire"}},
    [SIGNAL_ASKS_PAYMENT] = {"asks-payment", 1,
                             .present = {"asks-payment",
                                         "it speaks of making a payment or a transfer"}},
    [SIGNAL_URGENCY] = {"urgency", 1, .present = {"urgency", "it presses for immediate action"}},
    [SIGNAL_SECRECY] = {"secrecy", 1,
                        .present = {"secrecy",
                                    "it asks for discretion, or whether the reader is available"}},
    [SIGNAL_OFFERS_REWARD] = {"offers-reward", 1,
                              .present = {"offers-reward", "it offers a prize or a reward"}},
    [SIGNAL_CRYPTOCURRENCY] = {"cryptocurrency", 1,
                               .present = {"cryptocurrency", "it speaks of cryptocurrency"}},
    [SIGNAL_EXTORTION] =
        {"extortion", 1,
         .present = {"extortion", "it threatens to expose the reader, and names a cryptocurrency"}},
    [SIGNAL_SUBJECT_EMPTY] = {"subject-empty", 1,
                              .present = {"subject-empty", "it has no subject"}},
    [SIGNAL_FALSE_REPLY] =
        {"false-reply", 1,
         .present = {"false-reply",
                     "the subject marks a reply, but it refers to no earlier message"}},
    [SIGNAL_LINK_ONLY] = {"link-only", 1,
                          .present = {"link-only", "it has almost no text, only a link to {1}"}},

    [SIGNAL_ATTACHED_PASSWORD] = {"attached-password", 1,
                                  .present = {"attachment-password",
                                              "the attachment {1} asks for a password"},
                                  .weight = 4, .forces_suspect = true},
    [SIGNAL_ATTACHED_SCRIPT] = {"attached-script", 1,
                                .present = {"attachment-script",
                                            "the attachment {1} runs a script"},
                                .weight = 2},
    [SIGNAL_ATTACHED_PROGRAM] = {"attached-program", 1,
                                 .present = {"attachment-program",
                                             "the attachment {1} is a program"},
                                 .weight = 2},
    [SIGNAL_ATTACHED_DISGUISED] = {"attached-disguised", 1,
                                   .present = {"attachment-disguised",
                                               "the attachment {1} is not what its name says"},
                                   .weight = 3, .forces_suspect = true},
    [SIGNAL_ATTACHED_ENCRYPTED] =
        {"attached-encrypted", 1,
         .present = {"attachment-encrypted", "the attachment {1} is encrypted, so it was not read"},
         .weight = 1},
    [SIGNAL_ATTACHED_CALLBACK] = {"attached-callback", 1, .present = CALLBACK_REASON,
                                  .weight = 1.5F, .forces_suspect = true},
    [SIGNAL_CALLBACK_SCAM] = {"callback-scam", 1, .present = CALLBACK_REASON, .weight = 2,
                              .forces_suspect = true},
    [SIGNAL_BANK_CHANGE] =
        {"bank-change", 1,
         .present = {"bank-change",
                     "it announces another bank account, which needs confirming by phone"},
         .weight = 0.5F, .forces_suspect = true},
    [SIGNAL_DEVICE_CODE] =
        {"device-code", 1,
         .present =
             {"device-code",
              "it supplies a code that would sign another device in to the reader's account"},
         .weight = 4, .forces_suspect = true},
    [SIGNAL_SERVICE_ABUSE] =
        {"service-abuse", 1,
         .present = {"service-abuse",
                     "a stranger's text with phishing wording was sent through {1}"},
         .weight = 1, .forces_suspect = true},
    [SIGNAL_ENCRYPTED_BODY] =
        {"encrypted", -1,
         .present = {"encrypted", "it is encrypted for its recipient, and has no other content"},
         .weight = -3},
    [SIGNAL_AUTOMATIC_REPLY] =
        {"automatic", -1,
         .present = {"automatic",
                     "it is a short automatic message with no link, attachment or request"},
         .weight = -2},
    [SIGNAL_SENDER_SELF_CONSISTENT] = {"sender-self-consistent", -1, .present = NAME_MATCHES_REASON,
                                       .weight = -1.5F},
    [SIGNAL_LINK_TEXT_DISGUISED] =
        {"link-text-disguised", 1,
         .present = {"link-disguised",
                     "the text of the link to {1} has invisible or look-alike letters"},
         .weight = 1},
    [SIGNAL_MIME_AMBIGUOUS] =
        {"mime-ambiguous", 1,
         .present = {"mime-ambiguous",
                     "its MIME headers conflict, so mail clients may show different things"},
         .weight = 0.5F},
    [SIGNAL_AUTH_PASS] = {"auth-pass", -1,
                          .present = {"auth-pass",
                                      "it is authenticated as from the well-known domain {1}"},
                          .weight = -1},
    [SIGNAL_AUTH_ESTABLISHED] = {"auth-established", -1, .present = AUTHENTICATED_REASON},
    [SIGNAL_AUTH_MISSING] = {"auth-missing", 1, .present = UNAUTHENTICATED_REASON},
    [SIGNAL_AUTH_FAIL] = {"auth-fail", 1,
                          .present = {"auth-fail", "it failed authentication for {1}"},
                          .weight = 2},
    [SIGNAL_AUTH_FORGED] = {"auth-forged", 1,
                            .present = {"sender-forged",
                                        "the sender is forged: nothing shows that {1} sent it"},
                            .weight = 1, .forces_suspect = true},
    [SIGNAL_OWN_LOOKALIKE] = {"own-lookalike", 1,
                              .present = {"own-lookalike", "{1} resembles our own domain {2}"},
                              .weight = 4, .forces_suspect = true},
    [SIGNAL_OWN_EMBEDDED] = {"own-borrowed", 1,
                             .present = {"own-borrowed",
                                         "{1} is not ours, but uses the name of our domain {2}"},
                             .weight = 2},
    [SIGNAL_PROTECTED_NAME] =
        {"protected-name", 1,
         .present = {"protected-name",
                     "it bears the name of {1}, but is from the outside address {2}"},
         .weight = 3, .forces_suspect = true},
    [SIGNAL_FEEDBACK] =
        {"feedback", 1,
         .present = {"feedback-phish", "it resembles mail that was reported here as phishing"},
         .absent = {"feedback-ham",
                    "it resembles mail from this sender that was reported here as ham"},
         .weight = 1},
};

Signal signal_find(const char *name)
{
    Signal signal = 0;
    while (signal < SIGNAL_COUNT && strcmp(signal_table[signal].name, name) != 0)
        signal++;
    return signal;
}

void signals_set_max(Signals *signals, Signal signal, float value, const char *first_argument,
                     const char *second_argument)
{
    if (value <= signals->values[signal])
        return;
    signals->values[signal] = value;
    signals->arguments[signal][0] = first_argument;
    signals->arguments[signal][1] = second_argument;
    signals->sentences[signal] = nullptr;
}

void signals_set_max_with_sentence(Signals *signals, Signal signal, float value,
                                   const char *sentence, const char *argument)
{
    if (value <= signals->values[signal])
        return;
    signals_set_max(signals, signal, value, argument, nullptr);
    signals->sentences[signal] = sentence;
}
