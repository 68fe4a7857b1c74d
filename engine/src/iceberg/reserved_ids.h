/* The field ids that Iceberg's specification reserves, as far as the engine knows them. The host
 * gives the other metadata columns as constants. */
#ifndef SERAC_ICEBERG_RESERVED_IDS_H
#define SERAC_ICEBERG_RESERVED_IDS_H

#include <stdint.h>

enum {
  FIELD_POSITION = INT32_MAX - 2,           /* _pos */
  FIELD_IS_DELETED = INT32_MAX - 3,         /* _deleted */
  FIELD_DELETED_PATH = INT32_MAX - 101,     /* file_path, in a position delete file */
  FIELD_DELETED_POSITION = INT32_MAX - 102, /* pos, in a position delete file */
  FIELD_ROW_ID = INT32_MAX - 107,           /* _row_id */
  FIELD_SEQUENCE_NUMBER = INT32_MAX - 108,  /* _last_updated_sequence_number */
};

#endif
