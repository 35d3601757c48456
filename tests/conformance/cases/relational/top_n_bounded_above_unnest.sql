-- The bound of a rank may stand above an UNNEST.
-- compare: final

CREATE TABLE posts (
  id INT, tags ARRAY<STRING>, votes MAP<STRING, INT>,
  replies ARRAY<ROW<author STRING, likes INT>>
) WITH (
  'connector' = 'filesystem',
  'path' = 'data/r_posts.jsonl',
  'format' = 'json'
);

CREATE TABLE result_sink WITH ('connector' = 'print') AS
SELECT p.id, t.tag
FROM (SELECT *, ROW_NUMBER() OVER (ORDER BY id DESC) AS r FROM posts) AS p
CROSS JOIN UNNEST(p.tags) AS t (tag)
WHERE p.r <= 2;
