-- TO_TIMESTAMP_LTZ takes counts of any precision, and reads text in UTC unless it is given a zone.
-- compare: unordered
SET 'table.local-time-zone' = 'Asia/Tokyo';
CREATE VIEW samples AS
SELECT CAST(n AS BIGINT) AS n, s, zone
FROM (VALUES
  ('1234567891', '2024-03-10 02:30:00.123456', 'America/New_York'),
  ('-1', '2024-11-03 01:30:00.000001', 'America/New_York'),
  ('253402300800', '2024-01-01 00:00:00.999999', '+05:30'),
  ('0', '2024-01-01 00:00:00.000000', 'Nowhere')
) AS written (n, s, zone);

CREATE TABLE result_sink WITH ('connector' = 'print') AS
SELECT
  TO_TIMESTAMP_LTZ(n),
  TO_TIMESTAMP_LTZ(n, 0),
  TO_TIMESTAMP_LTZ(n, 1),
  TO_TIMESTAMP_LTZ(n, 6),
  TO_TIMESTAMP_LTZ(n, 9),
  TO_TIMESTAMP_LTZ(n / 1000e0, 0),
  TO_TIMESTAMP_LTZ(n / 1000.0, 0),
  TO_TIMESTAMP_LTZ(s),
  TO_TIMESTAMP_LTZ(s, 'yyyy-MM-dd HH:mm:ss.SSSSSS'),
  TO_TIMESTAMP_LTZ(s, 'yyyy-MM-dd HH:mm:ss.SSSSSS', zone)
FROM samples;
