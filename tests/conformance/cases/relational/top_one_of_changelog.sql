-- Over a changelog the best row is deleted and inserted, even if its rank is selected.
CREATE TABLE accounts (
  id INT, holder STRING, branch STRING, balance INT
) WITH (
  'connector' = 'filesystem', 'path' = 'data/r_accounts_changes.jsonl',
  'format' = 'debezium-json'
);
CREATE TABLE result_sink WITH ('connector' = 'print') AS
SELECT branch, holder, balance, place FROM (
  SELECT *, ROW_NUMBER() OVER (PARTITION BY branch ORDER BY balance DESC) AS place FROM accounts
) WHERE 1 = place;
