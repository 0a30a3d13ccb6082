/* Feeds bytes in pieces of one size. */
#pragma once

#include "scanner/base/cursor.h"
#include "scanner/base/error.h"

struct drip {
    struct cursor rest;
    size_t size;
};

static inline int next_drip(void *context, struct cursor *block, struct error *err)
{
    struct drip *drip = context;

    *block = cursor_slice(drip->rest, 0, drip->size);
    cursor_advance(&drip->rest, block->left);
    return 0;
}
