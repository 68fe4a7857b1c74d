/* What a task and a shared build have in common: a context, and a guard around each public call. */
#ifndef SERAC_PLAN_RUN_H
#define SERAC_PLAN_RUN_H

#include "plan/builder.h"

/* One run of a plan. */
typedef struct {
  Execution execution;
  Builder builder;
  bool failed;
} Run;

/* A parsed Plan message. */
struct SeracPlan {
  Serac__Plan *message;
};

/* A shared object with the run that built it, whose context holds its memory. */
struct SeracShared {
  Run run;
  Serac__SharedBuild *message;
  SharedContent content;
};

/* Fills an error for a failure that comes before there is a context. Returns NULL. */
void *run_refuse(SeracError *error, SeracErrorKind kind, const char *message);

/* Allocates `size` zeroed bytes that start with a Run, or returns NULL. */
void *run_create(size_t size, const SeracHost *host, SeracError *error);

/* Frees what run_create returned. Accepts NULL. */
void run_free(Run *run);

/* Builds a plan's operators. Raises. */
Operator *run_build(Run *run, const Serac__Plan *plan);

/* Calls `body`, and turns what it raises into a status. After a failure it only repeats that. */
bool run_guarded(Run *run, void (*body)(void *), void *argument, SeracError *error);

#endif
