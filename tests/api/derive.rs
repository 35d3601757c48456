//! `#[derive(Table)]`, and how a query finds a struct's schema.

use chrono::{DateTime, NaiveDateTime, Utc};
use rust_decimal::Decimal;
use typed_table::prelude::*;

use crate::support::{at, printed, rows};

#[derive(Table, Debug, Clone, PartialEq)]
struct Everything {
    flag: bool,
    tiny: i8,
    small: i16,
    int: i32,
    big: i64,
    float: f32,
    double: f64,
    text: String,
    money: Decimal,
    local: NaiveDateTime,
    instant: DateTime<Utc>,
    maybe: Option<String>,
}

#[test]
fn infers_each_type() {
    let types: Vec<String> =
        Everything::schema().columns().iter().map(|c| c.data_type().to_string()).collect();
    let not_null = [
        "BOOLEAN",
        "TINYINT",
        "SMALLINT",
        "INT",
        "BIGINT",
        "FLOAT",
        "DOUBLE",
        "STRING",
        "DECIMAL(38, 18)",
        "TIMESTAMP(9)",
        "TIMESTAMP_LTZ(9)",
    ];
    assert_eq!(types[..11], not_null.map(|kind| format!("{kind} NOT NULL")));
    assert_eq!(types[11], "STRING");
}

#[test]
fn a_struct_comes_out_as_it_went_in() {
    let local = at(-1) + chrono::TimeDelta::nanoseconds(123);
    let row = Everything {
        flag: true,
        tiny: i8::MIN,
        small: i16::MAX,
        int: -1,
        big: i64::MIN,
        float: 0.1,
        double: 1e300,
        text: "żółw".into(),
        money: Decimal::new(-100_123, 3),
        local,
        instant: local.and_utc(),
        maybe: None,
    };
    assert_eq!(rows(sql!("SELECT * FROM t" => Everything, t: Everything = [row.clone()])), [row]);
}

#[test]
fn attributes_rename_skip_and_retype() {
    #[derive(Table, Debug, PartialEq)]
    struct Order {
        #[table(rename = "order id")]
        id: i32,
        #[table(skip)]
        note: std::path::PathBuf,
        #[table(sql_type = "DECIMAL(5, 1)")]
        price: Option<Decimal>,
        #[table(sql_type = "TIMESTAMP(0)")]
        r#type: NaiveDateTime,
    }
    let order =
        Order { id: 7, note: "x".into(), price: Some(Decimal::new(1_25, 2)), r#type: at(1999) };
    assert_eq!(
        rows(sql!("SELECT type, price, `order id` FROM t" => Order, t: Order = [order])),
        [Order { id: 7, note: "".into(), price: Some(Decimal::new(1_3, 1)), r#type: at(1000) }]
    );
}

mod model {
    #[derive(typed_table::Table)]
    pub struct Private {
        secret: i64,
    }

    pub fn secrets() -> Vec<Private> {
        vec![Private { secret: 42 }]
    }
}

#[test]
fn a_table_is_found_by_path_rename_and_glob() {
    use model::Private as Renamed;
    use model::*;
    assert_eq!(printed(sql!("SELECT secret FROM t", t: model::Private = secrets())), ["+I[42]"]);
    assert_eq!(printed(sql!("SELECT secret FROM t", t: Renamed = secrets())), ["+I[42]"]);
    assert_eq!(printed(sql!("SELECT secret FROM t", t: Private = secrets())), ["+I[42]"]);
}

macro_rules! stamp {
    ($module:ident) => {
        mod $module {
            #[derive(typed_table::Table)]
            pub struct Same {
                pub n: i32,
            }
        }
    };
}
stamp!(first);
stamp!(second);

#[test]
fn a_macro_can_stamp_out_one_struct_twice() {
    let query = sql!(
        "SELECT n FROM a UNION ALL SELECT n FROM b",
        a: first::Same = [first::Same { n: 1 }],
        b: second::Same = [second::Same { n: 2 }],
    );
    assert_eq!(printed(query), ["+I[1]", "+I[2]"]);
}

#[test]
fn a_table_can_be_wider_than_a_tuple() {
    #[derive(Table, Debug, Default, PartialEq)]
    struct Wide(i8, i8, i8, i8, i8, i8, i8, i8, i8, i8, i8, i8, String, i64);
    let wide = || Wide { 12: "m".into(), 13: 9, ..Wide::default() };
    assert_eq!(rows(sql!("SELECT * FROM t" => Wide, t: Wide = [wide()])), [wide()]);
    assert_eq!(
        printed(sql!("SELECT * FROM t", t: Wide = [wide()])),
        ["+I[0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, m, 9]"]
    );
}
