-- Written rows are equal field by field, which can be NULL, while inside other values NULL equals NULL.
CREATE TABLE pairs (
  a INT,
  b INT
) WITH (
  'connector' = 'filesystem',
  'path' = 'data/f_pairs.csv',
  'format' = 'csv',
  'csv.null-literal' = 'NULL'
);

CREATE TABLE result_sink WITH ('connector' = 'print') AS
SELECT
  (a, b) = (1, 2),
  (a, b) <> (1, 2),
  (a, b) IN ((1, 1), (3, 4)),
  (a, b) NOT IN ((1, 1), (3, 4)),
  ARRAY[a] = ARRAY[b],
  a = NULL
FROM pairs;
