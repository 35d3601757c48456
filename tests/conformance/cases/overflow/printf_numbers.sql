-- PRINTF rounds half up, and shows a negative integer in the hexadecimal of its own width.

CREATE TABLE amounts (
  i INT,
  d DOUBLE
) WITH (
  'connector' = 'filesystem',
  'path' = 'data/f_amounts.jsonl',
  'format' = 'json'
);

CREATE TABLE result_sink WITH ('connector' = 'print') AS
SELECT
  PRINTF('%,d|%+d|% d|%(08d|%,012d', i, i, i, i, i),
  PRINTF('%x|%#X|%o|%x|%#010x', i, i, i, CAST(i AS BIGINT), CAST(i AS TINYINT)),
  PRINTF('%f|%.0f|%.1f|%,.2f|%010.2f|%#.0f', d, d, d, d, d, d),
  PRINTF('%e|%12.3E|%.0e|%g|%.3g', d, d, d, d, d),
  PRINTF('%s|%s|%.10f|%s|%b', d, CAST(i % 1000 AS FLOAT), CAST(d AS FLOAT), i * 0.50, i > 0),
  PRINTF('%+f|%8.1f', 1e0 / (d - d), (d - d) / (d - d))
FROM amounts;
