-- With a key and this setting, a changelog is read as upserts.
SET 'table.exec.source.cdc-events-duplicate' = 'true';
CREATE TABLE accounts (id INT, holder STRING, branch STRING, balance INT, PRIMARY KEY (id) NOT ENFORCED) WITH (
  'connector' = 'filesystem', 'path' = 'data/r_accounts_changes.jsonl', 'format' = 'debezium-json'
);
CREATE TABLE result_sink WITH ('connector' = 'print') AS SELECT * FROM accounts;
