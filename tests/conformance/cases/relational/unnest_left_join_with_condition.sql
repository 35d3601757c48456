-- A row whose elements all fail the condition is padded.

CREATE TABLE posts (
  id INT, tags ARRAY<STRING>, votes MAP<STRING, INT>, replies ARRAY<ROW<author STRING, likes INT>>
) WITH (
  'connector' = 'filesystem',
  'path' = 'data/r_posts.jsonl',
  'format' = 'json'
);

CREATE TABLE result_sink WITH ('connector' = 'print') AS
SELECT id, tag FROM posts LEFT JOIN UNNEST(tags) AS t (tag) ON tag = 'sql';
