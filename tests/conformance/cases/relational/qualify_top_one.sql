-- Over insertions, a better row updates the best one.
CREATE TABLE scores (
  game STRING, player STRING, points INT, arrival AS PROCTIME()
) WITH (
  'connector' = 'filesystem', 'path' = 'data/r_scores.csv',
  'format' = 'csv', 'csv.null-literal' = 'NULL'
);
CREATE TABLE result_sink WITH ('connector' = 'print') AS
SELECT game, player, points * 2 AS doubled FROM scores
QUALIFY ROW_NUMBER() OVER (PARTITION BY game ORDER BY doubled DESC) = 1;
