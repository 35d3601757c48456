//! A user's own types in columns, and those of other crates.

use std::net::Ipv4Addr;

use rust_decimal::Decimal;
use typed_table::prelude::*;
use typed_table::{AsText, Bridge, BridgeError};

use crate::support::{printed, rows, run};

#[derive(SqlType, Debug, Clone, Copy, PartialEq)]
enum Status {
    Open,
    #[table(rename = "paid in full")]
    Paid,
}

#[derive(SqlType, Debug, Clone, Copy, PartialEq)]
struct OrderId(u32);

#[derive(SqlType, Debug, Clone, Copy, PartialEq)]
#[table(sql_type = "DECIMAL(10, 2)")]
struct Price(Decimal);

#[derive(Table, Debug, Clone, PartialEq)]
struct Order {
    #[table(primary_key)]
    id: OrderId,
    status: Status,
    items: Vec<Item>,
    gift: Option<Item>,
}

#[derive(Table, Debug, Clone, PartialEq)]
struct Item {
    name: String,
    price: Price,
    weight: u64,
}

fn order(weight: u64) -> Order {
    let item = Item { name: "tea".into(), price: Price(Decimal::new(3_50, 2)), weight };
    Order { id: OrderId(7), status: Status::Paid, items: vec![item.clone()], gift: Some(item) }
}

#[test]
fn newtypes_enums_and_nested_structs_go_in_and_out() {
    let item =
        "ROW<`name` STRING NOT NULL, `price` DECIMAL(10, 2) NOT NULL, `weight` BIGINT NOT NULL>";
    assert_eq!(
        Order::schema().to_string(),
        format!(
            "(\n  `id` BIGINT NOT NULL,\n  `status` STRING NOT NULL,\n  `items` ARRAY<{item} NOT NULL> NOT NULL,\n  \
             `gift` {item},\n  CONSTRAINT `PK_id` PRIMARY KEY (`id`) NOT ENFORCED\n)"
        )
    );
    assert_eq!(rows(sql!("SELECT * FROM t" => Order, t: Order = [order(1)])), [order(1)]);
    let query = sql!(
        "SELECT id + 1, status, gift.price FROM t WHERE status = :wanted",
        t: Order = [order(1)],
        wanted: Status = Status::Paid,
    );
    assert_eq!(printed(query), ["+I[8, paid in full, 3.50]"]);
}

#[test]
fn an_error_inside_a_column_names_the_field() {
    let error = run(sql!("SELECT gift FROM t", t: Order = [order(u64::MAX)])).1.unwrap_err();
    assert_eq!(
        error.to_string(),
        "row 1 of `t`: column `gift`: 18446744073709551615 does not fit in BIGINT, in the field `weight`"
    );
    #[derive(Table, Debug)]
    struct Just {
        status: Status,
    }
    let error =
        run(sql!("SELECT f0 AS status FROM t" => Just, t: (&str,) = [("Paid",)])).1.unwrap_err();
    assert_eq!(
        error.to_string(),
        "row 1 of `t`: column `status`: \"Paid\" is none of `Open` and `paid in full`"
    );
}

#[derive(SqlType)]
struct Packed(u32);

impl Bridge<Ipv4Addr> for Packed {
    fn from_rust(address: &Ipv4Addr) -> Result<Self, BridgeError> {
        Ok(Self(address.to_bits()))
    }

    fn into_rust(self) -> Result<Ipv4Addr, BridgeError> {
        Ok(self.0.into())
    }
}

#[derive(SqlType, Debug, Clone, PartialEq)]
#[table(via = i8)]
enum Level {
    Off,
    On(i8),
}

impl Bridge<Level> for i8 {
    fn from_rust(level: &Level) -> Result<Self, BridgeError> {
        Ok(if let Level::On(level) = level { *level } else { 0 })
    }

    fn into_rust(self) -> Result<Level, BridgeError> {
        Ok(if self == 0 { Level::Off } else { Level::On(self) })
    }
}

#[test]
fn a_stand_in_bridges_any_type() {
    #[derive(Table, Debug, Clone, PartialEq)]
    struct Route {
        #[table(via = Packed)]
        from: Ipv4Addr,
        #[table(via = AsText)]
        to: Option<Ipv4Addr>,
        #[table(via = Vec<AsText>)]
        hops: Vec<Ipv4Addr>,
        level: Level,
    }
    let [from, to] = [1, 2].map(Ipv4Addr::from_bits);
    let given = [Route { from, to: Some(to), hops: vec![from], level: Level::On(3) }];
    assert_eq!(rows(sql!("SELECT * FROM t" => Route, t: Route = &given)), given);
    assert_eq!(
        printed(sql!("SELECT * FROM t" => Route, t: Route = &given)),
        ["+I[1, 0.0.0.2, [0.0.0.1], 3]"]
    );
    let query =
        sql!("SELECT `from`, 'nowhere' AS `to`, hops, level FROM t" => Route, t: Route = &given);
    assert_eq!(run(query).1.unwrap_err().column(), Some("to"));
}

mod foreign {
    #[derive(Debug, Clone, PartialEq)]
    pub struct Point {
        pub x: i32,
        pub label: String,
    }
}

#[derive(Table)]
#[table(remote = foreign::Point)]
struct PointTable {
    x: i32,
    #[table(rename = "name")]
    label: String,
}

#[test]
fn a_struct_of_another_crate_is_a_table_a_result_and_a_row() {
    #[derive(Table, Debug, Clone, PartialEq)]
    struct Pin {
        #[table(via = PointTable)]
        place: foreign::Point,
    }
    let point = |x| foreign::Point { x, label: "here".into() };
    let moved = sql!("SELECT x + 1 AS x, name FROM t" => PointTable, t: PointTable = [point(1)]);
    assert_eq!(rows(moved), [point(2)]);
    let pins = [Pin { place: point(3) }];
    assert_eq!(rows(sql!("SELECT * FROM t WHERE t.place.x = 3" => Pin, t: Pin = &pins)), pins);
}

#[test]
fn a_remote_struct_is_read_through_getters_or_in_part() {
    #[derive(Table)]
    #[table(remote = std::time::Duration)]
    struct Lengths {
        #[table(getter = std::time::Duration::as_secs)]
        seconds: u64,
    }
    #[derive(Table)]
    #[table(remote = foreign::Point, partial)]
    struct OnlyX {
        x: i32,
    }
    let query = sql!(
        "SELECT seconds FROM lengths UNION ALL SELECT x FROM points",
        lengths: Lengths = [std::time::Duration::from_secs(90)],
        points: OnlyX = [foreign::Point { x: 4, label: String::new() }],
    );
    assert_eq!(printed(query), ["+I[90]", "+I[4]"]);
}
