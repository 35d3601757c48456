//! Advice on what comes after a query, and on its inputs.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::time::Duration;

use futures::stream;
use typed_table::connector::{Datagen, DebeziumJson, FileSystem};
use typed_table::prelude::*;
use typed_table::{Event, Lookup, Resumable};

use crate::checkpoints::Scratch;
use crate::support::{Sale, printed, rows, sales};

fn ann() -> Vec<Sale> {
    sales(&[("Ann", 12)])
}

// "write a named query like `struct Small(table: MyStruct, parameter: i64) = …;`"
sql! {
    struct Totals(sales: Sale, floor: i64) =
        "SELECT name, SUM(amount) AS total FROM sales WHERE amount > :floor GROUP BY name";
}

#[test]
fn tables_and_parameters() {
    // "write `sales: MyStruct = rows` for a table, or `sales: i64 = 10` for a parameter", "write `sales: Sale = …`",
    // "write `:name` in the SQL, and bind it after that", "write `:floor` where the value belongs"
    let query =
        sql!("SELECT name FROM sales WHERE amount > :floor", sales: Sale = ann(), floor: i64 = 10);
    assert_eq!(printed(query), ["+I[Ann]"]);

    // "for a chain of operations, write `table!`", "take the result after the macro"
    assert_eq!(printed(table!(sales.select(name), sales: Sale = ann())), ["+I[Ann]"]);

    // "bind it after the query, as in `path: &str = \"…\"`"
    let scratch = Scratch::new();
    let path = scratch.path("t.csv");
    std::fs::write(&path, "1\n").unwrap();
    let query = sql!(
        "CREATE TABLE t (n INT) WITH ('connector' = 'filesystem', 'path' = :path, 'format' = 'csv');
         SELECT * FROM t",
        path: &str = path.to_str().unwrap(),
    );
    assert_eq!(printed(query), ["+I[1]"]);

    // "add `from name` to the bindings"
    let query = sql!("CREATE VIEW big AS SELECT name FROM sales", from big, sales: Sale = ann());
    assert_eq!(printed(query), ["+I[Ann]"]);
}

/// It has the name of a type that a parameter can have.
#[derive(Table)]
struct Uuid {
    id: i32,
}

#[test]
fn a_struct_that_is_mistaken_for_another() {
    // "name it `self::Uuid`", "name the struct that has `#[derive(Table)]` directly"
    assert_eq!(printed(sql!("SELECT * FROM t", t: self::Uuid = [Uuid { id: 1 }])), ["+I[1]"]);
}

#[test]
fn event_time() {
    // "before a binding, write `#[table(rowtime = at, delay = \"5s\")]`", "add `rowtime = column`",
    // "bind it as a `std::time::Duration`, with no `Option`"
    let query = sql!(
        "SELECT COUNT(*) FROM t GROUP BY TUMBLE(`at`, :size)",
        #[table(rowtime = at, delay = "5s")] t(at): (i64,) = [(0,)],
        size: std::time::Duration = Duration::from_secs(1),
    );
    assert_eq!(printed(query), ["+I[1]"]);

    // "give a field `#[table(rowtime)]`", "give the field `#[table(sql_type = \"…\")]`"
    #[derive(Table)]
    struct Tick {
        #[table(rowtime)]
        at: i64,
        #[table(sql_type = "VARCHAR(3)")]
        name: String,
    }

    let events = [Event::Row(Tick { at: 0, name: "a".into() })];
    assert_eq!(printed(sql!("SELECT name FROM t", t: Event<Tick> = events)), ["+I[a]"]);
}

#[test]
fn the_items_of_an_input() {
    // "the items may be `T`, `&T`, `Box<T>`, `Arc<T>` or `Result<T, E>`"
    let held = ann();
    let query = sql!(
        "SELECT COUNT(*) FROM a, b, c, d",
        a: Sale = held.iter(),
        b: Sale = ann().into_iter().map(Box::new),
        c: Sale = ann().into_iter().map(Arc::new),
        d: Sale = ann().into_iter().map(Ok::<_, std::io::Error>),
        batch,
    );
    assert_eq!(printed(query), ["+I[1]"]);

    // "bind the table as `Change<…>`", "another query must name its rows with `=> …`"
    let inner =
        sql!("SELECT name, SUM(amount) AS amount FROM t GROUP BY name" => Sale, t: Sale = ann());
    assert_eq!(printed(sql!("SELECT * FROM t", t: Change<Sale> = inner)), ["+I[Ann, 12]"]);

    let scratch = Scratch::new();
    let line = r#"{"op": "c", "after": {"name": "Bo", "amount": 1}}"#;
    std::fs::write(scratch.path("t.jsonl"), line).unwrap();
    let changes = FileSystem::new(scratch.path("t.jsonl")).format(DebeziumJson::new());
    assert_eq!(printed(sql!("SELECT name FROM t", t: Change<Sale> = changes)), ["+I[Bo]"]);
}

