-- Positions start at 1, and count NULL elements.

CREATE TABLE posts (
  id INT, tags ARRAY<STRING>, votes MAP<STRING, INT>, replies ARRAY<ROW<author STRING, likes INT>>
) WITH (
  'connector' = 'filesystem',
  'path' = 'data/r_posts.jsonl',
  'format' = 'json'
);

CREATE TABLE result_sink WITH ('connector' = 'print') AS
SELECT id, tag, place FROM posts, UNNEST(tags) WITH ORDINALITY AS t (tag, place);
