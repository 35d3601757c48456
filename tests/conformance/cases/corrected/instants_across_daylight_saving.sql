-- Functions of an instant use the session zone, on the days when its clocks change too.
-- compare: unordered
SET 'table.local-time-zone' = 'America/New_York';
CREATE VIEW samples AS
SELECT CAST(secs AS BIGINT) AS secs
FROM (VALUES
  ('1710053999'),
  ('1710054000'),
  ('1710090000'),
  ('1730611800'),
  ('1730615400'),
  ('1730660000')
) AS written (secs);

CREATE TABLE result_sink WITH ('connector' = 'print') AS
SELECT
  FLOOR(TO_TIMESTAMP_LTZ(secs, 0) TO HOUR),
  FLOOR(TO_TIMESTAMP_LTZ(secs, 0) TO DAY),
  FLOOR(TO_TIMESTAMP_LTZ(secs, 0) TO MONTH),
  CEIL(TO_TIMESTAMP_LTZ(secs, 0) TO DAY),
  HOUR(TO_TIMESTAMP_LTZ(secs, 0)),
  EXTRACT(EPOCH FROM TO_TIMESTAMP_LTZ(secs, 0)),
  TIMESTAMPADD(DAY, -1, TO_TIMESTAMP_LTZ(secs, 0)),
  TIMESTAMPADD(MONTH, 1, TO_TIMESTAMP_LTZ(secs, 0)),
  TIMESTAMPDIFF(HOUR, TO_TIMESTAMP_LTZ(1710000000, 0), TO_TIMESTAMP_LTZ(secs, 0)),
  FROM_UNIXTIME(secs, 'MMM d HH:mm:ss z Z XXX')
FROM samples;
