-- ROWS frames reach in both directions, can be empty, and skip NULL.
SET 'execution.runtime-mode' = 'batch';
CREATE TABLE scores (
  game STRING, player STRING, points INT, arrival AS PROCTIME()
) WITH (
  'connector' = 'filesystem', 'path' = 'data/r_scores.csv',
  'format' = 'csv', 'csv.null-literal' = 'NULL'
);
CREATE TABLE result_sink WITH ('connector' = 'print') AS
SELECT game, points,
  SUM(points) OVER (PARTITION BY game ORDER BY points ROWS BETWEEN 1 PRECEDING AND 1 FOLLOWING) AS around,
  AVG(points / 7e0) OVER (PARTITION BY game ORDER BY points ROWS 2 PRECEDING) AS moving,
  MIN(player) OVER (PARTITION BY game ORDER BY points ROWS BETWEEN 1 FOLLOWING AND UNBOUNDED FOLLOWING) AS after_this,
  COUNT(*) OVER (PARTITION BY game ORDER BY points ROWS BETWEEN 3 PRECEDING AND 2 PRECEDING) AS before_this,
  FIRST_VALUE(points) OVER w AS first_points, LAST_VALUE(points) OVER w AS last_points,
  LISTAGG(player) OVER (PARTITION BY game ORDER BY points ROWS 1 PRECEDING) AS pair,
  SUM(points) OVER (PARTITION BY game ROWS 1 PRECEDING) AS unordered
FROM scores WINDOW w AS (PARTITION BY game ORDER BY points) ORDER BY game, points;
