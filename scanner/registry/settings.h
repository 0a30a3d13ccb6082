/* The user's word on registries: the flags, and the variables and files of Docker and Podman. */
#pragma once

#include "scanner/base/error.h"
#include "scanner/base/json.h"

struct registry_flags {
    bool offline;
    bool plain_http;
    string_list ca_files;
    int64_t patience; /* milliseconds that a registry may stay silent, or 0 for the usual */
};

/* A variable's value. NULL if it is not set, or is empty. */
const char *setting(const char *name);
/* Where Docker's command keeps config.json. */
const char *settings_of_docker(struct arena *arena);
/* XDG_CONFIG_HOME, or its default. */
const char *settings_of_user(struct arena *arena);
/* An empty file is an empty object. It may hold passwords, so release it with json_wipe. */
MUST_USE int settings_read(const char *path, cJSON **out, struct error *err);