#[test]
fn the_rows_of_a_named_query() {
    // "expected `Totals::query(…)`, with no output taken from it"
    let query = sql!("SELECT total FROM t", t: Totals = Totals::query(ann(), 0));
    assert_eq!(printed(query), ["+I[12]"]);

    // "for changes from elsewhere, bind the table as `Change<Totals>`"
    let changes = Totals::query(ann(), 0).changelog();
    assert_eq!(printed(sql!("SELECT total FROM t", t: Change<Totals> = changes)), ["+I[12]"]);

    // "for plain rows from elsewhere, say how late they can be: `#[table(delay = \"5s\")]`"
    sql! {
        struct Times(#[table(rowtime = at)] t(at): (i64,)) = "SELECT `at` FROM t";
    }
    let query = sql!(
        "SELECT COUNT(*) FROM t GROUP BY TUMBLE(`at`, INTERVAL '1' HOUR)",
        #[table(delay = "5s")] t: Times = rows(Times::query([(0,)])),
    );
    assert_eq!(printed(query), ["+I[1]"]);
}

#[test]
fn batch_mode() {
    // "collect a `Stream` into a `Vec` first, give a connector an end"
    let collected: Vec<_> = futures::executor::block_on_stream(stream::iter(ann())).collect();
    let query = sql!(
        "SELECT COUNT(*) FROM a, b",
        a: Sale = collected,
        b: Sale = Datagen::new().number_of_rows(3),
        batch,
    );
    assert_eq!(printed(query), ["+I[3]"]);

    // "for a `&mut Vec`, add `batch` to the bindings"
    let mut held = ann();
    sql!("DELETE FROM t WHERE amount > 0", t: Sale = &mut held, batch).unwrap();
    assert_eq!(held, []);
}

#[test]
fn lookups() {
    #[derive(Table)]
    #[table(proctime = pt)]
    struct Order {
        name: String,
        amount: i32,
    }

    sql! {
        struct Priced(orders: Order, prices: Sale) =
            "SELECT p.amount FROM orders AS o
             JOIN prices FOR SYSTEM_TIME AS OF o.pt AS p ON p.name = o.name";
    }
    let order = || Order { name: "Ann".into(), amount: 12 };
    let (name, sale) = (|| "Ann".to_owned(), || ann().remove(0));

    // "expected a `HashMap`, a `BTreeMap` or a `Lookup`", "for a key, give a `T`, or an `Option` or a `Vec` of
    // them; a `Lookup` may give a `Result` of these"
    let asking = Lookup::new(async |_: String| Ok::<_, std::io::Error>(ann().pop()));
    for printed in [
        printed(Priced::query([order()], HashMap::from([(name(), sale())]))),
        printed(Priced::query([order()], BTreeMap::from([(name(), ann())]))),
        printed(Priced::query([order()], asking)),
    ] {
        assert_eq!(printed, ["+I[12]"]);
    }

    // "give it a map"
    let mut by_hand = Priced::by_hand(HashMap::from([(name(), sale())])).unwrap();
    by_hand.push(Priced::ORDERS, &order()).unwrap();
    assert_eq!(by_hand.changes().unwrap().count(), 1);

    // "or a tuple of several", "bind it a second time, under another name"
    let query = sql!(
        "SELECT p.amount FROM orders AS o
         JOIN prices FOR SYSTEM_TIME AS OF o.pt AS p ON p.name = o.name AND p.amount = o.amount
         UNION ALL SELECT amount FROM all_prices",
        orders: Order = [order()],
        prices: Sale = HashMap::from([((name(), 12), sale())]),
        all_prices: Sale = ann(),
    );
    assert_eq!(printed(query), ["+I[12]"; 2]);
}

#[test]
fn positions() {
    // "use a `u64`, an `i64`, a `String` or a `Vec<u8>`, or a tuple, a `Vec` or a `BTreeMap` of those"
    type Position = (Vec<u64>, BTreeMap<String, (i64, Vec<u8>)>);
    let input = Resumable::new(|_: Option<Position>| stream::iter([(Position::default(), (1,))]));
    assert_eq!(printed(sql!("SELECT * FROM t", t: (i32,) = input)), ["+I[1]"]);
}
