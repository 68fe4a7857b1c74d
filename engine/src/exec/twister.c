#include "exec/twister.h"

enum {
  FAR_WORD = 397
};

static uint32_t folded(uint32_t word) {
  return word ^ word >> 30;
}

/* Mixes the word before `*at` into it, and moves on. The first word only mirrors the last. */
static void stir(uint32_t *words, uint32_t *at, uint32_t factor, uint32_t added) {
  words[*at] = (words[*at] ^ folded(words[*at - 1]) * factor) + added;
  if (++*at == TWISTER_WORDS) {
    words[0] = words[TWISTER_WORDS - 1];
    *at = 1;
  }
}

void twister_seed(Twister *twister, uint64_t seed) {
  uint32_t *words = twister->words;
  words[0] = 19650218;
  for (uint32_t i = 1; i < TWISTER_WORDS; i++) {
    words[i] = 1812433253U * folded(words[i - 1]) + i;
  }
  uint32_t at = 1;
  for (uint32_t i = 0; i < TWISTER_WORDS; i++) {
    stir(words, &at, 1664525, i % 2 == 0 ? (uint32_t)(seed >> 32) : (uint32_t)seed + 1);
  }
  for (uint32_t i = 1; i < TWISTER_WORDS; i++) {
    stir(words, &at, 1566083941, -at);
  }
  words[0] = 1U << 31;
  twister->next = 0;
}

static uint32_t next_word(Twister *twister) {
  uint32_t *words = twister->words;
  uint32_t at = twister->next;
  twister->next = (at + 1) % TWISTER_WORDS;
  uint32_t joined = (words[at] & 1U << 31) | (words[twister->next] & ~(1U << 31));
  uint32_t word = words[(at + FAR_WORD) % TWISTER_WORDS] ^ joined >> 1 ^ (joined & 1) * 0x9908B0DF;
  words[at] = word;
  word ^= word >> 11;
  word ^= word << 7 & 0x9D2C5680;
  word ^= word << 15 & 0xEFC60000;
  return word ^ word >> 18;
}

uint64_t twister_next(Twister *twister) {
  uint64_t high = next_word(twister);
  return high << 32 | next_word(twister);
}
