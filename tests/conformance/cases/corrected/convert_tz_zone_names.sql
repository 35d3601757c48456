-- CONVERT_TZ knows short names, takes an unknown zone for UTC, and skips over a gap.
-- compare: unordered
CREATE VIEW samples AS
SELECT s, zone
FROM (VALUES
  ('2024-03-10 02:30:00', 'America/New_York'),
  ('2024-10-27 02:30:00', 'Europe/Berlin'),
  ('2024-04-07 01:45:00', 'Australia/Lord_Howe'),
  ('2050-07-01 00:00:00', 'PST'),
  ('2024-07-01 00:00:00', 'EST'),
  ('2024-07-01 00:00:00', 'GMT+8'),
  ('2024-07-01 00:00:00', '+08:00'),
  ('2024-07-01 00:00:00.5', 'Nowhere'),
  ('1950-02-30 00:00:00', 'Asia/Tokyo')
) AS written (s, zone);

CREATE TABLE result_sink WITH ('connector' = 'print') AS
SELECT
  zone,
  CONVERT_TZ(s, zone, 'UTC'),
  CONVERT_TZ(s, 'UTC', zone)
FROM samples;
