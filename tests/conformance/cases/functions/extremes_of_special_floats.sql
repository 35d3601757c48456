-- GREATEST and LEAST put NaN highest and minus zero below zero, which is not distinct from it.
CREATE TABLE specials (
  d DOUBLE
) WITH (
  'connector' = 'filesystem',
  'path' = 'data/t_specials.csv',
  'format' = 'csv',
  'csv.null-literal' = 'NULL'
);

CREATE TABLE result_sink WITH ('connector' = 'print') AS
SELECT
  GREATEST(d, 0e0),
  LEAST(d, 0e0),
  d IS NOT DISTINCT FROM 0e0,
  NULLIF(d, 0),
  ARRAY_CONTAINS(ARRAY[d], 0e0)
FROM specials;
