-- Without a rank, a row that climbs is updated, and one that is pushed out is deleted.
CREATE TABLE scores (
  game STRING, player STRING, points INT, arrival AS PROCTIME()
) WITH (
  'connector' = 'filesystem', 'path' = 'data/r_scores.csv',
  'format' = 'csv', 'csv.null-literal' = 'NULL'
);
CREATE TABLE result_sink WITH ('connector' = 'print') AS
SELECT game, player, MAX(points) AS best, COUNT(*) AS plays FROM scores
GROUP BY game, player HAVING COUNT(*) > 0 ORDER BY best DESC LIMIT 3;
