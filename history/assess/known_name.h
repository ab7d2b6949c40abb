/* The signal of a known name at a new address. */
#pragma once

#include "history/assess/assess_context.h"

/* Finds the colleague or contact who has the name of `mailbox`, unless `mailbox` is established. */
KnownName known_name_find(HistoryView view, const MessageFacts *facts, const FactMailbox *mailbox);

/* Returns whether `mailbox` may be imitating the owner of `name`. */
bool known_name_is_borrowed(const FactMailbox *mailbox, const KnownName *name);

/* Adds the reason for `context->sender_name` if there is a second sign. */
void known_name_check(const AssessContext *context);
