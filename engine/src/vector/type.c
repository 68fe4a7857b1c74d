#include "vector/type.h"

Storage type_storage(Type type) {
  switch (type.kind) {
  case TYPE_NULL:
  case TYPE_BOOLEAN:
    return STORAGE_BOOL;
  case TYPE_BYTE:
  case TYPE_SHORT:
  case TYPE_INT:
  case TYPE_DATE:
    return STORAGE_INT32;
  case TYPE_FLOAT:
    return STORAGE_FLOAT;
  case TYPE_DOUBLE:
    return STORAGE_DOUBLE;
  case TYPE_STRING:
  case TYPE_BINARY:
  case TYPE_STRUCT:
  case TYPE_ARRAY:
  case TYPE_MAP:
  case TYPE_VARIANT:
    return STORAGE_STRING;
  default:
    return STORAGE_INT64;
  }
}

#define TEN_POWERS(first)                                                                          \
  (first), (first)*10, (first)*100, (first)*1000, (first)*10000, (first)*100000, (first)*1000000,  \
      (first)*10000000, (first)*100000000, (first)*1000000000, (first)*10000000000,                \
      (first)*100000000000, (first)*1000000000000
#define TEN_TO_13 ((Int128)10000000000000)

Int128 power_of_ten(uint32_t exponent) {
  static const Int128 powers[] = {TEN_POWERS((Int128)1), TEN_POWERS(TEN_TO_13),
                                  TEN_POWERS(TEN_TO_13 * TEN_TO_13)};
  assert(exponent < COUNT_OF(powers));
  return powers[exponent];
}
