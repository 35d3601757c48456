-- ARRAY_SLICE takes zero and positions before the start for the first element, and an index out of range gives NULL.
CREATE TABLE arrays (
  xs ARRAY<INT>,
  ys ARRAY<INT>,
  n INT
) WITH (
  'connector' = 'filesystem',
  'path' = 'data/f_arrays.jsonl',
  'format' = 'json'
);

CREATE TABLE result_sink WITH ('connector' = 'print') AS
SELECT
  ARRAY_SLICE(xs, 0, 0),
  ARRAY_SLICE(xs, -9, -2),
  ARRAY_SLICE(xs, -9, -6),
  ARRAY_SLICE(xs, 3, 99),
  ARRAY_SLICE(xs, 3, 2),
  ARRAY_SLICE(xs, n),
  xs[n - 3]
FROM arrays;
