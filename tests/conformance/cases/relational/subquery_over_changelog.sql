-- A scalar subquery follows the updates of its only row.
-- compare: final

CREATE TABLE accounts (
  id INT, holder STRING, branch STRING, balance INT
) WITH (
  'connector' = 'filesystem',
  'path' = 'data/r_accounts_changes.jsonl',
  'format' = 'debezium-json'
);

CREATE TABLE branches (
  code STRING, town STRING
) WITH (
  'connector' = 'filesystem',
  'path' = 'data/r_branches_changes.jsonl',
  'format' = 'debezium-json'
);

CREATE TABLE result_sink WITH ('connector' = 'print') AS
SELECT holder, (SELECT town FROM branches AS b WHERE b.code = a.branch) AS town FROM accounts AS a;
