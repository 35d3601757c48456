SET 'execution.runtime-mode' = 'batch';
CREATE TABLE accounts (id INT, balance INT) WITH (
  'connector' = 'filesystem', 'path' = 'data/r_accounts_changes.jsonl', 'format' = 'debezium-json'
);
CREATE TABLE result_sink WITH ('connector' = 'print') AS SELECT id FROM accounts;
