/* Trains the URL network that scores the links of mail. */
#pragma once

#include "trainer/url/url_network.h"

/*
 * Appends the links of the ham in `messages` to `rows`, and trains the link network on all rows,
 * sampled to reduce source bias.
 */
UrlModel *url_mail_train(UrlRows *rows, const GArray *messages, const ReputationTable *lists,
                         guint32 seed);
