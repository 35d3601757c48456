-- The days around New Year can belong to a week of the other year.
-- compare: unordered
CREATE VIEW samples AS
SELECT CAST(d AS DATE) AS d
FROM (VALUES
  ('2020-12-31'),
  ('2021-01-04'),
  ('2015-12-31'),
  ('2016-01-01'),
  ('2018-12-31'),
  ('2019-12-29'),
  ('2000-01-01'),
  ('2001-01-01'),
  ('1900-03-01'),
  ('1969-12-31'),
  ('1965-01-03'),
  ('0001-01-01'),
  ('9999-12-31')
) AS written (d);

CREATE TABLE result_sink WITH ('connector' = 'print') AS
SELECT
  d,
  EXTRACT(WEEK FROM d),
  EXTRACT(ISOYEAR FROM d),
  EXTRACT(ISODOW FROM d),
  EXTRACT(DOW FROM d),
  EXTRACT(DOY FROM d),
  EXTRACT(DECADE FROM d),
  EXTRACT(CENTURY FROM d),
  EXTRACT(MILLENNIUM FROM d),
  EXTRACT(EPOCH FROM d),
  EXTRACT(HOUR FROM d)
FROM samples;
