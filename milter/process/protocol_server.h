/*
 * The protocol server process, which serves the MTA, and its control protocol with the supervisor.
 */
#pragma once

#include "milter/workers/pool.h"

/* File descriptors that the protocol server inherits. */
enum {
    PROTOCOL_SERVER_CHANNEL_FD = 3,
    PROTOCOL_SERVER_LISTENER_FD,
    PROTOCOL_SERVER_METRICS_FD,
    PROTOCOL_SERVER_METRICS_LISTENER_FD, /* Open only if metrics_listen is set. */
};

typedef enum {
    /* Sent by the supervisor. The first message is CONTROL_GENERATION. */
    CONTROL_GENERATION, /* Carries `model` and the settings descriptor. */
    CONTROL_WORKER,     /* Carries `pid`, `is_spare` and the channel of a current worker. */
    CONTROL_STOP,
    /* Sent by the protocol server. */
    CONTROL_SERVING, /* Acknowledges that the last generation is active. */
    CONTROL_RETIRE,  /* Carries `pid` and `cause`. */
    CONTROL_SPARE,   /* Requests `spare_count` spare workers until the next generation. */
} ControlKind;

typedef struct {
    ControlKind kind;
    GPid pid;
    bool is_spare;
    guint spare_count;
    RetireCause cause;
    ModelMetadata model;
} ControlMessage;

/* Serves until CONTROL_STOP arrives or the supervisor exits, then exits the process. */
[[noreturn]] void protocol_server_run(void);
