/* Extracts the visible text, links and embedded files of calendar invitations (RFC 5545). */
#pragma once

#include "features/message/parse_context.h"

void calendar_read(ParseContext *parser, PartContext part_context, Bytes bytes, Bytes charset);
