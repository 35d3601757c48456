-- RANGE measures in the sort key, in either direction, and NULL is near only to NULL.
SET 'execution.runtime-mode' = 'batch';
CREATE TABLE scores (
  game STRING, player STRING, points INT, arrival AS PROCTIME()
) WITH (
  'connector' = 'filesystem', 'path' = 'data/r_scores.csv',
  'format' = 'csv', 'csv.null-literal' = 'NULL'
);
CREATE TABLE result_sink WITH ('connector' = 'print') AS
SELECT points,
  SUM(points) OVER (ORDER BY points RANGE BETWEEN 10 PRECEDING AND 5 FOLLOWING) AS near,
  COUNT(*) OVER (ORDER BY points DESC RANGE BETWEEN 3 FOLLOWING AND 10 FOLLOWING) AS below,
  COUNT(*) OVER (ORDER BY points NULLS LAST RANGE BETWEEN 7 PRECEDING AND UNBOUNDED FOLLOWING) AS onward,
  COUNT(*) OVER (ORDER BY points * 0.5 RANGE 3.5 PRECEDING) AS halves,
  COUNT(*) OVER (ORDER BY TIMESTAMPADD(DAY, points, DATE '2024-01-01') RANGE INTERVAL '7' DAY PRECEDING) AS in_week,
  MAX(points) OVER (ORDER BY game RANGE BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING) AS from_peers
FROM scores ORDER BY points;
