//! A `rust_decimal` field without a `sql_type` loses no digit.

use rust_decimal::Decimal;
use typed_table::ErrorKind;
use typed_table::connector::Json;
use typed_table::prelude::*;

use crate::support::{file, run};

#[derive(Table, Clone)]
struct Line {
    qty: Decimal,
    price: Decimal,
    count: i64,
    #[table(sql_type = "DECIMAL(38, 18)")]
    written: Option<Decimal>,
}

fn number(text: &str) -> Decimal {
    text.parse().unwrap()
}

fn line(qty: &str, price: &str) -> Line {
    Line { qty: number(qty), price: number(price), count: 1, written: Some(number(price)) }
}

#[typed_table::function]
fn doubled(value: Decimal) -> Decimal {
    value * Decimal::TWO
}

#[test]
fn what_is_computed_from_one_keeps_its_places() {
    let query = sql!(
        "SELECT ARRAY[qty * price, count * price, price / qty, price * :rate, doubled(price) * qty * 0.5,
                      ROUND(price, 10) * ROUND(qty, 10), ABS(-price) % 1 * count, written * qty,
                      CASE WHEN count > 0 THEN price ELSE CAST(count AS DECIMAL(38, 0)) END,
                      ARRAY[price][1] * qty],
                price + 0.000000000000000001, price / 3 * 1.5, written * written * 1000000
         FROM lines" => (Vec<Option<Decimal>>, Decimal, Decimal, Option<Decimal>),
        lines: Line = [line("1", "0.0000004")],
        rate: Decimal = Decimal::ONE,
        fn doubled,
    );
    let (same, sum, half, by_flinks_rules) = query.collect_blocking().unwrap().remove(0);
    assert_eq!(same, [Some(number("0.0000004")); 10]);
    assert_eq!((sum, half), (number("0.000000400000000001"), number("0.0000002")));
    assert_eq!(by_flinks_rules, Some(Decimal::ZERO));
}

sql! {
    struct Amounts(lines: Line) =
        "SELECT qty * price AS amount FROM lines UNION ALL SELECT CAST(count AS DECIMAL(38, 0)) FROM lines";
}

#[test]
fn so_do_unions_aggregates_and_the_rows_of_a_named_query() {
    let amounts = Amounts::query([line("1", "0.0000004")]).collect_blocking().unwrap();
    let query = sql!(
        "SELECT SUM(amount * amount) * 2, AVG(amount) * 2 FROM amounts" => (Option<Decimal>, Option<Decimal>),
        amounts: Amounts = amounts,
        batch,
    );
    let expected = (Some(number("2.00000000000032")), Some(number("1.0000004")));
    assert_eq!(query.collect_blocking().unwrap(), [expected]);
}

#[test]
fn digits_that_do_not_fit_are_an_error() {
    let product = |line| run(sql!("SELECT qty * price, written FROM lines", lines: Line = [line]));
    let error = product(line("0.0000000001", "0.0000000001")).1.unwrap_err();
    assert!(error.reason().starts_with("the product has more than 18 places"), "{error}");
    let error = product(line("10000000000", "10000000000")).1.unwrap_err();
    assert!(error.reason().contains("overflows DECIMAL(38, 18)"), "{error}");

    let third = Decimal::ONE / Decimal::from(3);
    let error = product(Line { price: third, ..line("1", "1") }).1.unwrap_err();
    assert_eq!((error.kind(), error.column()), (ErrorKind::Bridge, Some("price")));
    assert!(error.reason().contains("sql_type"), "{error}");

    // Zeros are no digits, and a type that is written rounds.
    let (rows, _) = product(Line { written: Some(third), ..line("1.0000000000000000000000", "2") });
    assert_eq!(rows, ["+I[2.000000000000000000, 0.333333333333333333]"]);
}

#[test]
fn a_file_is_rounded_only_to_a_type_that_is_written() {
    let read = |name: &str, content: &str| {
        let lines = file(name, content);
        let source = FileSystem::new(&lines.path);
        match name.ends_with(".csv") {
            true => run(sql!("SELECT price, written FROM lines", lines: Line = source)),
            false => run(
                sql!("SELECT price, written FROM lines", lines: Line = source.format(Json::new())),
            ),
        }
    };
    for (name, template) in [
        ("lines.csv", "qty,price,count,written\n1,@,1,0.0000000000000000015\n"),
        ("lines.jsonl", "{\"qty\":1,\"price\":@,\"count\":1,\"written\":0.0000000000000000015}\n"),
    ] {
        for price in ["0.000000000000000001000", "100e-20"] {
            let (rows, outcome) = read(name, &template.replace('@', price));
            assert_eq!(rows, ["+I[1E-18, 2E-18]"], "{outcome:?}");
        }
        for price in ["0.0000000000000000011", "-10e-20"] {
            let error = read(name, &template.replace('@', price)).1.unwrap_err();
            assert_eq!(error.column(), Some("price"));
            assert!(error.reason().contains("more than the 18 places"), "{error}");
        }
    }
}
