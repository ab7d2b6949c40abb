/* Examines only the start of the body, since a sender can append any amount of text. */
#include "features/ocr/cover_note.h"

#include "features/util/bytes.h"

/* About 130 words. */
constexpr size_t MAX_NOTE_BYTES = 800;
/* The length of an opening that only introduces an attachment. */
constexpr size_t MAX_INTRODUCTION_BYTES = 250;

/* Each starts a separator, a quotation, a closing or a disclaimer. */
static const char *const note_terminators[] = {
    "\n--",          "\n__",
    "\n==",          "\n**",
    "\n>",           "\nfrom:",
    "\nsent from",   "regards",
    "sincerely",     "\nthanks",
    "\nthank you",   "confidential",
    "disclaimer",    "intended recipient",
    "intended only", "intended solely",
};
static const char *const attachment_words[] = {"attach", "enclosed"};

static bool contains_any(Bytes text, const char *const *needles, size_t needle_count)
{
    for (size_t i = 0; i < needle_count; i++)
        if (bytes_find(text, needles[i]))
            return true;
    return false;
}

bool cover_note_is_detected(const Message *message)
{
    Bytes body = bytes_from_gstring(message->text);
    if (body.size <= MAX_NOTE_BYTES || message->has_leading_image)
        return true;
    const char *introduction_end = memrchr(body.data, '\n', MAX_INTRODUCTION_BYTES);
    return contains_any(bytes_get_prefix(body, MAX_NOTE_BYTES), note_terminators,
                        G_N_ELEMENTS(note_terminators)) ||
           (introduction_end && contains_any(bytes_from_range(body.data, introduction_end),
                                             attachment_words, G_N_ELEMENTS(attachment_words)));
}
