/* The hybrid network's URL features: a sequence of words, and the lexical counts. */
#include "features/vectors/url_reader.h"

static void read_hybrid_features(const UrlQuery *query, const NgramWriter *writer, float *dense)
{
    url_subword_reader.read(query, writer, nullptr);
    url_lexical_reader.read(query, &(NgramWriter){writer->entries, 0}, dense);
}

const UrlReader url_hybrid_reader = {"hybrid", URL_LEXICAL_FEATURES, read_hybrid_features};
