/* The ocr plugin: recognises lines of text with Tesseract's LSTM engine. */
#include "features/ocr/ocr_plugin.h"

#include "base/error.h"
#include "config.h"
#include "features/ocr/text_lines.h"

#include <leptonica/allheaders.h>
#include <pthread.h>
#include <stdlib.h>
#include <tesseract/capi.h>

/* Declared here because omp.h belongs to the compiler, and linters may lack it. */
void omp_set_max_active_levels(int max_levels);

/* Tesseract prints a warning unless it is given a resolution, which a single line does not use. */
constexpr int NOMINAL_DPI = 300;

/* Tesseract scales a line to this height, and its cost is proportional to the resulting width. */
constexpr float NETWORK_HEIGHT = 36;
/* Wider text is narrowed to this mean distance between strokes, in pixels at NETWORK_HEIGHT. */
constexpr float MAX_STROKE_PITCH = 7.25F;
constexpr float MIN_WIDTH_FACTOR = 0.65F;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static GMappedFile *language_data;
/* An engine serves one thread at a time. Engines are created on demand. */
static GSList *idle_engines;

static bool map_language_data(GError **error)
{
    g_autoptr(GError) cause = nullptr;
    pthread_mutex_lock(&lock);
    if (!language_data)
        language_data = g_mapped_file_new(OCR_LANGUAGE_DATA, false, &cause);
    pthread_mutex_unlock(&lock);
    return !cause || error_set(error, EX_UNAVAILABLE, "cannot load the OCR language data: %s",
                               cause->message);
}

static void free_idle_engines(void)
{
    pthread_mutex_lock(&lock);
    g_clear_slist(&idle_engines, (GDestroyNotify)TessBaseAPIDelete);
    pthread_mutex_unlock(&lock);
}

/* The caller holds `lock`, since initialisation writes Tesseract's global parameters. */
static TessBaseAPI *create_engine(GError **error)
{
    setMsgSeverity(L_SEVERITY_NONE);
    TessBaseAPI *engine = TessBaseAPICreate();
    /* A size of 0 would make Tesseract treat the data as a path. */
    int size = (int)g_mapped_file_get_length(language_data);
    if (size == 0 ||
        TessBaseAPIInit5(engine, g_mapped_file_get_contents(language_data), size, "eng",
                         OEM_LSTM_ONLY, nullptr, 0, nullptr, nullptr, 0, false) != 0) {
        TessBaseAPIDelete(engine);
        error_set(error, EX_UNAVAILABLE, OCR_LANGUAGE_DATA " is not Tesseract LSTM language data");
        return nullptr;
    }
    /*
     * Tesseract's dictionary cache prints warnings if it is destroyed before the engines. Exit
     * handlers run in reverse order, so this one is registered after initialisation.
     */
    atexit(free_idle_engines);
    /* Layout analysis is skipped, since its cost cannot be predicted from the image size. */
    TessBaseAPISetPageSegMode(engine, PSM_RAW_LINE);
    /* The polarity is known, so a line with low confidence is not recognised again inverted. */
    TessBaseAPISetVariable(engine, "tessedit_do_invert", "0");
    return engine;
}

static TessBaseAPI *acquire_engine(GError **error)
{
    if (!map_language_data(error))
        return nullptr;
    pthread_mutex_lock(&lock);
    TessBaseAPI *engine = idle_engines ? idle_engines->data : create_engine(error);
    idle_engines = g_slist_remove(idle_engines, engine);
    pthread_mutex_unlock(&lock);
    return engine;
}

static void release_engine(TessBaseAPI *engine)
{
    TessBaseAPIClear(engine);
    pthread_mutex_lock(&lock);
    idle_engines = g_slist_prepend(idle_engines, engine);
    pthread_mutex_unlock(&lock);
}

static void clear_word(OcrWord *word)
{
    g_free(word->text);
}

static void append_words(TessResultIterator *iterator, GArray *words)
{
    do {
        char *text = TessResultIteratorGetUTF8Text(iterator, RIL_WORD);
        if (text && *text && *text != ' ') {
            OcrWord word = {g_utf8_make_valid(text, -1),
                            (int)TessResultIteratorConfidence(iterator, RIL_WORD)};
            g_array_append_val(words, word);
        }
        TessDeleteText(text);
    } while (TessResultIteratorNext(iterator, RIL_WORD));
}

/*
 * Passes `line` to `engine`, scaled to NETWORK_HEIGHT. Tesseract would reduce a large line only
 * after thresholding it and compressing it as a PNG.
 */
static void set_scaled_image(TessBaseAPI *engine, PixelView line)
{
    PIX *original = pixCreate(line.width, line.height, 8);
    for (size_t y = 0; original && y < (size_t)line.height; y++)
        memcpy(pixGetData(original) + y * pixGetWpl(original), line.pixels + y * line.width,
               line.width);
    pixEndianByteSwap(original);
    float scale = NETWORK_HEIGHT / line.height;
    float stroke_pitch = scale * line.width / (text_lines_count_strokes(line) + 1);
    float width_factor = CLAMP(MAX_STROKE_PITCH / stroke_pitch, MIN_WIDTH_FACTOR, 1);
    PIX *scaled = pixScale(original, scale * width_factor, scale);
    if (scaled)
        TessBaseAPISetImage2(engine, scaled);
    pixDestroy(&scaled);
    pixDestroy(&original);
}

static GArray *recognise_line(PixelView line, GError **error)
{
    /*
     * Tesseract requests four OpenMP threads explicitly, and libgomp exits if the sandbox denies
     * them. This per-thread setting serialises every parallel region.
     */
    omp_set_max_active_levels(0);
    TessBaseAPI *engine = acquire_engine(error);
    if (!engine)
        return nullptr;
    set_scaled_image(engine, line);
    TessBaseAPISetSourceResolution(engine, NOMINAL_DPI);
    GArray *words = g_array_new(false, false, sizeof(OcrWord));
    g_array_set_clear_func(words, (GDestroyNotify)clear_word);
    TessResultIterator *iterator =
        TessBaseAPIRecognize(engine, nullptr) == 0 ? TessBaseAPIGetIterator(engine) : nullptr;
    if (iterator) {
        append_words(iterator, words);
        TessResultIteratorDelete(iterator);
    }
    release_engine(engine);
    return words;
}

const OcrPlugin ocr_plugin = {.map_language_data = map_language_data,
                              .recognise_line = recognise_line};
