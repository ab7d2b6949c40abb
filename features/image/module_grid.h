/* Collects rows of gray runs, as markup or characters draw them, and rasterises QR candidates. */
#pragma once

#include "features/image/gray_image.h"
#include "features/util/work.h"

typedef struct {
    float width; /* The unit is arbitrary, but the same in all rows of a grid. */
    guint8 level;
} GrayRun;

/* Initialise `images` and `work`, and set the other fields to zero. */
typedef struct {
    GPtrArray *images; /* Receives a GrayImage for each block of rows that may hold a QR code. */
    WorkBudget *work;
    GArray *runs;            /* Array of GrayRun. A run of width 0 pads and terminates each row. */
    guint row_offset;        /* Index in `runs` of the current row. */
    guint row_count;         /* Number of complete rows in `runs`. */
    guint uniform_row_count; /* Number of consecutive last rows with fewer than three runs. */
    guint max_run_count;     /* Maximum number of runs in one row. */
} ModuleGrid;

/* Appends a run to the current row. A `width` that is not positive is ignored. */
void module_grid_add_run(ModuleGrid *grid, double width, guint8 level);

/* Ends the current row. `padding_level` extends it to the width of the longest row. */
void module_grid_end_row(ModuleGrid *grid, guint8 padding_level);

/* Ends the block of rows, and adds it to `grid->images` if it may hold a QR code. */
void module_grid_flush(ModuleGrid *grid);

/* Flushes `grid` and frees its buffer. */
void module_grid_finish(ModuleGrid *grid);
