-- Timestamps, bytes, maps and rows become JSON, with names in order.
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
  JSON_ARRAY(ts, ts9, CAST(ts AS TIMESTAMP_LTZ(3)), x'00ff'),
  JSON_STRING(MAP['z', ts, 'a', NULL]),
  JSON_STRING(ARRAY[CAST(ROW(ts, 1) AS ROW<z TIMESTAMP(3), a INT>), NULL])
FROM moments;
