-- A stream has a Top-N only by ROW_NUMBER.
CREATE TABLE scores (
  game STRING, player STRING, points INT, arrival AS PROCTIME()
) WITH (
  'connector' = 'filesystem', 'path' = 'data/r_scores.csv',
  'format' = 'csv', 'csv.null-literal' = 'NULL'
);
CREATE TABLE result_sink WITH ('connector' = 'print') AS
SELECT player FROM (SELECT *, RANK() OVER (ORDER BY points) AS place FROM scores) WHERE place <= 2;
