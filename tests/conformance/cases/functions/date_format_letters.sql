-- DATE_FORMAT knows the letters of DateTimeFormatter, with weeks that start on Sunday.
-- compare: unordered
CREATE VIEW samples AS
SELECT CAST(ts AS TIMESTAMP(9)) AS ts
FROM (VALUES
  ('2024-12-29 00:05:06.123456789'),
  ('2021-01-02 12:00:00'),
  ('2022-05-31 23:59:59.01'),
  ('0099-07-04 09:00:00')
) AS written (ts);

CREATE TABLE result_sink WITH ('connector' = 'print') AS
SELECT
  DATE_FORMAT(ts, 'G GGGG u y yy yyy yyyyy YYYY-ww W'),
  DATE_FORMAT(ts, 'Q QQ QQQ QQQQ L LLL MMMMM DDD F'),
  DATE_FORMAT(ts, 'e ee eee c EEEEE'),
  DATE_FORMAT(ts, 'k K h pph a S SSSSSS n A N'),
  DATE_FORMAT(ts, 'h ''o''''clock'' [yy][X] ''''年')
FROM samples;
