-- Calls over aggregates, as they update.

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
  COALESCE(MAX(sensor), 'none'),
  CONCAT('n=', CAST(COUNT(*) AS STRING)),
  ROUND(SUM(level) * 1.0 / NULLIF(COUNT(level), 0), 2),
  TIMESTAMPDIFF(SECOND, MIN(taken), MAX(taken)),
  CAST(SUM(CAST(celsius AS DECIMAL(6, 2))) / 3 AS STRING),
  AVG(CAST(level AS DECIMAL(5, 1))),
  MAX(healthy),
  IF(COUNT(*) > 2, 'many', 'few'),
  SUM(IF(healthy, 1, 0)),
  MAX(EXTRACT(SECOND FROM taken)) + MIN(SIGN(level))
FROM readings;
