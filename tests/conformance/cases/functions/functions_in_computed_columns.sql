-- Calls make the event time and the keys of a window.

CREATE TABLE payments (
  paid TIMESTAMP(3) NOT NULL,
  shop STRING,
  tip INT,
  seen AS TO_TIMESTAMP_LTZ(UNIX_TIMESTAMP(CAST(paid AS STRING)), 0),
  code AS LEFT(MD5(shop), 1) < 'z',
  fee AS ROUND(tip * 0.175, 2),
  tags AS SPLIT(REGEXP_REPLACE(shop, '[ae]', '-'), '-'),
  due AS TIMESTAMPADD(MONTH, tip, CAST(paid AS DATE)),
  WATERMARK FOR seen AS seen - INTERVAL '1' HOUR
) WITH (
  'connector' = 'filesystem',
  'path' = 'data/b_payments.csv',
  'format' = 'csv',
  'csv.null-literal' = 'NULL'
);

CREATE TABLE result_sink WITH ('connector' = 'print') AS
SELECT
  window_start,
  code,
  COUNT(*),
  SUM(fee),
  MAX(tags[2]),
  MIN(due),
  TYPEOF(SUM(fee))
FROM TUMBLE(TABLE payments, DESCRIPTOR(seen), INTERVAL '10' SECOND)
WHERE shop SIMILAR TO '[a-d]%'
GROUP BY window_start, window_end, code;
