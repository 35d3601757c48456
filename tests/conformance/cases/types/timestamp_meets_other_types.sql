-- In COALESCE a timestamp takes the type of the date or instant that it meets.
SET 'table.local-time-zone' = 'Asia/Tokyo';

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
  COALESCE(ts, d),
  IFNULL(ts, CAST(d AS TIMESTAMP_LTZ(3))),
  IF(d > DATE '2000-01-01', ts, CAST(d AS TIMESTAMP_LTZ(3))),
  TIMESTAMP WITH LOCAL TIME ZONE '2024-01-01 01:02:03',
  TYPEOF(CAST(ts9 AS TIME(6)))
FROM moments
WHERE d IS NULL OR d >= DATE '1970-01-01';
