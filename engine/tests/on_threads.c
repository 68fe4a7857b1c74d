#include "on_threads.h"

#include <pthread.h>

enum {
  THREADS = 4
};

typedef struct {
  void (*body)(Fixture *fixture, const void *shared);
  const void *shared;
} Work;

static void *run(void *argument) {
  const Work *work = argument;
  Fixture *fixture = fixture_create();
  work->body(fixture, work->shared);
  fixture_destroy(fixture);
  return NULL;
}

void fixture_run_on_threads(void (*body)(Fixture *fixture, const void *shared),
                            const void *shared) {
  Work work = {body, shared};
  pthread_t threads[THREADS];
  for (size_t i = 0; i < THREADS; i++) {
    assert_int_equal(pthread_create(&threads[i], NULL, run, &work), 0);
  }
  for (size_t i = 0; i < THREADS; i++) {
    assert_int_equal(pthread_join(threads[i], NULL), 0);
  }
}
