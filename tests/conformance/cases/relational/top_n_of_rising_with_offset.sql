-- A climbing row updates only the ranks after the offset.
CREATE TABLE scores (
  game STRING, player STRING, points INT, arrival AS PROCTIME()
) WITH (
  'connector' = 'filesystem', 'path' = 'data/r_scores.csv',
  'format' = 'csv', 'csv.null-literal' = 'NULL'
);
CREATE TABLE result_sink WITH ('connector' = 'print') AS
SELECT player, MAX(points) AS best FROM scores GROUP BY player ORDER BY best DESC LIMIT 3 OFFSET 1;
