-- The first rows of each key are only ever inserted, with their ranks.
CREATE TABLE scores (
  game STRING, player STRING, points INT, arrival AS PROCTIME()
) WITH (
  'connector' = 'filesystem', 'path' = 'data/r_scores.csv',
  'format' = 'csv', 'csv.null-literal' = 'NULL'
);
CREATE TABLE result_sink WITH ('connector' = 'print') AS
SELECT game, player, n FROM (
  SELECT *, ROW_NUMBER() OVER (PARTITION BY game ORDER BY arrival) AS n FROM scores
) WHERE n > 1 AND n < 4;
