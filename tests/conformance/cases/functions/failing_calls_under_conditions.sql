-- A call that would fail is not reached behind CASE, COALESCE, AND or OR.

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
  CASE WHEN IS_DIGIT(sensor) THEN CAST(sensor AS INT) ELSE -1 END,
  CASE WHEN level <> 3 THEN 12 / (level - 3) END,
  level = 3 OR MOD(12, level - 3) = 0,
  level <> 3 AND 12 / (level - 3) > 1,
  COALESCE(CHAR_LENGTH(COALESCE(sensor, '')), 1 / (level - level)),
  CASE WHEN level > 1000 THEN FROM_BASE64(sensor) WHEN healthy THEN UPPER(sensor) ELSE LOWER(sensor) END,
  CASE WHEN level > 1000 THEN ELEMENT(ARRAY[level, 2]) ELSE 0 END,
  CASE WHEN healthy THEN SPLIT(sensor, 'r') ELSE ARRAY['none'] END,
  CASE level WHEN 5 THEN REPEAT(sensor, 2) WHEN 3 THEN REVERSE(sensor) END || REPEAT('!', 2),
  IF(level <> 3, 12 / (level - 3), 0)
FROM readings;
