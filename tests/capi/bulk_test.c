/* Many rows of parameters, and results as Arrow columns. */

#include "support.h"

enum { ROWS = 100 };

static const char insert[] = "INSERT INTO items VALUES (?, ?)";

/* Inserts ROWS ids from `first` on, every other one with no name. */
static int32_t insert_from(forebay_conn conn, int64_t first, forebay_progress *progress) {
  forebay_value values[ROWS][2];
  for (int row = 0; row < ROWS; ++row) {
    values[row][0] = (forebay_value)INTEGER(first + row);
    values[row][1] = row % 2 ? (forebay_value){0} : (forebay_value)TEXT("abc");
  }
  return fb.execute_many(conn, insert, strlen(insert), values[0], ROWS, 2, FOREBAY_FOREVER,
                         progress, &err);
}

TEST(progress_adds_up_over_chunks_and_stops_at_the_failing_row) {
  create_items();
  const forebay_conn conn = borrow(pool_of_one());
  forebay_progress progress = {sizeof progress};
  OK(insert_from(conn, 1000, &progress));
  OK(fb.conn_set_autocommit(conn, 1, &err));
  FAILS(FOREBAY_DATABASE_ERROR, "(parameter row 141)", insert_from(conn, 960, &progress));
  assert_true(progress.rows == 140 && progress.affected == 140);
  assert_int_equal(committed_items(), 140);
  give_back(conn);
  STALE(insert_from(conn, 1, NULL));
}

TEST(bad_arguments_are_refused) {
  const forebay_conn conn = borrow(pool_of_one());
  forebay_progress unsized = {0};
  INVALID("progress", insert_from(conn, 1, &unsized));
  INVALID("values", fb.execute_many(conn, insert, strlen(insert), NULL, 1, 2, 0, NULL, &err));
  OK(fb.execute_many(conn, insert, strlen(insert), NULL, 0, 2, 0, NULL, &err));

  forebay_result *result = query(conn, "SELECT 1", NONE);
  forebay_arrow *arrow;
  struct ArrowArrayStream stream;
  INVALID("first_row", fb.fetch_arrow(conn, result, 2, &arrow, &err));
  INVALID("result", fb.fetch_arrow(conn, NULL, 0, &arrow, &err));
  INVALID("arrow", fb.arrow_stream(arrow, &stream, &err));
  assert_true(stream.release == NULL);
  give_back(conn);
  STALE(fb.fetch_arrow(conn, result, 0, &arrow, &err));
  fb.result_free(result);
}

TEST(a_column_outlasts_all_that_it_came_from) {
  create_items();
  const forebay_conn conn = borrow(pool_of_one());
  OK(insert_from(conn, 1, NULL));
  forebay_result *result =
      query(conn, "SELECT a.id, b.name FROM items a, items b ORDER BY a.id, b.id", NONE);
  forebay_arrow *arrow;
  OK(fb.fetch_arrow(conn, result, ROWS, &arrow, &err));
  STALE(fb.cursor_close(conn, result->more, &err));
  fb.result_free(result);
  give_back(conn);

  struct ArrowArrayStream stream;
  struct ArrowSchema schema;
  struct ArrowArray batch;
  struct ArrowArray end;
  OK(fb.arrow_stream(arrow, &stream, &err));
  fb.arrow_free(arrow);
  assert_int_equal(stream.get_schema(&stream, &schema), 0);
  assert_int_equal(stream.get_next(&stream, &batch), 0);
  assert_true(stream.get_next(&stream, &end) == 0 && end.release == NULL);
  stream.release(&stream);
  assert_string_equal(schema.children[1]->name, "name");
  assert_string_equal(schema.children[1]->format, "U");
  schema.release(&schema);

  assert_true(batch.n_children == 2 && batch.children[1]->null_count == batch.length / 2);
  struct ArrowArray ids = *batch.children[0];
  batch.children[0]->release = NULL;
  batch.release(&batch);
  assert_int_equal(ids.length, ROWS * (ROWS - 1));
  for (int64_t row = 0; row < ids.length; ++row) {
    assert_int_equal(((const int64_t *)ids.buffers[1])[row], 2 + row / ROWS);
  }
  ids.release(&ids);
  assert_true(stream.release == NULL && schema.release == NULL && ids.release == NULL);
}

int run_bulk_tests(void) {
  const struct CMUnitTest cases[] = {
      CASE(progress_adds_up_over_chunks_and_stops_at_the_failing_row),
      CASE(bad_arguments_are_refused),
      CASE(a_column_outlasts_all_that_it_came_from),
  };
  return RUN(cases);
}
