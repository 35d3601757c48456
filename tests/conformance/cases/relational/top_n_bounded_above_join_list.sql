-- The bound of a rank may stand in the WHERE of a list of tables.
-- compare: final

CREATE TABLE accounts (
  id INT, holder STRING, branch STRING, balance INT, PRIMARY KEY (id) NOT ENFORCED
) WITH (
  'connector' = 'filesystem',
  'path' = 'data/r_accounts_changes.jsonl',
  'format' = 'debezium-json'
);

CREATE TABLE branches (
  code STRING, town STRING, PRIMARY KEY (code) NOT ENFORCED
) WITH (
  'connector' = 'filesystem',
  'path' = 'data/r_branches_changes.jsonl',
  'format' = 'debezium-json'
);

CREATE TABLE result_sink WITH ('connector' = 'print') AS
SELECT b.town, t.holder, t.r
FROM branches b, (SELECT *, ROW_NUMBER() OVER (PARTITION BY branch ORDER BY balance DESC, id) AS
  r FROM accounts) t
WHERE t.branch = b.code AND t.r <= 2;
