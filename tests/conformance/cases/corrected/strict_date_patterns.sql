-- TO_TIMESTAMP needs the whole text to fit its pattern, and its fields to agree.
-- compare: unordered
CREATE VIEW samples AS
SELECT s, p
FROM (VALUES
  ('30/02/2023', 'dd/MM/yyyy'),
  ('32/01/2023', 'dd/MM/yyyy'),
  ('3/2/2023', 'dd/MM/yyyy'),
  ('3/2/99', 'd/M/yy'),
  ('20230203040506789', 'yyyyMMddHHmmssSSS'),
  ('2023-060', 'yyyy-DDD'),
  ('2023-366', 'yyyy-DDD'),
  ('Fri 3 Feb 2023', 'EEE d MMM yyyy'),
  ('Mon 3 Feb 2023', 'EEE d MMM yyyy'),
  ('3 feb 2023', 'd MMM yyyy'),
  ('3 February 2023', 'd MMMM yyyy'),
  ('2023.02.03 05:02', 'yyyy.MM.dd hh:mm'),
  ('2023.02.03 12:02 AM', 'yyyy.MM.dd hh:mm a'),
  ('2023.12.31 24:00', 'yyyy.MM.dd HH:mm'),
  ('2023.02.03 25:00', 'yyyy.MM.dd HH:mm'),
  ('2023-02-03T05:02+02:00', 'yyyy-MM-dd''T''HH:mmXXX'),
  ('2023.02.03 Europe/Paris', 'yyyy.MM.dd VV'),
  ('2023.02.03 UTC', 'yyyy.MM.dd z'),
  ('2023.02.03', 'yyyy.MM.dd[ HH:mm]'),
  ('2023.02.03 04:05', 'yyyy.MM.dd[ HH:mm]'),
  ('2023.05.06', 'YYYY.MM.dd'),
  ('2023 10 3', 'YYYY ww e'),
  ('13:45', 'HH:mm'),
  ('2023-2-30 25:2:3.12', 'dd'),
  (' 2023-2-3 ', 'dd'),
  ('2023.02.03 junk', 'yyyy.MM.dd'),
  ('2023-02-03', 'bb')
) AS written (s, p);

CREATE TABLE result_sink WITH ('connector' = 'print') AS
SELECT
  s,
  p,
  TO_TIMESTAMP(s, p)
FROM samples;
