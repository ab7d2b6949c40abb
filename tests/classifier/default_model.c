/* cmocka's group fixtures for tests whose state is the shipped Model. */
#include "tests/classifier/default_model.h"

#include "classifier/model/model.h"
#include "tests/support/files.h"

int open_default_model(void **state)
{
    g_autofree char *path = get_source_path("models/default.model");
    return (*state = model_open(path, nullptr)) == nullptr;
}

int close_default_model(void **state)
{
    model_free(*state);
    return 0;
}
