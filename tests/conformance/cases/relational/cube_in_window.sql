-- Beside the bounds of a window, grouping sets give final rows.
-- compare: unordered
CREATE TABLE ticks (
  id INT, region STRING, item STRING, qty INT,
  ts AS TO_TIMESTAMP_LTZ(id * 1000, 3),
  WATERMARK FOR ts AS ts
) WITH ('connector' = 'filesystem', 'path' = 'data/r_orders.jsonl', 'format' = 'json');

CREATE TABLE result_sink WITH ('connector' = 'print') AS
SELECT window_start, region, item, GROUPING_ID(region, item) AS mask, SUM(qty) AS total,
  COUNT(DISTINCT qty) AS kinds
FROM TABLE(TUMBLE(TABLE ticks, DESCRIPTOR(ts), INTERVAL '6' SECOND))
GROUP BY window_start, window_end, CUBE (region, item);
