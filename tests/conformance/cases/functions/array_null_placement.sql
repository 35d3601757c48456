-- ARRAY_SORT places NULL as it is told, and the other functions treat it as an element.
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
  ARRAY_SORT(xs, TRUE, FALSE),
  ARRAY_SORT(xs, FALSE, TRUE),
  ARRAY_SORT(xs, n > 3),
  ARRAY_CONTAINS(xs, NULL),
  ARRAY_APPEND(ARRAY[1, 2], n),
  ARRAY_DISTINCT(ARRAY[xs, ys, xs]),
  ARRAY_JOIN(ARRAY['', CAST(n AS STRING), ''], ',')
FROM arrays;
