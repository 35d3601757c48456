//! The jobs that the release ran, unchanged, over [`earlier`] rows.

use rust_decimal::Decimal;
use typed_table::prelude::*;

#[derive(Table, Clone)]
pub struct Order {
    #[table(rowtime, delay = "1ms")]
    pub at: i64,
    pub k: String,
    pub qty: i64,
    pub price: Decimal,
}

pub fn order(at: i64, k: &str, qty: i64, price: &str) -> Order {
    Order { at, k: k.into(), qty, price: price.parse().unwrap() }
}

/// The release rounded the third product to 0.
pub fn earlier() -> Vec<Order> {
    vec![
        order(10, "a", 2, "1.5"),
        order(20, "b", 2, "5"),
        order(30, "a", 1, "0.0000004"),
        order(40, "c", 3, "0.25"),
    ]
}

sql! {
    pub struct Totals(orders: Order) =
        "SELECT k, SUM(qty * price) AS revenue, SUM(price) AS prices, AVG(price) AS mean_price,
           AVG(qty * price) AS mean, MAX(qty * price) AS largest, COUNT(DISTINCT qty * price) AS sizes
         FROM orders GROUP BY k";
}

sql! {
    pub struct OfTotals(totals: Totals) =
        "SELECT SUM(revenue) AS revenue, SUM(prices) AS prices, MIN(revenue) AS least FROM totals";
}

sql! {
    pub struct ByPrice(orders: Order) =
        "SELECT price, SUM(qty * price) AS revenue FROM orders GROUP BY price";
}

sql! {
    pub struct Windows(orders: Order) =
        "SELECT k, SUM(qty * price) AS revenue, SUM(price) AS prices
         FROM TUMBLE(TABLE orders, DESCRIPTOR(`at`), INTERVAL '1' SECOND)
         GROUP BY window_start, window_end, k";
}

sql! {
    pub struct Moving(orders: Order) =
        "SELECT k, qty, price, SUM(qty * price) OVER (
           PARTITION BY k ORDER BY `at` ROWS BETWEEN 1 PRECEDING AND CURRENT ROW) AS revenue
         FROM orders";
}

// The rest of a row and the argument of the sum are now both a tuple of one `Decimal<38, 18>`.
sql! {
    pub struct Ambiguous(orders: Order) =
        "SELECT k, price, SUM(qty * price) OVER (
           PARTITION BY k ORDER BY `at` ROWS BETWEEN 1 PRECEDING AND CURRENT ROW) AS revenue
         FROM orders";
}

sql! {
    pub struct Best(orders: Order) =
        "SELECT k, SUM(qty * price) AS revenue, SUM(price) AS prices FROM orders GROUP BY k
         ORDER BY revenue DESC LIMIT 1";
}

// The rows of both sides now have one Rust type, and had different scales.
sql! {
    pub struct Joined(orders: Order) =
        "SELECT l.k, revenue, prices
         FROM (SELECT k, SUM(qty * price) AS revenue FROM orders GROUP BY k) l
         JOIN (SELECT k, SUM(price) AS prices FROM orders GROUP BY k) r ON l.k = r.k";
}

sql! {
    pub struct BestMean(orders: Order) =
        "SELECT k, AVG(qty * price) AS mean FROM orders GROUP BY k ORDER BY mean DESC LIMIT 1";
}

// None of the steps between the sum and the Top-N rounds differently now.
sql! {
    pub struct BestRounded(orders: Order) =
        "SELECT k, ROUND(SUM(qty * price), 1) AS rounded, COALESCE(SUM(NULLIF(qty, 3) * price), 0) AS most,
           CAST(SUM(qty * price) AS DECIMAL(10, 2)) AS cents
         FROM orders GROUP BY k HAVING SUM(qty * price) > 0.5 ORDER BY rounded DESC LIMIT 1";
}

sql! {
    pub struct Taxed(totals: Totals) = "SELECT SUM(revenue * 1.5) AS taxed, SUM(mean) AS means FROM totals";
}

sql! {
    pub struct Pairs(orders: Order) =
        "SELECT amount, price FROM (SELECT k, qty * price AS amount FROM orders WHERE qty <> 2) l
         JOIN (SELECT k, price FROM orders WHERE qty <> 2) r ON l.k = r.k";
}
