/* Writes ZIP files with uncompressed members. */
#pragma once

#include "features/util/bytes.h"

/* Precedes the content of the member `name` in the argument of zip_writer_pack(). */
#define MEMBER(name) "\f" name "\n"

/* Returns the ZIP file of `members`, a sequence of MEMBER() and content without form feeds. */
GString *zip_writer_pack(Bytes members);
