-- Sessions are measured on the local clock.
-- compare: unordered

SET 'table.local-time-zone' = 'Europe/Berlin';

CREATE TABLE night (
  epoch_ms BIGINT,
  n INT,
  ts AS TO_TIMESTAMP_LTZ(epoch_ms, 3),
  WATERMARK FOR ts AS ts
) WITH (
  'connector' = 'filesystem',
  'path' = 'data/w_night.jsonl',
  'format' = 'json'
);

CREATE TABLE result_sink WITH ('connector' = 'print') AS
SELECT SESSION_START(ts, INTERVAL '12' MINUTE) AS s, SESSION_ROWTIME(ts, INTERVAL '12' MINUTE) AS r, SUM(n) AS total FROM night GROUP BY SESSION(ts, INTERVAL '12' MINUTE);
