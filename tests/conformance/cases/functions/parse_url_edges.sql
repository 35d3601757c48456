-- PARSE_URL normalizes nothing, and knows only the protocols of Java.

CREATE TABLE urls (
  url STRING
) WITH (
  'connector' = 'filesystem',
  'path' = 'data/f_urls.jsonl',
  'format' = 'json'
);

CREATE TABLE result_sink WITH ('connector' = 'print') AS
SELECT
  PARSE_URL(url, 'PROTOCOL'),
  PARSE_URL(url, 'HOST'),
  PARSE_URL(url, 'AUTHORITY'),
  PARSE_URL(url, 'USERINFO'),
  PARSE_URL(url, 'PATH'),
  PARSE_URL(url, 'FILE'),
  PARSE_URL(url, 'QUERY'),
  PARSE_URL(url, 'REF'),
  PARSE_URL(url, 'host'),
  PARSE_URL(url, 'QUERY', 'x'),
  PARSE_URL(url, 'HOST', 'x')
FROM urls;
