-- A retraction takes back each element.

CREATE TABLE accounts (
  id INT, holder STRING, branch STRING, balance INT
) WITH (
  'connector' = 'filesystem',
  'path' = 'data/r_accounts_changes.jsonl',
  'format' = 'debezium-json'
);

CREATE TABLE result_sink WITH ('connector' = 'print') AS
SELECT id, part FROM accounts LEFT JOIN UNNEST(ARRAY[balance, id]) AS t (part) ON TRUE;
