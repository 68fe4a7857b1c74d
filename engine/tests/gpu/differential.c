#include "differential.h"

#include "iceberg/deletion_vector_writer.h"
#include "sample.h"
#include "scan_files.h"

static const Placement FIRST_DEVICE = {.device = 0};
static const SampleLayout SNAPPY = {.codec = CODEC_SNAPPY};

/* With the row's number as the key, these show every value. */
static const Query EVERY_VALUE = {
    .keys = "$0 $1 $5 $6 $8 $9 $10 $11",
    .aggregates = "(sum $2) (sum $3) (sum $4) (max $7) (max $12) (max $13) (count $14) (min $15)"};

static const Query EXPRESSIONS[] = {
    {.keys = "$0 (add! $1 7) (subtract $2 $12) (multiply! $1 $0) (negate! $2) (negate (subtract $7 "
             "$7))",
     .aggregates = "(count)"},
    {.keys = "$0 (remainder $2 (cast:long $1)) (remainder! $12 -1) (cast!:short $1) (cast:int $11)",
     .aggregates = "(count)"},
    {.keys = "$0 (add:d33.4 $3 $4) (subtract!:d16.2 1:d1.0 $3) (multiply:d31.4 $3 $3)"
             " (multiply:d20.1 $3 -555:d3.2) (negate $4) (cast:d13.0 $3) (cast:d20.5 $1)",
     .aggregates = "(max (unscaled_value:long $3)) (max (make_decimal:d18.3 $2))"},
    {.keys = "$0 (cast:double $3) (cast:double $2) (add $7 (multiply $13 $7)) (subtract $7 $13)"
             " (normalize (divide $7 $8))",
     .aggregates = "(count)"},
    {.keys = "$0 (less $8 0) (equal $8 nan) (greater_equal $8 $7) (less_equal $10 $9)"
             " (greater $9 ab) (null_safe_equal $1 (cast:int $11)) (less $4 0)",
     .aggregates = "(count)"},
    {.keys = "$0 (in $1 3 -2 9) (in $1 3 null) (in $9 PROMO b) (in $8 0 nan) (starts_with $9 PRO)"
             " (ends_with $10 7) (contains $10 $9)",
     .aggregates = "(count)"},
    {.keys = "$0 (and $11 (less $1 4)) (or $11 (less $1 4)) (not $11) (is_null $3) (year:int $5)"
             " (month:int $5) (day:int $5)",
     .aggregates = "(count)"},
    {.keys = "$0 (coalesce $9 $10 none) (case:string $11 $9 (less $1 0) $10 null)"
             " (case:int (equal $1 0) -1:int (remainder! $0 $1))"
             " (and (less $1 0) (less (remainder! $0 $1) 2))",
     .aggregates = "(count)"},
};

static const Query AGGREGATES[] = {
    {.aggregates =
         "(count) (count $1) (sum!:long $1) (sum $2) (sum:d25.2 $3) (sum:d38.4 $4) (sum $7)"},
    {.aggregates =
         "(min $1) (max $2) (min $4) (max $5) (min $7) (max $7) (min $10) (max $9) (min $11)"},
    {.keys = "$9 $11",
     .aggregates = "(count) (sum $7) (sum $13) (sum:d25.2 $3) (max $10) (min $6)"},
    {.keys = "$1 $9", .aggregates = "(sum $7) (min $10) (sum (multiply $2 1000))"},
    {.keys = "$10", .aggregates = "(count $2)"},
    {.where = "(greater $1 2) (is_not_null $9)",
     .filter = "(or $11 (less $3 0))",
     .project = "(add $1 1) $10 (multiply:d31.4 $3 $3)",
     .keys = "$0",
     .aggregates = "(max $1) (sum:d38.4 $2)"},
    {.filter = "(less $0 0)", .aggregates = "(count) (sum $2) (sum $7) (min $9)"},
    {.filter = "(less $0 0)", .keys = "$1", .aggregates = "(count)"},
    {.keys = "$1 $11", .aggregates = ""},
};

static const Query JOINS[] = {
    {.joins = {{JOIN_INNER, "(cast:long $1)", "$2"}},
     .keys = "$17",
     .aggregates = "(count) (sum:d25.2 $19) (sum $7)"},
    {.joins = {{JOIN_INNER, "$1", "$0", "(less $3 $19)"}},
     .keys = "$17 $9",
     .aggregates = "(count) (sum $18)"},
    {.joins = {{JOIN_PROBE_OUTER, "$9 $1", "$1 (add $0 1)"}},
     .keys = "$18",
     .aggregates = "(count) (max $17)"},
    {.joins = {{JOIN_PROBE_SEMI, "$9", "$1"}}, .keys = "$9", .aggregates = "(count) (sum $7)"},
    {.joins = {{JOIN_PROBE_ANTI, "$1", "$0"}}, .keys = "$1", .aggregates = "(count)"},
    {.joins = {{JOIN_PROBE_EXISTENCE, "$1", "$0"}}, .keys = "$16", .aggregates = "(count)"},
    {.joins = {{JOIN_PROBE_OUTER, "$1", "$0"}, {JOIN_INNER, "$17", "$1"}},
     .keys = "$18",
     .aggregates = "(count) (sum $22)"},
};

