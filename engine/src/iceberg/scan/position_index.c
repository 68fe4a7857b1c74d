#include "iceberg/scan/position_index.h"

#include <stdlib.h>

/* Consecutive words of the index's set. */
typedef struct {
  SeracBytes path;
  uint32_t file; /* the delete file's number */
  size_t begin;
  size_t end;
} Run;

static SeracBytes path_of(const char *location) {
  return (SeracBytes){(const uint8_t *)location, strlen(location)};
}

/* Any order will do. */
static int compare_paths(SeracBytes left, SeracBytes right) {
  if (left.size != right.size) {
    return left.size < right.size ? -1 : 1;
  }
  return memcmp(left.data, right.data, left.size);
}

static int compare_runs(const void *left, const void *right) {
  return compare_paths(((const Run *)left)->path, ((const Run *)right)->path);
}

static Run *runs_of(const PositionIndex *index) {
  return (Run *)index->runs.data;
}

static size_t run_count(const PositionIndex *index) {
  return index->runs.size / sizeof(Run);
}

/* The run that the next positions go to. The caller moves its end. */
static Run *continue_run(PositionIndex *index, SeracBytes path, uint32_t file) {
  size_t count = run_count(index);
  if (count > 0 && runs_of(index)[count - 1].file == file &&
      compare_paths(runs_of(index)[count - 1].path, path) == 0) {
    return &runs_of(index)[count - 1];
  }
  path.data = memcpy(arena_allocate(&index->paths, path.size), path.data, path.size);
  size_t size = position_set_size(&index->positions);
  index->positions.sealed = size;
  Run *run = buffer_extend(&index->runs, sizeof *run);
  *run = (Run){path, file, size, size};
  return run;
}

/* Where the rows that certainly have the same path as row `start` end. */
static uint32_t end_of_path(const Vector *paths, uint32_t start, uint32_t count) {
  uint32_t end = start + 1;
  if (paths->form == VECTOR_DICTIONARY) {
    while (end < count && paths->indices[end] == paths->indices[start]) {
      end++;
    }
  } else {
    while (end < count && string_equal(vector_value(paths, end), vector_value(paths, start))) {
      end++;
    }
  }
  return end;
}

static bool has_null(const Vector *vector, uint32_t count) {
  return vector->nulls != NULL &&
         memchr(vector->nulls, 1, vector->form == VECTOR_CONSTANT ? 1 : count) != NULL;
}

/* Gathers a word's bits in a register: positions come sorted. */
static void add_positions(PositionSet *set, const Source *source, const int64_t *positions,
                          uint32_t count) {
  PositionWord word = {0};
  for (uint32_t i = 0; i < count; i++) {
    uint64_t position = (uint64_t)positions[i];
    if (position / 64 != word.index) {
      source_require(source, positions[i] >= 0, "it deletes a negative position");
      position_set_add_word(set, word);
      word = (PositionWord){position / 64, 0};
    }
    word.bits |= (uint64_t)1 << position % 64;
  }
  position_set_add_word(set, word);
}

static void add_rows(PositionIndex *index, const Source *source, const Batch *rows, uint32_t file,
                     const char *data_file) {
  const Vector *paths = &rows->columns[0];
  const Vector *positions = &rows->columns[1];
  source_require(source, !has_null(paths, rows->row_count) && !has_null(positions, rows->row_count),
                 "it has a null path or position");
  for (uint32_t start = 0, end = 0; start < rows->row_count; start = end) {
    end = end_of_path(paths, start, rows->row_count);
    SeracBytes path = vector_value_bytes(paths, start);
    if (data_file == NULL || compare_paths(path, path_of(data_file)) == 0) {
      Run *run = continue_run(index, path, file);
      add_positions(&index->positions, source, vector_value(positions, start), end - start);
      run->end = position_set_size(&index->positions);
    }
  }
}

void position_index_load(PositionIndex *index, DeleteReader *reader, const DeleteFile *files,
                         uint32_t file_count, const char *data_file, PositionWindow window) {
  const Source *source = delete_reader_source(reader);
  Context *context = source->context;
  *index = (PositionIndex){.positions = {.words.context = context, .window = window},
                           .runs.context = context,
                           .paths.context = context};
  for (uint32_t file = 0; file < file_count; file++) {
    if (files[file].is_vector) {
      Run *run = continue_run(index, path_of(data_file), file);
      delete_reader_vector(reader, &files[file], &index->positions);
      run->end = position_set_size(&index->positions);
      continue;
    }
    delete_reader_open(reader, &files[file], (KeyIds){0});
    for (Batch rows; delete_reader_next(reader, &rows);) {
      add_rows(index, source, &rows, file, data_file);
    }
  }
  if (run_count(index) > 1) {
    qsort(runs_of(index), run_count(index), sizeof(Run), compare_runs);
  }
}

void position_index_collect(const PositionIndex *index, const char *data_file, uint32_t file_count,
                            PositionSet *positions) {
  SeracBytes path = path_of(data_file);
  const Run *runs = runs_of(index);
  size_t first = 0;
  for (size_t high = run_count(index); first < high;) {
    size_t middle = first + (high - first) / 2;
    if (compare_paths(runs[middle].path, path) < 0) {
      first = middle + 1;
    } else {
      high = middle;
    }
  }
  for (size_t i = first; i < run_count(index) && compare_paths(runs[i].path, path) == 0; i++) {
    for (size_t word = runs[i].begin; runs[i].file < file_count && word < runs[i].end; word++) {
      position_set_add_word(positions, position_set_words(&index->positions)[word]);
    }
    if (position_set_size(positions) > 2 * positions->window.count) {
      position_set_sort(positions);
    }
  }
}

void position_index_release(PositionIndex *index) {
  buffer_release(&index->positions.words);
  buffer_release(&index->runs);
  arena_release(&index->paths);
}
