//! Rows whose columns are found at run time, and rows for serde.

use typed_table::Datum;
use typed_table::prelude::*;

use crate::support::{Sale, printed, rows, sales};

fn everything() -> Query<impl Plan + AppendOnly> {
    sql!("SELECT name, amount * 1.50 AS price, CAST(NULL AS INT) AS nothing FROM t", t: Sale = sales(&[("Ann", 2)]))
}

#[test]
fn a_dynamic_row_has_its_columns_by_name_and_position() {
    let row = rows(everything().dynamic()).remove(0);
    assert_eq!((row["name"].as_str(), row[1].as_f64()), (Some("Ann"), Some(3.0)));
    assert_eq!(row["price"], Datum::Decimal { unscaled: 300, scale: 2 });
    assert!(row["nothing"].is_null() && row.get("Name").is_none());
    assert_eq!(*row.schema(), everything().schema());
    assert_eq!(printed(everything().dynamic()), ["+I[Ann, 3.00, null]"]);
}

#[cfg(feature = "serde")]
#[test]
fn rows_and_changes_serialize() {
    #[derive(Table)]
    struct Visit {
        sale: Sale,
        at: chrono::NaiveDateTime,
    }
    let query = || {
        let visit = Visit { sale: sales(&[("Ann", 2)]).remove(0), at: crate::support::at(0) };
        sql!("SELECT sale, `at` AS `seen at`, 0.10 AS rate FROM t", t: Visit = [visit])
    };
    let row = r#"{"sale":{"name":"Ann","amount":2},"seen at":"1970-01-01T00:00:00","rate":"0.10"}"#;
    assert_eq!(serde_json::to_string(&rows(query())[0]).unwrap(), row);
    assert_eq!(serde_json::to_string(&rows(query().dynamic())[0]).unwrap(), row);
    let mut lent = Vec::new();
    query()
        .for_each(|change| lent.push(serde_json::to_string(&change).unwrap()))
        .run_blocking()
        .unwrap();
    assert_eq!(lent, [format!(r#"{{"kind":"+I","row":{row}}}"#)]);
}
