-- JSON fails the job on text that is no JSON.
CREATE TABLE documents (
  doc STRING
) WITH (
  'connector' = 'filesystem',
  'path' = 'data/f_documents.jsonl',
  'format' = 'json'
);

CREATE TABLE result_sink WITH ('connector' = 'print') AS
SELECT
  JSON_ARRAY(JSON(doc))
FROM documents;