static void compare_all(Fixture *fixture, const Query *queries, size_t count) {
  Sample *sample = sample_create(fixture, SNAPPY);
  for (size_t i = 0; i < count; i++) {
    sample_compare(sample, &queries[i], FIRST_DEVICE, SAMPLE_ROWS, NULL);
  }
}

static void every_codec_and_encoding_is_decoded(void **state) {
  static const uint32_t codecs[] = {CODEC_NONE, CODEC_SNAPPY, CODEC_GZIP, CODEC_ZSTD,
                                    CODEC_LZ4_RAW};
  for (uint32_t i = 0; i < COUNT_OF(codecs) * 4; i++) {
    Sample *sample = sample_create(*state, (SampleLayout){codecs[i / 4], i & 1, i & 2});
    sample_compare(sample, &EVERY_VALUE, FIRST_DEVICE, SAMPLE_ROWS, NULL);
  }
}

static void expressions_have_the_same_values(void **state) {
  compare_all(*state, EXPRESSIONS, COUNT_OF(EXPRESSIONS));
}

static void aggregates_have_the_same_totals(void **state) {
  compare_all(*state, AGGREGATES, COUNT_OF(AGGREGATES));
}

static void joins_have_the_same_matches(void **state) {
  compare_all(*state, JOINS, COUNT_OF(JOINS));
}

static void metadata_still_prunes(void **state) {
  Query query = {.where = "(greater $0 3100)", .keys = "$1", .aggregates = "(count)"};
  sample_compare(sample_create(*state, SNAPPY), &query, FIRST_DEVICE, SAMPLE_GROUP_ROWS, NULL);
}

static Serac__DeleteGroup *add_deletes(Sample *sample, SeracBytes bytes) {
  Fixture *fixture = sample->fixture;
  Serac__DeleteFile *file = MESSAGE_NEW(fixture, Serac__DeleteFile, 1);
  serac__delete_file__init(file);
  file->location = file->local_path = (char *)save_temporary(fixture, bytes);
  Serac__DeleteGroup *group = MESSAGE_NEW(fixture, Serac__DeleteGroup, 1);
  serac__delete_group__init(group);
  group->n_files = 1;
  group->files = MESSAGE_NEW(fixture, Serac__DeleteFile *, 1);
  group->files[0] = file;
  Serac__IcebergSplit *split = sample->input.splits[0]->iceberg;
  split->n_own_deletes = 1;
  split->own_deletes = MESSAGE_NEW(fixture, Serac__DeleteGroup *, 1);
  split->own_deletes[0] = group;
  return group;
}

static void deleted_rows_are_left_out(void **state) {
  Fixture *fixture = *state;
  Sample *sample = sample_create(fixture, SNAPPY);
  PositionSet positions = {.words.context = fixture->context};
  for (uint64_t row = 0; row < SAMPLE_ROWS;
       row += row < 1400 ? 1 : 1 + fixture_random(fixture) % 9) {
    position_set_add(&positions, row);
  }
  Buffer blob = {.context = fixture->context};
  Serac__DeleteFile__Vector vector = SERAC__DELETE_FILE__VECTOR__INIT;
  vector.cardinality = deletion_vector_write(&positions, &blob);
  vector.size = blob.size;
  add_deletes(sample, (SeracBytes){blob.data, blob.size})->files[0]->vector = &vector;
  sample_compare(sample, &EVERY_VALUE, FIRST_DEVICE, SAMPLE_ROWS, NULL);
}

static void equality_deletes_stay_on_the_cpu(void **state) {
  Fixture *fixture = *state;
  Sample *sample = sample_create(fixture, SNAPPY);
  WrittenFile *keys =
      written_file(fixture, written_options(written_columns(fixture, SCHEMA(T_INT)), 1),
                   fixture_batch(fixture, SCHEMA(T_INT), "5;2000;4499"));
  Serac__DeleteGroup *group = add_deletes(sample, (SeracBytes){keys->bytes.data, keys->bytes.size});
  group->n_key_ids = 1;
  group->key_ids = (int32_t[]){1};
  sample_compare(sample, &EVERY_VALUE, FIRST_DEVICE, 0, "equality deletes");
}

