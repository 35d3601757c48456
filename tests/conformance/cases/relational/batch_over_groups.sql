-- OVER sees the groups that HAVING has left.
SET 'execution.runtime-mode' = 'batch';
CREATE TABLE scores (
  game STRING, player STRING, points INT, arrival AS PROCTIME()
) WITH (
  'connector' = 'filesystem', 'path' = 'data/r_scores.csv',
  'format' = 'csv', 'csv.null-literal' = 'NULL'
);
CREATE TABLE result_sink WITH ('connector' = 'print') AS
SELECT player, SUM(points) AS total, SUM(SUM(points)) OVER () AS all_points,
  RANK() OVER (ORDER BY player DESC) AS place
FROM scores GROUP BY player HAVING SUM(points) > 5 ORDER BY total DESC;
