-- The first tiles get the rows that are left over, and peers share their fractions.
SET 'execution.runtime-mode' = 'batch';
CREATE TABLE scores (
  game STRING, player STRING, points INT, arrival AS PROCTIME()
) WITH (
  'connector' = 'filesystem', 'path' = 'data/r_scores.csv',
  'format' = 'csv', 'csv.null-literal' = 'NULL'
);
CREATE TABLE result_sink WITH ('connector' = 'print') AS
SELECT points, NTILE(5) OVER w AS tile, NTILE(20) OVER w AS own_tile,
  PERCENT_RANK() OVER (PARTITION BY player ORDER BY game) AS share_before,
  CUME_DIST() OVER (ORDER BY game DESC) AS share_up_to
FROM scores WINDOW w AS (ORDER BY points) ORDER BY points;
