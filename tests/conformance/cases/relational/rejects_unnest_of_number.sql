-- Only a collection can be unnested.

CREATE TABLE posts (
  id INT, tags ARRAY<STRING>, votes MAP<STRING, INT>, replies ARRAY<ROW<author STRING, likes INT>>
) WITH (
  'connector' = 'filesystem',
  'path' = 'data/r_posts.jsonl',
  'format' = 'json'
);

CREATE TABLE result_sink WITH ('connector' = 'print') AS
SELECT id, x FROM posts, UNNEST(id) AS t (x);
