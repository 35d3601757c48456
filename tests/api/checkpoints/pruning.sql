-- `pruned` drops `b` of each left side, and `a` of each right side.
CREATE VIEW latest AS
SELECT * FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY k ORDER BY `at` DESC) AS n FROM t) WHERE n = 1;

CREATE VIEW windows AS SELECT * FROM TUMBLE(TABLE t, DESCRIPTOR(`at`), INTERVAL '0.05' SECOND);

CREATE VIEW wide (operator, x, y, gone_left, gone_right) AS
SELECT 'append join', l.a, r.b, l.b, r.a FROM t l JOIN t r ON l.k = r.k
UNION ALL SELECT 'outer join', l.a, r.b, l.b, r.a FROM latest l LEFT JOIN t r ON l.g = r.g
UNION ALL SELECT 'semi join', a, 0, b, 0 FROM t WHERE g IN (SELECT k FROM latest)
UNION ALL SELECT 'interval join', l.a, r.b, l.b, r.a FROM t l JOIN t r
  ON l.g = r.g AND l.`at` BETWEEN r.`at` AND r.`at` + INTERVAL '0.03' SECOND
UNION ALL SELECT 'temporal join', l.a, r.b, l.b, r.a FROM t l JOIN latest FOR SYSTEM_TIME AS OF l.`at` r ON l.k = r.k
UNION ALL SELECT 'window join', l.a, r.b, l.b, r.a FROM windows l JOIN windows r
  ON l.window_start = r.window_start AND l.window_end = r.window_end AND l.g = r.g
UNION ALL SELECT 'top-n', a, 0, b, 0
  FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY g ORDER BY k) AS m FROM latest) WHERE m <= 2
UNION ALL SELECT 'first', b, 0, a, 0
  FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY k ORDER BY `at`) AS m FROM t) WHERE m = 1
UNION ALL SELECT 'over time', b, SUM(k) OVER (PARTITION BY g ORDER BY `at` ROWS 2 PRECEDING), a, 0 FROM t
UNION ALL SELECT 'over values', b, SUM(g) OVER (ORDER BY k), a, 0 FROM latest
UNION ALL SELECT 'sessions', b, 0, a, 0 FROM SESSION(TABLE t PARTITION BY k, DESCRIPTOR(`at`), INTERVAL '0.03' SECOND);

CREATE VIEW pruned AS SELECT operator, x, y FROM wide;
