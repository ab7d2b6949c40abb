/*
 * libgsf loads the whole directory when it opens a file, by recursion and in quadratic time, and
 * has no limit. It reads one sector per entry, so an input that charges each read bounds both.
 */
#include "features/containers/ole_file.h"

#include <gsf/gsf-infile-impl.h>
#include <gsf/gsf-infile-msole.h>
#include <gsf/gsf-input-impl.h>
#include <gsf/gsf-utils.h>

/* Costs in work units. */
constexpr size_t ENTRY_COST = 3000;
constexpr size_t SIBLING_COST = 20; /* Comparing an entry with one that was loaded before it. */
constexpr size_t CHILD_COST = 5000;

typedef struct {
    GsfInput parent;
    Bytes file;
    WorkBudget *work; /* nullptr once the directory is loaded. */
    size_t read_count;
} MeteredInput;

static GType metered_input_type;

static MeteredInput *metered_input_new(Bytes file, WorkBudget *work)
{
    MeteredInput *input = g_object_new(metered_input_type, nullptr);
    input->file = file;
    input->work = work;
    gsf_input_set_size(&input->parent, (gsf_off_t)file.size);
    return input;
}

static GsfInput *duplicate_input(GsfInput *source, [[maybe_unused]] GError **error)
{
    return &metered_input_new(((MeteredInput *)source)->file, nullptr)->parent;
}

/* libgsf has checked that `size` bytes remain. */
static const guint8 *read_input(GsfInput *source, size_t size, guint8 *buffer)
{
    MeteredInput *input = (MeteredInput *)source;
    if (input->work && !work_reserve(input->work, ENTRY_COST + SIBLING_COST * input->read_count++))
        return nullptr;
    const guint8 *data = (const guint8 *)input->file.data + source->cur_offset;
    return buffer ? memcpy(buffer, data, size) : data;
}

/* libgsf stores the offset, and FALSE means success. */
static gboolean seek_input([[maybe_unused]] GsfInput *source, [[maybe_unused]] gsf_off_t offset,
                           [[maybe_unused]] GSeekType whence)
{
    return false;
}

static void init_input_class(gpointer class, [[maybe_unused]] gpointer data)
{
    GsfInputClass *input_class = class;
    input_class->Dup = duplicate_input;
    input_class->Read = read_input;
    input_class->Seek = seek_input;
}

static void discard_log_message([[maybe_unused]] const char *domain,
                                [[maybe_unused]] GLogLevelFlags level,
                                [[maybe_unused]] const char *message,
                                [[maybe_unused]] gpointer data)
{
}

static void init_library(void)
{
    static gsize done;
    if (!g_once_init_enter(&done))
        return;
    gsf_init();
    /* libgsf logs each defect of a file, which would let a sender write to the log. */
    g_log_set_handler("libgsf:msole", G_LOG_LEVEL_MASK, discard_log_message, nullptr);
    g_log_set_handler("libgsf", G_LOG_LEVEL_MASK, discard_log_message, nullptr);
    metered_input_type = g_type_register_static_simple(GSF_INPUT_TYPE, "PhishweirMeteredInput",
                                                       sizeof(GsfInputClass), init_input_class,
                                                       sizeof(MeteredInput), nullptr, 0);
    g_once_init_leave(&done, true);
}

GsfInfile *ole_file_open(Bytes file, WorkBudget *work)
{
    init_library();
    MeteredInput *input = metered_input_new(file, work);
    GsfInfile *root = gsf_infile_msole_new(&input->parent, nullptr);
    input->work = nullptr;
    g_object_unref(input);
    return root;
}

GsfInput *ole_file_open_child(GsfInfile *storage, int index, WorkBudget *work)
{
    /* libgsf follows a stream's sector chain to its end, whatever size the stream declares. */
    if (!work_reserve(work, CHILD_COST) || !work_poll_deadline(work, WORK_POLL_INTERVAL_BYTES))
        return nullptr;
    /* gsf_infile_child_by_index() would log a damaged child's name in the default domain. */
    return ((GsfInfileClass *)G_OBJECT_GET_CLASS(storage))->child_by_index(storage, index, nullptr);
}
