-- Calls of constants only, which Flink folds before it runs.

CREATE TABLE result_sink WITH ('connector' = 'print') AS
SELECT
  UPPER('street') || LOWER('É'),
  CHAR_LENGTH(CASE WHEN 1 < 2 THEN 'a' ELSE 'abc' END),
  '[' || COALESCE(CAST(NULL AS STRING), 'a', 'abc') || ']',
  '[' || IF(TRUE, 'a', 'abc') || ']',
  '[' || GREATEST('b', 'abc') || ']',
  ROUND(2.5) + ROUND(1.25e0, 1),
  POWER(2, 10) / 3,
  MOD(-7, 2.5),
  CAST(SQRT(2) AS DECIMAL(5, 3)) * 2,
  DATE_FORMAT(TIMESTAMPADD(MONTH, 1, TIMESTAMP '2024-01-31 10:00:00'), 'dd MMM'),
  TIMESTAMPDIFF(DAY, DATE '2024-01-01', TO_DATE('2024-03-01')),
  ARRAY_JOIN(ARRAY_SORT(SPLIT('b,a,c', ',')), '-'),
  JSON_VALUE(JSON_OBJECT('a' VALUE 1 + 2), '$.a'),
  STR_TO_MAP('a=1,b=2')['b'],
  NULLIF(TRIM('  '), ''),
  EXP(1) - E(),
  CAST(TO_TIMESTAMP_LTZ(1700000000123, 3) AS STRING),
  SUBSTRING('héllo' FROM -3 FOR 2),
  DECODE(UNHEX(HEX('é')), 'UTF-8'),
  LN(0),
  CAST('2024-02-29' AS DATE) + INTERVAL '1' YEAR,
  CAST(1.005 AS DECIMAL(3, 2)),
  CAST(123456 AS VARCHAR(3)),
  CAST('ab' AS CHAR(4)) || '|';
