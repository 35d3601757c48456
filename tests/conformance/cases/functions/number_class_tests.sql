-- For a number, the class tests look only at its type, even if it is NULL.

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
  IS_DIGIT(level),
  IS_DIGIT(celsius),
  IS_DIGIT(CAST(level AS DECIMAL(5, 0))),
  IS_DIGIT(CAST(level AS TINYINT)),
  IS_DIGIT(CAST(celsius AS FLOAT)),
  IS_DECIMAL(level),
  IS_DECIMAL(celsius),
  IS_DECIMAL(CAST(level AS DECIMAL(5, 0))),
  IS_DECIMAL(CAST(level AS TINYINT)),
  IS_DECIMAL(CAST(celsius AS FLOAT)),
  IS_ALPHA(level),
  IS_ALPHA(celsius),
  IS_ALPHA(CAST(level AS DECIMAL(5, 0))),
  IS_ALPHA(CAST(level AS TINYINT)),
  IS_ALPHA(CAST(celsius AS FLOAT))
FROM readings;
