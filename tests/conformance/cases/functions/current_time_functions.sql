-- The functions that tell the time agree with each other and with the session zone.
SET 'table.local-time-zone' = 'Asia/Tokyo';
CREATE VIEW samples AS
SELECT CAST(d AS DATE) AS d
FROM (VALUES
  ('2020-01-01')
) AS written (d);

CREATE TABLE result_sink WITH ('connector' = 'print') AS
SELECT
  CURRENT_DATE > d,
  YEAR(NOW()) > 2020,
  CURRENT_ROW_TIMESTAMP() > CAST(d AS TIMESTAMP_LTZ(3)),
  ABS(TIMESTAMPDIFF(MINUTE, LOCALTIMESTAMP, CAST(CURRENT_TIMESTAMP AS TIMESTAMP(3)))),
  ABS(UNIX_TIMESTAMP() - UNIX_TIMESTAMP(CAST(LOCALTIMESTAMP AS STRING))) < 60,
  HOUR(CURRENT_TIME) < 24,
  MINUTE(LOCALTIME) < 60
FROM samples;
