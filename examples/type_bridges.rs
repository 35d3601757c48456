//! One row, with its SQL types and its Rust types chosen apart.

use chrono::{NaiveDate, NaiveDateTime};
use rust_decimal::Decimal;
use typed_table::prelude::*;

#[derive(Table)]
struct Declared {
    name: String,
    date: NaiveDate,
    length: i32,
    #[table(sql_type = "DECIMAL(10, 3)")]
    money: Decimal,
    #[table(sql_type = "TIMESTAMP(3)")]
    local_time: NaiveDateTime,
}

/// The same fields, with every SQL type left to the derive.
#[derive(Table)]
struct Inferred {
    name: String,
    date: NaiveDate,
    length: i32,
    money: Decimal,
    local_time: NaiveDateTime,
}

/// The same columns, in other Rust types.
#[derive(Table, Debug)]
struct Converted {
    name: Box<str>,
    #[table(sql_type = "DATE")]
    date: i32,
    length: i64,
    money: Decimal,
    local_time: NaiveDateTime,
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let row = Declared {
        name: "Ann".into(),
        date: "2023-08-11".parse()?,
        length: 180,
        money: "100.123".parse()?,
        local_time: "2023-08-11T14:02:46".parse()?,
    };
    println!("The declared schema:\n{}\n", Declared::schema());
    println!("The inferred schema:\n{}\n", Inferred::schema());
    sql!("SELECT * FROM people" => Converted, people: Declared = [row])
        .for_each(|change| println!("The row in other Rust types:\n{:?}", change.row))
        .run_blocking()?;
    Ok(())
}
