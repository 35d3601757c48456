-- The last rank can be a column, and other conditions filter the ranked rows.
CREATE TABLE scores (
  game STRING, player STRING, points INT, arrival AS PROCTIME()
) WITH (
  'connector' = 'filesystem', 'path' = 'data/r_scores.csv',
  'format' = 'csv', 'csv.null-literal' = 'NULL'
);
CREATE TABLE result_sink WITH ('connector' = 'print') AS
SELECT * FROM (
  SELECT *, ROW_NUMBER() OVER (PARTITION BY game ORDER BY points DESC) AS place
  FROM (SELECT CHAR_LENGTH(game) - 1 AS places, game, player, points FROM scores WHERE game IS NOT NULL)
) WHERE place <= places AND player <> 'dara';
