-- JSON_VALUE fails the job on a scalar of another type than it returns, whatever ON ERROR says.
CREATE TABLE documents (
  doc STRING
) WITH (
  'connector' = 'filesystem',
  'path' = 'data/f_documents.jsonl',
  'format' = 'json'
);

CREATE TABLE result_sink WITH ('connector' = 'print') AS
SELECT
  JSON_VALUE(doc, '$.name' RETURNING INT NULL ON ERROR)
FROM documents;
