/* Reads a plain text attachment, such as a note, a log or a CSV file. */
#pragma once

#include "features/message/decoder.h"

/* `file` is still transfer-encoded. If it exceeds the budget, only its head and tail are read. */
DecodeFunction text_file_decode;
