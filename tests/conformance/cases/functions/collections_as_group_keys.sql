-- Arrays, rows and maps that calls make, as keys and in aggregates.

CREATE TABLE lists (
  s STRING
) WITH (
  'connector' = 'filesystem',
  'path' = 'data/f_lists.jsonl',
  'format' = 'json'
);

CREATE TABLE result_sink WITH ('connector' = 'print') AS
SELECT
  ARRAY_SLICE(SPLIT(s, ','), 2, 2),
  CARDINALITY(SPLIT(s, ',')) > 2,
  COUNT(*),
  MAX(SPLIT(s, ',')[1]),
  ARRAY[MIN(s), MAX(s)],
  MAP['n', COUNT(s)]
FROM lists
GROUP BY ARRAY_SLICE(SPLIT(s, ','), 2, 2), CARDINALITY(SPLIT(s, ',')) > 2;
