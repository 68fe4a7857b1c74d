/* MT19937, by Matsumoto and Nishimura: the generator behind Spark's uuid(). */
#ifndef SERAC_EXEC_TWISTER_H
#define SERAC_EXEC_TWISTER_H

#include <stdint.h>

enum {
  TWISTER_WORDS = 624
};

typedef struct {
  uint32_t words[TWISTER_WORDS];
  uint32_t next; /* the index of the word to renew and return */
} Twister;

/* Seeds it with a key of two words, of which the seed's high half is the first. */
void twister_seed(Twister *twister, uint64_t seed);

/* Two outputs, of which the first is the high half. */
uint64_t twister_next(Twister *twister);

#endif
