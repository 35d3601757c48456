-- Floats become JSON as decimal numbers do in Java.
CREATE TABLE floats (
  f FLOAT,
  d DOUBLE
) WITH (
  'connector' = 'filesystem',
  'path' = 'data/t_floats.csv',
  'format' = 'csv',
  'csv.null-literal' = 'NULL'
);

CREATE TABLE result_sink WITH ('connector' = 'print') AS
SELECT
  JSON_ARRAY(f, d),
  JSON_STRING(ARRAY[d / (d - d)]),
  JSON_OBJECT('zero' VALUE CAST(f - f AS DECIMAL(20, 10)))
FROM floats;
