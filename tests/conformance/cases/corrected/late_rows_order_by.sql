-- A sorted stream drops only the rows that are no newer than one it has printed.

CREATE TABLE pings (
  ts TIMESTAMP(3),
  host STRING,
  load_kb INT,
  WATERMARK FOR ts AS ts
) WITH (
  'connector' = 'filesystem',
  'path' = 'data/w_pings.csv',
  'format' = 'csv',
  'csv.null-literal' = 'NULL'
);

CREATE TABLE result_sink WITH ('connector' = 'print') AS
SELECT ts, load_kb FROM pings ORDER BY ts;
