-- ORDER BY applies to a whole set operation, and a view keeps its order.
SET 'execution.runtime-mode' = 'batch';
CREATE TABLE scores (
  game STRING, player STRING, points INT, arrival AS PROCTIME()
) WITH (
  'connector' = 'filesystem', 'path' = 'data/r_scores.csv',
  'format' = 'csv', 'csv.null-literal' = 'NULL'
);
CREATE VIEW names AS
SELECT player FROM scores UNION SELECT game FROM scores ORDER BY CHAR_LENGTH(player), 1 DESC;
CREATE TABLE result_sink WITH ('connector' = 'print') AS
SELECT * FROM names;
