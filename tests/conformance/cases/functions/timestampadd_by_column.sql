-- TIMESTAMPADD takes its count from a column, and widens its result where the unit needs it.
-- compare: unordered
CREATE VIEW samples AS
SELECT CAST(n AS INT) AS n, CAST(d AS DATE) AS d, CAST(ts AS TIMESTAMP(0)) AS ts, CAST(t AS TIME) AS t
FROM (VALUES
  ('1', '2024-01-31', '2023-12-31 23:59:59', '23:30:00'),
  ('-13', '2024-03-31', '2024-01-01 00:00:00', '00:00:00')
) AS written (n, d, ts, t);

CREATE TABLE result_sink WITH ('connector' = 'print') AS
SELECT
  TIMESTAMPADD(MONTH, n, d),
  TIMESTAMPADD(QUARTER, n, d),
  TIMESTAMPADD(WEEK, n, d),
  TIMESTAMPADD(DECADE, n, d),
  TIMESTAMPADD(SECOND, n, d),
  TIMESTAMPADD(MILLISECOND, n, ts),
  CAST(TIMESTAMPADD(MINUTE, n, d) AS STRING),
  TIMESTAMPADD(HOUR, n, t),
  TIMESTAMPADD(DAY, n, t)
FROM samples;
