-- Flink types a literal by its UTF-16 units.

CREATE TABLE lists (
  s STRING
) WITH (
  'connector' = 'filesystem',
  'path' = 'data/f_lists.jsonl',
  'format' = 'json'
);

CREATE TABLE result_sink WITH ('connector' = 'print') AS
SELECT
  TYPEOF('🙂'),
  '[' || '🙂' || ']',
  CHAR_LENGTH('a🙂'),
  '[' || CASE WHEN s = 'single' THEN '🙂' ELSE 'a' END || ']',
  '[' || CASE WHEN s = 'single' THEN '🙂' ELSE 'abc' END || ']',
  CASE WHEN s = 'single' THEN '🙂' ELSE 'ab' END,
  ARRAY['🙂', 'ab'],
  ARRAY['🙂', 'a'],
  ARRAY['🙂', 'abc'],
  '[' || IF(s = 'single', '🙂', 'ab') || ']',
  '[' || COALESCE(NULLIF(s, 'single'), '🙂') || ']',
  SPLIT_INDEX(s, ',', 2) = '🙂',
  SPLIT_INDEX(s, ',', 2) IN ('🙂', 'c'),
  CAST('🙂🙂' AS CHAR(3)) || '|',
  CAST('🙂🙂' AS CHAR(4)) || '|',
  CAST('🙂🙂' AS VARCHAR(1)),
  TYPEOF('🙂' || 'a')
FROM lists;
