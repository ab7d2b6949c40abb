/* Reads a TNEF stream (winmail.dat, MS-OXTNEF). */
#pragma once

#include "features/containers/conversion.h"

#define TNEF_SIGNATURE "\x78\x9f\x3e\x22"

/* Converts a stream that starts with TNEF_SIGNATURE to a MIME message. */
ConvertFunction tnef_convert;
