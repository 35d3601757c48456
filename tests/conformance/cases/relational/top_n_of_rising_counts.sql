-- A row whose count can only rise moves up in one step, and rows that tie keep their places.
CREATE TABLE scores (
  game STRING, player STRING, points INT, arrival AS PROCTIME()
) WITH (
  'connector' = 'filesystem', 'path' = 'data/r_scores.csv',
  'format' = 'csv', 'csv.null-literal' = 'NULL'
);
CREATE TABLE result_sink WITH ('connector' = 'print') AS
SELECT player, plays, best, place FROM (
  SELECT *, ROW_NUMBER() OVER (ORDER BY plays DESC) AS place
  FROM (SELECT player, COUNT(*) AS plays, MAX(points) AS best FROM scores GROUP BY player)
) WHERE place <= 4;
