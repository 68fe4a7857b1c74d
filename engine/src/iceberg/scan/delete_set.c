#include "iceberg/scan/delete_set.h"

void delete_set_load(DeleteSet *set, const Execution *execution, DeleteReader *reader,
                     const DeleteGroup *group) {
  set->keys = group->keys;
  set->file_count = group->file_count;
  if (group->keys.count == 0) {
    position_index_load(&set->positions, reader, group->files, group->file_count, NULL,
                        (PositionWindow){0});
  } else {
    equality_index_load(&set->equalities, execution, reader, group->files, group->file_count,
                        group->keys);
  }
}
