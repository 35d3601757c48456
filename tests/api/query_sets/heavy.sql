SELECT customer, SUM(units) AS units FROM usage GROUP BY customer HAVING SUM(units) >= :floor;
