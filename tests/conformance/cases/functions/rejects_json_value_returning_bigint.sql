-- JSON_VALUE does not return BIGINT.
CREATE TABLE documents (
  doc STRING
) WITH (
  'connector' = 'filesystem',
  'path' = 'data/f_documents.jsonl',
  'format' = 'json'
);

CREATE TABLE result_sink WITH ('connector' = 'print') AS
SELECT
  JSON_VALUE(doc, '$.id' RETURNING BIGINT)
FROM documents;
