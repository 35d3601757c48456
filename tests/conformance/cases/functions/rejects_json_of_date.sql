-- A DATE has no JSON.
CREATE TABLE moments (
  d DATE,
  t TIME(0),
  ts TIMESTAMP(3),
  ts9 TIMESTAMP(9)
) WITH (
  'connector' = 'filesystem',
  'path' = 'data/t_moments.jsonl',
  'format' = 'json'
);

CREATE TABLE result_sink WITH ('connector' = 'print') AS
SELECT
  JSON_OBJECT('day' VALUE d)
FROM moments;
