-- Digits of other scripts make an integer only, and those of two UTF-16 units are no digits.

CREATE TABLE result_sink WITH ('connector' = 'print') AS
SELECT
  IS_DIGIT(s),
  IS_ALPHA(s),
  IS_DECIMAL(s)
FROM (VALUES ('𝟙'), ('𐐀'), ('-１'), (' １'), ('１.5'), (' 0X.8P-1f '), ('0x1p'), ('１２３４５６７８９０１２３４５６７８９０')) AS t (s);
