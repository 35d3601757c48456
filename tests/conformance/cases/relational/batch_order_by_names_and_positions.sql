-- A name of the select list hides a column, and a key need not be selected.
SET 'execution.runtime-mode' = 'batch';
CREATE TABLE scores (
  game STRING, player STRING, points INT, arrival AS PROCTIME()
) WITH (
  'connector' = 'filesystem', 'path' = 'data/r_scores.csv',
  'format' = 'csv', 'csv.null-literal' = 'NULL'
);
CREATE TABLE result_sink WITH ('connector' = 'print') AS
SELECT player AS points, points AS p FROM scores
ORDER BY CHAR_LENGTH(points) DESC, game NULLS LAST, 2 DESC NULLS FIRST LIMIT 9 OFFSET 1;
