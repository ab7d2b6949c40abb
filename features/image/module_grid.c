/* Infers the module size from the most frequent run length, and scales modules to squares. */
#include "features/image/module_grid.h"

#include <math.h>
#include <stdlib.h>

/* Adjacent runs whose gray levels differ by less than this are merged. */
constexpr int MIN_CONTRAST = 48;
/* A row through two finder patterns has at least this many runs. */
constexpr int MIN_FINDER_ROW_RUNS = 11;
constexpr int MAX_UNIFORM_ROWS = 8;
constexpr int MAX_ROW_RUNS = 1024;
constexpr int MAX_ROWS = 960;
constexpr int MAX_WIDTH_MODULES = 512;
constexpr int MODULE_PIXELS = 3;
static_assert(MAX_ROWS * MAX_WIDTH_MODULES * MODULE_PIXELS * MODULE_PIXELS <= GRAY_IMAGE_MAX_PIXELS,
              "gray_image_new() must not subsample a grid");
constexpr int HISTOGRAM_SIZE = 1024;
/* Histogram bins per unit of GrayRun.width. */
constexpr int WIDTH_RESOLUTION = 16;

/* Costs in work units. */
constexpr int RUN_COST = 30;
constexpr int PIXEL_COST = 6;

void module_grid_add_run(ModuleGrid *grid, double width, guint8 level)
{
    if (!(width > 0))
        return;
    if (!grid->runs)
        grid->runs = g_array_new(false, false, sizeof(GrayRun));
    GrayRun run = {(float)CLAMP(width, 1e-3, 1e6), level};
    guint count = grid->runs->len - grid->row_offset;
    GrayRun *last = count ? &g_array_index(grid->runs, GrayRun, grid->runs->len - 1) : nullptr;
    if (last && abs(last->level - level) < MIN_CONTRAST)
        last->width += run.width;
    else if (count < MAX_ROW_RUNS)
        g_array_append_val(grid->runs, run);
}

void module_grid_end_row(ModuleGrid *grid, guint8 padding_level)
{
    guint count = grid->runs ? grid->runs->len - grid->row_offset : 0;
    if (count == 0)
        return;
    if (count < 3 && grid->row_count == 0) {
        g_array_set_size(grid->runs, 0);
        return;
    }
    work_charge(grid->work, (size_t)RUN_COST * count);
    g_array_append_vals(grid->runs, &(GrayRun){0, padding_level}, 1);
    grid->row_offset = grid->runs->len;
    grid->row_count++;
    grid->max_run_count = MAX(grid->max_run_count, count);
    grid->uniform_row_count = count < 3 ? grid->uniform_row_count + 1 : 0;
    if (grid->uniform_row_count > MAX_UNIFORM_ROWS || grid->row_count == MAX_ROWS)
        module_grid_flush(grid);
}

/* Returns the most frequent nonzero value in `histogram`, or 1 if there is none. */
static guint find_mode(const guint histogram[HISTOGRAM_SIZE])
{
    guint mode = 1;
    for (guint i = 2; i < HISTOGRAM_SIZE; i++)
        if (histogram[i] > histogram[mode])
            mode = i;
    return mode;
}

/* Returns the module width, and sets `max_width` to the width of the longest row. */
static double measure_rows(const ModuleGrid *grid, double *max_width)
{
    const GrayRun *runs = (const GrayRun *)grid->runs->data;
    guint histogram[HISTOGRAM_SIZE] = {0};
    double row_width = 0;
    *max_width = 0;
    for (guint i = 0; i < grid->row_offset; i++) {
        double bin = runs[i].width * WIDTH_RESOLUTION + 0.5;
        /* The first and last run of a row include the quiet zone. */
        if (row_width > 0 && runs[i].width > 0 && runs[i + 1].width > 0 && bin < HISTOGRAM_SIZE)
            histogram[(guint)bin]++;
        row_width = runs[i].width > 0 ? row_width + runs[i].width : 0;
        *max_width = MAX(*max_width, row_width);
    }
    return (double)find_mode(histogram) / WIDTH_RESOLUTION;
}

/* Draws each row of `grid` as one row of `image`, with `scale` pixels per unit of width. */
static void draw_rows(const ModuleGrid *grid, double scale, GrayImage *image)
{
    const GrayRun *run = (const GrayRun *)grid->runs->data;
    for (int y = 0; y < image->height; y++) {
        guint8 *row = image->pixels + (size_t)y * image->width;
        double offset = 0;
        for (int x = 0, is_last = false; !is_last; run++) {
            is_last = run->width == 0;
            offset += run->width * scale;
            int end = is_last ? image->width : (int)MIN(offset + 0.5, image->width);
            memset(row + x, run->level, (size_t)(end - x));
            x = end;
        }
    }
}

static guint measure_module_height(const GrayImage *image)
{
    guint histogram[HISTOGRAM_SIZE] = {0};
    for (int x = MODULE_PIXELS / 2; x < image->width; x += MODULE_PIXELS) {
        for (int y = 1, start = 0; y < image->height; y++) {
            if (abs(gray_image_get_pixel(image, x, y) - gray_image_get_pixel(image, x, y - 1)) <
                MIN_CONTRAST)
                continue;
            if (y - start < HISTOGRAM_SIZE)
                histogram[y - start]++;
            start = y;
        }
    }
    return find_mode(histogram);
}

static void rasterise_grid(const ModuleGrid *grid)
{
    double max_width;
    double scale = MODULE_PIXELS / measure_rows(grid, &max_width);
    guint width = (guint)MIN(ceil(max_width * scale), MAX_WIDTH_MODULES * MODULE_PIXELS);
    if (width < GRAY_IMAGE_MIN_SIDE * MODULE_PIXELS ||
        !work_reserve(grid->work, (size_t)PIXEL_COST * MODULE_PIXELS * width * grid->row_count))
        return;
    g_autoptr(GrayImage) rows = gray_image_new(width, grid->row_count);
    draw_rows(grid, scale, rows);
    guint module_height = measure_module_height(rows);
    guint height = grid->row_count * MODULE_PIXELS / module_height;
    if (height < GRAY_IMAGE_MIN_SIDE * MODULE_PIXELS)
        return;
    GrayImage *image = gray_image_new(width, height);
    for (size_t y = 0; y < height; y++)
        memcpy(image->pixels + y * width, rows->pixels + y * module_height / MODULE_PIXELS * width,
               width);
    g_ptr_array_add(grid->images, image);
}

void module_grid_flush(ModuleGrid *grid)
{
    if (grid->row_count == 0)
        return;
    if (grid->row_count >= GRAY_IMAGE_MIN_SIDE && grid->max_run_count >= MIN_FINDER_ROW_RUNS)
        rasterise_grid(grid);
    *grid = (ModuleGrid){
        .images = grid->images, .work = grid->work, .runs = g_array_set_size(grid->runs, 0)};
}

void module_grid_finish(ModuleGrid *grid)
{
    module_grid_flush(grid);
    g_clear_pointer(&grid->runs, g_array_unref);
}
