-- INET_ATON reads short forms too, and both directions give NULL for what is no IPv4 address.

CREATE TABLE addresses (
  s STRING,
  n BIGINT
) WITH (
  'connector' = 'filesystem',
  'path' = 'data/f_addresses.jsonl',
  'format' = 'json'
);

CREATE TABLE result_sink WITH ('connector' = 'print') AS
SELECT
  s,
  INET_ATON(s),
  INET_NTOA(n),
  HASH_CODE(n),
  HEX(n),
  CHAR_LENGTH(CHR(n))
FROM addresses;
