-- Emoji in VALUES.

CREATE TABLE result_sink WITH ('connector' = 'print') AS
SELECT
  '[' || a || ']',
  '[' || b || ']',
  TYPEOF(a),
  TYPEOF(b)
FROM (VALUES ('🙂', '🙂'), ('ab', 'a')) AS t (a, b);
