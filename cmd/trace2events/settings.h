/* The options that concern every format. Those of one vendor are its reader's. */
#ifndef TRACE2EVENTS_SETTINGS_H
#define TRACE2EVENTS_SETTINGS_H

#include "base/pattern.h"

extern struct settings {
    bool salvage, is_lean;
    uint32_t jobs;
    struct pattern comm;
    bool comm_has_matched;
} settings;

/* Whether --comm names this work. From any thread. */
bool is_users_comm(struct escaped name);

#endif
