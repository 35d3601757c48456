-- Calls as keys of a group, around its aggregates and inside them.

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
  UPPER(SUBSTRING(sensor, 1, 1)) || '.',
  DATE_FORMAT(taken, 'HH:mm'),
  FLOOR(taken TO MINUTE),
  ROUND(AVG(celsius), 1),
  CONCAT_WS('/', MIN(sensor), CAST(MAX(ABS(level)) AS STRING)),
  SUM(CASE WHEN sensor LIKE 'n%' THEN CHAR_LENGTH(sensor) END),
  GREATEST(COUNT(*), COALESCE(SUM(level), 0)),
  MAX(LPAD(CAST(level AS STRING), 3, '0')),
  JSON_OBJECT('n' VALUE COUNT(*), 'at' VALUE MAX(taken))
FROM readings
GROUP BY UPPER(SUBSTRING(sensor, 1, 1)), DATE_FORMAT(taken, 'HH:mm'), FLOOR(taken TO MINUTE)
HAVING MOD(COUNT(*), 5) <> 3;
