/* The public calls on shared objects. */
#include "base/spare_pages.h"
#include "iceberg/scan/iceberg_table.h"
#include "plan/run.h"
#include "source/file_cache.h"

void serac_keep_spare_memory(int64_t bytes) {
  spare_pages_limit((size_t)MAX(bytes, 0));
}

void serac_limit_cache(int64_t bytes) {
  file_cache_limit((size_t)MAX(bytes, 0));
}

SeracShared *serac_shared_open(SeracBytes message, const SeracHost *host, SeracError *error) {
  SeracShared *shared = run_create(sizeof *shared, host, error);
  if (shared == NULL) {
    return NULL;
  }
  shared->message = serac__shared_build__unpack(NULL, message.size, message.data);
  if (shared->message == NULL) {
    serac_shared_free(shared);
    return run_refuse(error, SERAC_ERROR_PLAN, "malformed plan: not a SharedBuild message");
  }
  return shared;
}

static void build_content(void *argument) {
  SeracShared *shared = argument;
  const Serac__SharedBuild *message = shared->message;
  const Builder *builder = &shared->run.builder;
  context_allow_overcommit(builder->context, message->overcommit_bytes);
  if (message->kind == SERAC__SHARED_BUILD__KIND__DELETES) {
    shared->content.deletes = iceberg_shared_deletes(builder, message->deletes);
  } else {
    builder_require(builder, message->plan != NULL, "a plan for a shared object");
    shared->content = build_shared(builder, message, run_build(&shared->run, message->plan));
  }
  context_trim(builder->context);
}

bool serac_shared_build(SeracShared *shared, SeracError *error) {
  return run_guarded(&shared->run, build_content, shared, error);
}

void serac_shared_free(SeracShared *shared) {
  if (shared != NULL) {
    Serac__SharedBuild *message = shared->message;
    run_free(&shared->run);
    serac__shared_build__free_unpacked(message, NULL);
  }
}
