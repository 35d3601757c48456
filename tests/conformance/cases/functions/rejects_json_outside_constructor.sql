-- JSON is only a value of JSON_OBJECT or JSON_ARRAY.
CREATE TABLE documents (
  doc STRING
) WITH (
  'connector' = 'filesystem',
  'path' = 'data/f_documents.jsonl',
  'format' = 'json'
);

CREATE TABLE result_sink WITH ('connector' = 'print') AS
SELECT
  JSON(doc)
FROM documents;
