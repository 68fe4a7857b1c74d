#include "iceberg/scan/delete_messages.h"

#include "plan/build_projection.h"

KeyColumns build_key_columns(const Builder *builder, Serac__Field *const *fields, size_t count) {
  Projection projection = build_projection(builder, fields, count);
  int32_t *ids = CONTEXT_NEW(builder->context, int32_t, count);
  for (size_t i = 0; i < count; i++) {
    const Serac__Field *field = fields[i];
    while (field->unwrap && field->n_children == 1) {
      field = field->children[0];
    }
    ids[i] = field->field_id;
    builder_require(builder, !type_is_packed(projection.columns[i].type),
                    "an equality key of a primitive type");
  }
  return (KeyColumns){projection.columns, {ids, (uint32_t)count}};
}

static void check_keys(const Builder *builder, KeyIds wanted, KeyColumns keys) {
  for (uint32_t i = 0; i < wanted.count; i++) {
    builder_require(builder, key_ids_find(keys.ids, wanted.ids[i]) < keys.ids.count,
                    "a column for each equality key");
  }
}

DeleteGroup build_delete_group(const Builder *builder, Arena *arena,
                               const Serac__DeleteGroup *message, KeyColumns keys, bool shared) {
  DeleteFile *files = ARENA_NEW(arena, DeleteFile, message->n_files);
  DeleteGroup group = {
      files, (uint32_t)message->n_files, {message->key_ids, (uint32_t)message->n_key_ids}};
  builder_require(builder, group.file_count > 0, "a file in each group of deletes");
  check_keys(builder, group.keys, keys);
  for (uint32_t i = 0; i < group.file_count; i++) {
    const Serac__DeleteFile *file = message->files[i];
    files[i] = (DeleteFile){.location = file->location, .local_path = file->local_path};
    if (file->vector != NULL) {
      builder_require(builder, !shared && group.keys.count == 0,
                      "deletion vectors only among a split's own position deletes");
      files[i].is_vector = true;
      files[i].vector = (ByteRange){file->vector->offset, file->vector->size};
      files[i].cardinality = file->vector->cardinality;
    }
  }
  return group;
}

static const SharedDeletes *find_shared(const Builder *builder,
                                        const Serac__IcebergSplit__SharedUse *message,
                                        KeyColumns keys) {
  for (uint32_t i = 0; i < builder->shared_count; i++) {
    const SharedDeletes *shared = builder->shared[i].deletes;
    if (shared != NULL && shared->id == message->id) {
      builder_require(builder,
                      message->file_count > 0 && message->file_count <= shared->group.file_count,
                      "some of a shared group's delete files");
      check_keys(builder, shared->group.keys, keys);
      return shared;
    }
  }
  context_raise(builder->context, SERAC_ERROR_PLAN, "a split's shared deletes are missing");
}

DeleteList build_delete_list(const Builder *builder, Arena *arena,
                             const Serac__IcebergSplit *message, KeyColumns keys) {
  DeleteGroup *own =
      ARENA_NEW(arena, DeleteGroup, message->n_own_deletes + message->n_shared_deletes);
  DeleteUse *uses = ARENA_NEW(arena, DeleteUse, message->n_shared_deletes);
  DeleteList list = {.own = own, .shared = uses};
  for (size_t i = 0; i < message->n_own_deletes; i++) {
    own[list.own_count++] =
        build_delete_group(builder, arena, message->own_deletes[i], keys, false);
  }
  for (size_t i = 0; i < message->n_shared_deletes; i++) {
    const SharedDeletes *shared = find_shared(builder, message->shared_deletes[i], keys);
    uint32_t file_count = message->shared_deletes[i]->file_count;
    if (shared->set == NULL) {
      own[list.own_count++] = (DeleteGroup){shared->group.files, file_count, shared->group.keys};
    } else {
      uses[list.shared_count++] = (DeleteUse){shared->set, file_count};
    }
  }
  return list;
}
