-- FROM_UNIXTIME and DATE_FORMAT of a string know the letters of SimpleDateFormat.
-- compare: unordered
SET 'table.local-time-zone' = 'Asia/Kolkata';
CREATE VIEW samples AS
SELECT CAST(secs AS BIGINT) AS secs
FROM (VALUES
  ('1735430400'),
  ('1609545600'),
  ('-86401'),
  ('1700000000000')
) AS written (secs);

CREATE TABLE result_sink WITH ('connector' = 'print') AS
SELECT
  FROM_UNIXTIME(secs),
  FROM_UNIXTIME(secs, 'G y yy YYYY-ww W F u D'),
  FROM_UNIXTIME(secs, 'k K hh a S SSSS MMMMM EEEEE [#]'),
  FROM_UNIXTIME(secs, 'z Z X XX XXX'),
  DATE_FORMAT(FROM_UNIXTIME(secs), 'u HH:mm Z')
FROM samples;
