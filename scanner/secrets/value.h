/* Judges whether a value could be a real secret. */
#pragma once

#include "scanner/base/cursor.h"

#define SHORTEST_SECRET 4
#define SHORTEST_RANDOM 16

/* For a value that has a provider's shape: true if it is a documented example, or is filler. */
bool value_is_sample(struct cursor value);
/* For a value that a person chose: true if it stands in for a secret, or points at one. */
bool value_is_placeholder(struct cursor value);
/* For a whole string in a program: true if it is one word that looks generated. */
bool value_is_literal_secret(struct cursor value);
/* True for the characters that generated values are made of. */
bool value_has_byte(uint8_t byte);
/* True if it has only those. */
bool value_is_one_word(struct cursor value);
/* How many of its letters and digits are in no word, repetition or sequence. */
size_t value_noise(struct cursor value);
/* True if it looks generated, and not written. */
bool value_is_random(struct cursor value);
/* True if a digest of it could be reversed by trying likely values. */
bool value_is_guessable(struct cursor value);
/* True if the two have so many characters in a row in common that the name gives a part away. */
bool value_shares_piece(struct cursor value, struct cursor name);
