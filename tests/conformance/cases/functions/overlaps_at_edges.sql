-- Periods overlap when they only touch, and their ends may come in either order.
-- compare: unordered
CREATE VIEW samples AS
SELECT CAST(a AS DATE) AS a, CAST(b AS DATE) AS b
FROM (VALUES
  ('2024-01-01', '2024-01-10'),
  ('2024-01-25', '2024-01-20'),
  ('2024-01-21', '2024-01-22'),
  ('2023-12-10', '2023-12-10')
) AS written (a, b);

CREATE TABLE result_sink WITH ('connector' = 'print') AS
SELECT
  a,
  (a, b) OVERLAPS (DATE '2024-01-10', DATE '2024-01-20'),
  (a, INTERVAL '1' MONTH) OVERLAPS (DATE '2024-01-10', INTERVAL '-1' DAY),
  (a, CAST(NULL AS DATE)) OVERLAPS (DATE '2024-01-10', DATE '2024-01-20'),
  (CAST(NULL AS DATE), b) OVERLAPS (DATE '2024-01-10', DATE '2024-01-20'),
  (TIME '02:55:00', INTERVAL '1' HOUR) OVERLAPS (TIME '03:30:00', INTERVAL '2' HOUR)
FROM samples;
