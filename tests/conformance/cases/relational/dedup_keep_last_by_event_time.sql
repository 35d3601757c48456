-- A row replaces the held one unless its time is earlier, even if the two are equal.
CREATE TABLE plays (
  game STRING, player STRING, points INT,
  ts AS CAST(TO_TIMESTAMP_LTZ(COALESCE(points, 0) / 40, 0) AS TIMESTAMP(3)),
  WATERMARK FOR ts AS ts - INTERVAL '1' HOUR
) WITH (
  'connector' = 'filesystem', 'path' = 'data/r_scores.csv',
  'format' = 'csv', 'csv.null-literal' = 'NULL'
);
CREATE TABLE result_sink WITH ('connector' = 'print') AS
SELECT game, CHAR_LENGTH(player) > 0 AS is_named, ts FROM (
  SELECT *, ROW_NUMBER() OVER (PARTITION BY game ORDER BY ts DESC) AS n FROM plays
) WHERE n = 1;
