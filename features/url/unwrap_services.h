/* The known wrapper and redirector services, and the location of the target in their URLs. */
#pragma once

#include "features/url/unwrap_decode.h"

typedef struct WrapperService WrapperService;
struct WrapperService {
    const char *domain;
    const char *path_prefix;
    /* Space-separated names, or nullptr if the target includes the query. */
    const char *parameters;
    /*
     * Adds the targets and returns whether there are any. Is nullptr if the server stores the
     * target.
     */
    bool (*add_targets)(Decoder *decoder, const Url *url, const WrapperService *service);
    UrlFlags kind; /* Either URL_UNWRAPPED or URL_REDIRECTED. */
};

/* Returns the service that matches the host and path of `url`, or nullptr. */
const WrapperService *wrapper_find_service(const Url *url);

/* Adds the value of each occurrence of the service's parameters. */
bool wrapper_add_parameters(Decoder *decoder, const Url *url, const WrapperService *service);
