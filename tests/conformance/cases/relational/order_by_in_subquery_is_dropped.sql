-- A stream can have an ORDER BY that nothing sees, and FETCH can have an OFFSET.
CREATE TABLE scores (
  game STRING, player STRING, points INT, arrival AS PROCTIME()
) WITH (
  'connector' = 'filesystem', 'path' = 'data/r_scores.csv',
  'format' = 'csv', 'csv.null-literal' = 'NULL'
);
CREATE TABLE result_sink WITH ('connector' = 'print') AS
WITH sorted AS (SELECT * FROM scores ORDER BY player)
SELECT player, points FROM (SELECT * FROM sorted ORDER BY points)
OFFSET 2 ROWS FETCH NEXT 3 ROWS ONLY;
