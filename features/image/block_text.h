/* Converts lines of block characters to the rows of a ModuleGrid. */
#pragma once

#include "features/image/module_grid.h"

/* Initialise `grid`, and set the other fields to zero. */
typedef struct {
    ModuleGrid grid;
    GByteArray *cells;    /* The gray levels of the four quadrants of each character in the line. */
    size_t indentation;   /* Number of leading ASCII spaces, which are not in `cells`. */
    guint8 margin_level;  /* The background level at the start of the line. */
    bool has_inner_space; /* Whether ASCII spaces draw modules in some line of the grid. */
    bool has_space;       /* Whether `cells` contains an ASCII space. */
    bool has_prose;       /* Whether the line has a character that draws no module. */
} BlockText;

/* Appends valid UTF-8 `text`, drawn in the gray levels `foreground` and `background`. */
void block_text_append(BlockText *block_text, Bytes text, guint8 foreground, guint8 background);

/* Ends the current line where markup does so. A line with only ASCII spaces is discarded. */
void block_text_break_line(BlockText *block_text);

/* Ends the last line, flushes the grid and frees the buffers. */
void block_text_finish(BlockText *block_text);

/* Returns an array of GrayImage with the QR candidates in plain `text`, which is valid UTF-8. */
GPtrArray *block_text_rasterise(Bytes text, WorkBudget *work);
