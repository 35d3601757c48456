-- ARRAY_CONTAINS does not narrow the value to the type of the elements.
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
  ARRAY_CONTAINS(xs, 3000000000)
FROM arrays;
