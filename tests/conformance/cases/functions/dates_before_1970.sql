-- Dates before 1970 are rounded, moved and written like any other.
-- compare: unordered
CREATE VIEW samples AS
SELECT CAST(d AS DATE) AS d, CAST(ts AS TIMESTAMP(3)) AS ts
FROM (VALUES
  ('1969-12-31', '1969-12-31 23:59:59.999'),
  ('1904-02-29', '1904-02-29 06:30:00'),
  ('1600-12-31', '1600-12-31 12:00:00.5')
) AS written (d, ts);

CREATE TABLE result_sink WITH ('connector' = 'print') AS
SELECT
  FLOOR(d TO WEEK),
  FLOOR(d TO MONTH),
  FLOOR(d TO CENTURY),
  CEIL(d TO YEAR),
  FLOOR(ts TO HOUR),
  FLOOR(ts TO DAY),
  CEIL(ts TO SECOND),
  CEIL(ts TO DAY),
  EXTRACT(EPOCH FROM ts),
  TIMESTAMPADD(YEAR, 1, ts),
  TIMESTAMPDIFF(DAY, ts, TIMESTAMP '1970-01-01 00:00:00'),
  DATE_FORMAT(ts, 'EEE d MMM yyyy HH:mm:ss.SSS'),
  UNIX_TIMESTAMP(CAST(ts AS STRING)),
  FROM_UNIXTIME(UNIX_TIMESTAMP(CAST(ts AS STRING)))
FROM samples;
