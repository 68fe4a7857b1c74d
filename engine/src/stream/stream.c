/* The calls of serac_stream.h that are made on an operator. */
#include "plan/run.h"
#include "stream/operator.h"

struct SeracStream {
  Run run;
  Serac__StreamOperator *message;
  const SeracStreamHost *host;
  StreamOperator *root;
  Buffer input;
  int64_t argument; /* of the call at hand */
  uint32_t done_rows;
};

static StreamOperator *create(const StreamPlan *plan) {
  switch (plan->message->kind_case) {
  case SERAC__STREAM_OPERATOR__KIND_CALC:
    return stream_calc_create(plan);
  case SERAC__STREAM_OPERATOR__KIND_AGGREGATE:
    return stream_aggregate_create(plan);
  case SERAC__STREAM_OPERATOR__KIND_WINDOW:
    return stream_window_create(plan);
  case SERAC__STREAM_OPERATOR__KIND_SESSION:
    return stream_session_create(plan);
  case SERAC__STREAM_OPERATOR__KIND_KEEP_ROW:
    return stream_keep_row_create(plan);
  case SERAC__STREAM_OPERATOR__KIND_TOP_N:
    return stream_top_n_create(plan);
  case SERAC__STREAM_OPERATOR__KIND_MATERIALIZE:
    return stream_materialize_create(plan);
  default:
    builder_require(plan->builder, plan->message->kind_case == SERAC__STREAM_OPERATOR__KIND_JOIN,
                    "a known operator");
    return stream_join_create(plan);
  }
}

static void build(void *argument) {
  SeracStream *stream = argument;
  if (stream->message == NULL) {
    context_raise(stream->run.execution.context, SERAC_ERROR_PLAN, "malformed plan of an operator");
  }
  stream->input.context = stream->run.execution.context;
  stream->root = create(&(StreamPlan){&stream->run.builder, stream->message, stream->host});
}

SeracStream *serac_stream_open(SeracBytes message, const SeracStreamHost *host, SeracError *error) {
  SeracStream *stream = run_create(sizeof *stream, &UNBUDGETED_HOST, error);
  if (stream == NULL) {
    return NULL;
  }
  stream->host = host;
  stream->message = serac__stream_operator__unpack(NULL, message.size, message.data);
  if (!run_guarded(&stream->run, build, stream, error)) {
    serac_stream_close(stream);
    return NULL;
  }
  return stream;
}

static bool call(SeracStream *stream, void (*body)(void *), int64_t argument, SeracError *error) {
  stream->argument = argument;
  return run_guarded(&stream->run, body, stream, error);
}

static void size_input(void *argument) {
  SeracStream *stream = argument;
  stream->input.size = 0;
  buffer_extend(&stream->input, (size_t)stream->argument);
}

uint8_t *serac_stream_input(SeracStream *stream, size_t size, SeracError *error) {
  return call(stream, size_input, (int64_t)size, error) ? stream->input.data : NULL;
}

static const BinaryRow *take_input(SeracStream *stream, const Shape *shape, uint32_t *count) {
  SeracBytes rows = {stream->input.data, stream->input.size};
  stream->input.size = 0;
  arena_reset(&stream->root->scratch);
  return rows_index(&stream->root->scratch, shape, rows, count);
}

static void process(void *argument) {
  SeracStream *stream = argument;
  StreamOperator *root = stream->root;
  uint32_t input = (uint32_t)stream->argument;
  builder_require(&stream->run.builder, input < stream->message->n_inputs, "one of its inputs");
  uint32_t count = 0;
  const BinaryRow *rows = take_input(stream, &root->inputs[input], &count);
  stream->done_rows = count == 0 ? 0 : root->process(root, input, rows, count);
  stream_emit(root);
}

bool serac_stream_process(SeracStream *stream, uint32_t input, uint32_t *done, SeracError *error) {
  bool succeeded = call(stream, process, input, error);
  *done = stream->done_rows;
  return succeeded;
}

static void advance(void *argument) {
  SeracStream *stream = argument;
  if (stream->root->advance != NULL) {
    stream->root->advance(stream->root, stream->argument);
    stream_emit(stream->root);
  }
}

bool serac_stream_advance(SeracStream *stream, int64_t watermark, SeracError *error) {
  return call(stream, advance, watermark, error);
}

static void fire(void *argument) {
  SeracStream *stream = argument;
  StreamOperator *root = stream->root;
  builder_require(&stream->run.builder, root->fire != NULL, "an operator with timers");
  uint32_t count = 0;
  const BinaryRow *keys = take_input(stream, &root->keys[0].shape, &count);
  root->fire(root, stream->argument, keys, count);
  stream_emit(root);
}

bool serac_stream_fire(SeracStream *stream, int64_t window_end, SeracError *error) {
  return call(stream, fire, window_end, error);
}

static void save(void *argument) {
  SeracStream *stream = argument;
  stream->root->save(stream->root, stream->argument != 0);
  stream_emit(stream->root);
}

bool serac_stream_save(SeracStream *stream, bool forget, SeracError *error) {
  return call(stream, save, forget, error);
}

int64_t serac_stream_late_rows(const SeracStream *stream) {
  return stream->root->late_rows;
}

int64_t serac_stream_held_bytes(const SeracStream *stream) {
  return context_used_bytes(stream->run.execution.context);
}

void serac_stream_close(SeracStream *stream) {
  if (stream != NULL) {
    Serac__StreamOperator *message = stream->message;
    run_free(&stream->run);
    if (message != NULL) {
      serac__stream_operator__free_unpacked(message, NULL);
    }
  }
}
