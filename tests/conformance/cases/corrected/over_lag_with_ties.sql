-- Rows of the same time share one result of LAG: that of the last.
-- compare: unordered

CREATE TABLE meters (
  ts TIMESTAMP(3),
  meter STRING,
  kwh INT,
  WATERMARK FOR ts AS ts - INTERVAL '3' SECOND
) WITH (
  'connector' = 'filesystem',
  'path' = 'data/w_meters.csv',
  'format' = 'csv',
  'csv.null-literal' = 'NULL'
);

CREATE TABLE result_sink WITH ('connector' = 'print') AS
SELECT ts, kwh, LAG(kwh) OVER (PARTITION BY meter ORDER BY ts) AS b FROM meters;
