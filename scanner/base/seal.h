/* Encrypts bytes so that a change to them is noticed: AES-256-GCM, through libcrypto. */
#pragma once

#include "scanner/base/buffer.h"

#define SEAL_KEY_SIZE 32

/* In place. It appends the nonce and the tag. */
void seal(struct buffer *bytes, const uint8_t *key);
/* False, with the buffer cleared, unless `seal` made them with that key. */
MUST_USE bool unseal(struct buffer *bytes, const uint8_t *key);
