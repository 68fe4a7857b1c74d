#include "vector/murmur3.h"
