CREATE TABLE customers (id BIGINT PRIMARY KEY, region TEXT NOT NULL);
CREATE TABLE orders (id BIGINT PRIMARY KEY, customer_id BIGINT NOT NULL, cents BIGINT NOT NULL);
CREATE TABLE revenue (region TEXT PRIMARY KEY, revenue BIGINT NOT NULL);

INSERT INTO customers VALUES (1, 'north'), (2, 'south');
INSERT INTO orders VALUES (1, 1, 1200), (2, 1, 300), (3, 2, 950);
