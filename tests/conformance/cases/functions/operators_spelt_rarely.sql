-- Rare spellings of operators.

CREATE TABLE readings (
  sensor STRING,
  level INT,
  celsius DOUBLE,
  healthy BOOLEAN,
  taken TIMESTAMP(3)
) WITH (
  'connector' = 'filesystem',
  'path' = 'data/b_readings.jsonl',
  'format' = 'json'
);

CREATE TABLE result_sink WITH ('connector' = 'print') AS
SELECT
  level IS DISTINCT FROM 3,
  level BETWEEN SYMMETRIC 5 AND 3,
  healthy IS UNKNOWN,
  level NOT BETWEEN 3 AND 4,
  sensor NOT SIMILAR TO 'n%',
  +level % 2,
  U&'\00e9' || 'a',
  CASE level WHEN 3, 4 THEN 'a' ELSE 'b' END,
  (level, sensor) = (5, 'north'),
  (level, sensor) IN ((5, 'north'), (3, 'x')),
  TIMESTAMPDIFF(SQL_TSI_SECOND, taken, taken)
FROM readings;
