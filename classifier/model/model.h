/* An immutable model: networks, reputation table and thresholds, mapped from one file. */
#pragma once

#include "classifier/model/ensemble.h"
#include "classifier/model/fusion.h"

typedef struct Model Model;

/* The minimum score for each verdict. */
typedef struct {
    double suspect;
    double phish;
} Thresholds;

/*
 * Returns the path of the default model: in the build tree if the program is there, else installed.
 */
char *model_get_default_path(void);

/*
 * Maps and validates the model at `path`, or the default model if `path` is nullptr. Errors name
 * the file and the cause.
 */
[[nodiscard]] Model *model_open(const char *path, GError **error);

/* Like model_open(), but reads `fd`, which it does not close. `name` appears in errors. */
[[nodiscard]] Model *model_open_fd(int fd, const char *name, GError **error);

void model_free(Model *model);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Model, model_free)

Thresholds model_get_thresholds(const Model *model);

/* Returns the file's checksum in hexadecimal, which identifies the model in logs. */
const char *model_get_id(const Model *model);

/*
 * Returns the borrowed JSON description: layers, hyperparameters, optimizer history, signals and
 * the model card.
 */
const json_t *model_get_description(const Model *model);

/* These return the model's components. Each model has a text network, a URL network, or both. */
const Ensemble *model_get_ensemble(const Model *model);
const Fusion *model_get_fusion(const Model *model);
const ModelFile *model_get_file(const Model *model);

bool model_has_url_network(const Model *model);

/* Returns a description without components. The trainer adds each component as it stores it. */
json_t *model_create_description(Thresholds thresholds, const char *origin);

/*
 * Atomically writes a copy of `model` with `thresholds` to `path`. `origin` records their source.
 */
[[nodiscard]] bool model_save_with_thresholds(const Model *model, Thresholds thresholds,
                                              const char *origin, const char *path, GError **error);
