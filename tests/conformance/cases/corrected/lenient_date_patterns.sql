-- UNIX_TIMESTAMP carries fields over, ignores what follows, and lets a later field win.
-- compare: unordered
SET 'table.local-time-zone' = 'Europe/Paris';
CREATE VIEW samples AS
SELECT s, p
FROM (VALUES
  ('2023-02-30', 'yyyy-MM-dd'),
  ('2023-14-00 25:61', 'yyyy-MM-dd HH:mm'),
  ('20230203040506', 'yyyyMMddHHmmss'),
  ('2023-2-3 junk', 'yyyy-MM-dd'),
  ('23-2-3', 'yy-M-d'),
  ('99-2-3', 'yy-M-d'),
  ('2023-05-06', 'YYYY-MM-dd'),
  ('2023-05-06', 'yyyy-MM-DD'),
  ('2023-05-06', 'yyyy-mm-dd'),
  ('2023 10 3', 'YYYY ww u'),
  ('2023 3 2 Tue', 'yyyy M F EEE'),
  ('2023 3 2 Tue', 'yyyy M W EEE'),
  ('3 SEPTEMBER 2023', 'd MMM yyyy'),
  ('12:30 am', 'hh:mm a'),
  ('12:30 PM', 'hh:mm a'),
  ('24:00', 'kk:mm'),
  ('2024-01-01T00:00:00Z', 'yyyy-MM-dd''T''HH:mm:ssX'),
  ('2024-01-01 +05:30', 'yyyy-MM-dd XXX'),
  ('2024-01-01 -0800', 'yyyy-MM-dd Z'),
  ('2024-01-01 PST', 'yyyy-MM-dd z'),
  ('2024-01-01 GMT+8:00', 'yyyy-MM-dd z'),
  ('2024- 1-  2', 'yyyy-MM-dd'),
  ('1.5000', 's.S'),
  ('2024/01/01', 'yyyy-MM-dd'),
  ('', 'yyyy')
) AS written (s, p);

CREATE TABLE result_sink WITH ('connector' = 'print') AS
SELECT
  s,
  p,
  UNIX_TIMESTAMP(s, p)
FROM samples;
