-- Arrays and maps are converted to a common type, and an added element to that of its array.
CREATE TABLE prices (
  a DECIMAL(10, 2),
  b DECIMAL(6, 3)
) WITH (
  'connector' = 'filesystem',
  'path' = 'data/t_prices.csv',
  'format' = 'csv',
  'csv.null-literal' = 'NULL'
);

CREATE TABLE result_sink WITH ('connector' = 'print') AS
SELECT
  ARRAY_CONCAT(ARRAY[1], ARRAY[a], ARRAY[b]),
  ARRAY_UNION(ARRAY[a], ARRAY[b, 0]),
  ARRAY_EXCEPT(ARRAY[0, 1], ARRAY[a]),
  ARRAY_PREPEND(ARRAY[a], 1),
  MAP_UNION(MAP['a', 1], MAP['bc', a], MAP['a', b]),
  ARRAY_MAX(ARRAY[a, b])
FROM prices
WHERE a IS NOT NULL;
