/* Reasons for using the CPU. The first one given stands, since later trouble follows from it. */
#ifndef SERAC_GPU_REASON_H
#define SERAC_GPU_REASON_H

enum {
  REASON_BYTES = 256
};

/* Fills a reason of REASON_BYTES, unless it already has text. */
void reason_give(char *reason, const char *format, ...) __attribute__((format(printf, 2, 3)));

#endif
