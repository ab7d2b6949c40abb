/* Decides whether a message's body leaves its meaning to an image. */
#pragma once

#include "features/message/message.h"

/* Returns whether the body of `message` is short, apart from a disclaimer, quotation or filler. */
bool cover_note_is_detected(const Message *message);
