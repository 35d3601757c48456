-- A retraction takes the oldest equal value out of a list.
CREATE TABLE accounts (
  id INT,
  holder STRING,
  branch STRING,
  balance INT
) WITH (
  'connector' = 'filesystem',
  'path' = 'data/r_accounts_changes.jsonl',
  'format' = 'debezium-json'
);

CREATE TABLE result_sink WITH ('connector' = 'print') AS
SELECT LISTAGG(CAST(balance AS STRING), '|') AS joined, ARRAY_AGG(balance) AS listed,
  FIRST_VALUE(balance) AS earliest, LAST_VALUE(holder) AS latest
FROM accounts GROUP BY branch;
