-- A map prints in Java's hash order, and its cast and its keys keep the order of insertion.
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
  MAP['one', 1, 'two', 2, 'three', 3, 'four', a],
  MAP[100, 1, -5, 2, 17, 3, 1, a],
  MAP[TRUE, 1, FALSE, a],
  CAST(MAP['z', 1, 'b', a, 'z', b] AS STRING),
  MAP_KEYS(MAP['z', 1, 'b', a]),
  MAP['a', NULL]
FROM pairs
WHERE a > 2;
