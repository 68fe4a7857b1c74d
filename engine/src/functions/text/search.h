/* Finds one run of bytes in another. */
#ifndef SERAC_FUNCTIONS_TEXT_SEARCH_H
#define SERAC_FUNCTIONS_TEXT_SEARCH_H

#include "base/common.h"

/* Where the needle first lies in the text, or NULL. Both are followed by readable padding, as
 * every string is. An empty needle lies at the start. */
const uint8_t *search_bytes(const uint8_t *text, size_t text_size, const uint8_t *needle,
                            size_t needle_size);

#endif
