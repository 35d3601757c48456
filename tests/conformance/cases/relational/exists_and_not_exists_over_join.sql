-- EXISTS and NOT EXISTS with inequalities, over a join of changelogs.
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
SELECT b.town, COUNT(*) AS n
FROM accounts a, branches b
WHERE a.branch = b.code AND EXISTS (SELECT * FROM accounts x WHERE x.branch = a.branch AND x.id
  <> a.id) AND NOT EXISTS (SELECT * FROM accounts y WHERE y.branch = a.branch AND y.id <> a.id
  AND y.balance > a.balance)
GROUP BY b.town;