/* Each first goes wrong in the second row group. */
static void the_cpu_goes_on_where_the_device_stops(void **state) {
  static const struct {
    Query query;
    const char *note;
  } cases[] = {
      {{.keys = "$1", .aggregates = "(sum $7) (max (multiply $0 1000000))"}, "overflows"},
      {{.keys = "$1", .aggregates = "(max (multiply! $0 1000000))"}, "overflows"},
      {{.project = "$1 (remainder! $1 (subtract $0 2000))", .aggregates = "(count $0)"},
       "overflows"},
      {{.aggregates = "(max (cast:d3.0 (subtract $0 900)))"}, "overflows"},
      {{.aggregates = "(sum:d38.0 (multiply:d38.0 (cast:d19.0 $0) 4000000000000000:d16.0))"},
       "overflows"},
      {{.aggregates = "(min (case:double (less $0 2000) 0:double -0))"}, "unusual"},
      {{.aggregates = "(sum! (multiply (cast:long $0) 2000000000000))"}, "a sum might overflow"},
      {{.keys = "$11", .aggregates = "(sum (cast:d7.0 (multiply $0 2)))"}, "a sum might overflow"},
  };
  Sample *sample = sample_create(*state, SNAPPY);
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    sample_compare(sample, &cases[i].query, FIRST_DEVICE, SAMPLE_GROUP_ROWS, cases[i].note);
  }
}

static void too_many_groups_or_matches_go_to_the_cpu(void **state) {
  Fixture *fixture = *state;
  Sample *sample = sample_create(fixture, SNAPPY);
  Query groups = {.joins = {{JOIN_INNER, "0:int", "0:int"}, {JOIN_INNER, "$16", "$0"}},
                  .keys = "$0 $18 $22",
                  .aggregates = "",
                  .where = "(less $0 600)"};
  sample_compare(sample, &groups, FIRST_DEVICE, 0, "65,536 groups");
  uint32_t *rows = MESSAGE_NEW(fixture, uint32_t, 5000);
  Vector *columns = MESSAGE_NEW(fixture, Vector, sample->built.column_count);
  for (uint32_t i = 0; i < sample->built.column_count; i++) {
    columns[i] = vector_take(&fixture->arena, &sample->built.columns[i], rows, 5000);
  }
  sample->built = (Batch){columns, sample->built.column_count, 5000, NULL};
  Query matches = {
      .where = "(less $0 3)", .joins = {{JOIN_INNER, "0:int", "0:int"}}, .aggregates = "(count)"};
  sample_compare(sample, &matches, FIRST_DEVICE, 0, "4,096 rows");
}

static void what_has_no_kernel_stays_on_the_cpu(void **state) {
  static const struct {
    Query query;
    const char *note;
  } cases[] = {
      {{.keys = "(abs $1)", .aggregates = "(count)"}, "the function 'abs'"},
      {{.aggregates = "(max (divide:d30.6 $3 7:d1.0))"}, "this use of 'divide'"},
      {{.aggregates = "(max (cast:float $1))"}, "floats"},
      {{.aggregates = "(first $0)"}, "aggregates other than"},
      {{.joins = {{JOIN_PROBE_SEMI, "$1", "$0", "$11"}}, .aggregates = "(count)"}, "kind of join"},
      {{.joins = {{JOIN_INNER, "$1", "$0"}}, .aggregates = "(sum $7)"}, "repeats rows"},
      {{.filter = "(less $4 99999999999999999999999)", .aggregates = "(count)"}, "64 bits"},
  };
  Sample *sample = sample_create(*state, SNAPPY);
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    sample_compare(sample, &cases[i].query, FIRST_DEVICE, 0, cases[i].note);
  }
}

static void a_damaged_page_gives_the_error_of_the_cpu(void **state) {
  Fixture *fixture = *state;
  Sample *sample = sample_create(fixture, SNAPPY);
  Buffer bytes = sample->file->bytes;
  bytes.data[sample->file->metrics.row_group_offsets[1] + 100] ^= 1;
  sample->input.splits[0] =
      whole_file(fixture, save_temporary(fixture, (SeracBytes){bytes.data, bytes.size}));
  sample_compare(sample, &EVERY_VALUE, FIRST_DEVICE, SAMPLE_GROUP_ROWS, "could not be read");
}

int run_differential_tests(void) {
  const struct CMUnitTest tests[] = {FIXTURE_TEST(every_codec_and_encoding_is_decoded),
                                     FIXTURE_TEST(expressions_have_the_same_values),
                                     FIXTURE_TEST(aggregates_have_the_same_totals),
                                     FIXTURE_TEST(joins_have_the_same_matches),
                                     FIXTURE_TEST(metadata_still_prunes),
                                     FIXTURE_TEST(deleted_rows_are_left_out),
                                     FIXTURE_TEST(equality_deletes_stay_on_the_cpu),
                                     FIXTURE_TEST(the_cpu_goes_on_where_the_device_stops),
                                     FIXTURE_TEST(too_many_groups_or_matches_go_to_the_cpu),
                                     FIXTURE_TEST(what_has_no_kernel_stays_on_the_cpu),
                                     FIXTURE_TEST(a_damaged_page_gives_the_error_of_the_cpu)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
