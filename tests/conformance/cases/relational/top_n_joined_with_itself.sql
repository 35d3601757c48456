-- Each use of a ranked WITH query gets its own bound.
-- compare: final

CREATE TABLE scores (
  game STRING, player STRING, points INT
) WITH (
  'connector' = 'filesystem',
  'path' = 'data/r_scores.csv',
  'format' = 'csv',
  'csv.null-literal' = 'NULL'
);

CREATE TABLE result_sink WITH ('connector' = 'print') AS
WITH ranked AS (SELECT game, player, points, ROW_NUMBER() OVER (PARTITION BY game ORDER BY
  points DESC) AS r FROM scores)
SELECT a.game, a.player, b.player AS runner_up
FROM ranked a
JOIN ranked b ON a.game = b.game
WHERE a.r = 1 AND b.r = 2;
