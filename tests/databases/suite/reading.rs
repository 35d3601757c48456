//! The `jdbc` source, its lookups, and the ways to a server.

use std::time::Duration;

use futures::channel::mpsc::unbounded;
use typed_table::connector::Jdbc;
use typed_table::prelude::*;
use typed_table::{Checkpoints, Handle};

use crate::capture::{ITEMS, Item};
use crate::job::{Job, assert_says, printed};
use crate::on_each_server;
use crate::server::{Kind, PASSWORD, directory};

on_each_server! {
    a_scan_reads_only_the_columns_that_it_needs,
    a_scan_goes_on_after_its_last_key,
    a_lookup_join_asks_for_many_keys_at_once,
    a_lookup_is_fresh_unless_it_has_a_cache,
    a_server_is_verified_if_the_url_says_so,
}

fn a_scan_reads_only_the_columns_that_it_needs(kind: Kind) {
    let (db, _server) = kind.database(ITEMS);
    let name = &db.name;
    let user = db.either(
        format!("ROLE {name} LOGIN PASSWORD 'x'"),
        format!("USER {name} IDENTIFIED BY 'x'"),
    );
    db.run(&format!("CREATE {user}; GRANT SELECT (id, stock) ON items TO {name}; CREATE VIEW names AS SELECT name FROM items"));
    let query = sql!("SELECT stock FROM items", items: Item = Jdbc::new(db.url_as(name, "x"), "items"), batch);
    assert_eq!(printed(query).unwrap(), ["+I[5]", "+I[null]"]);
    let query = sql!(
        "CREATE TABLE names (name STRING) WITH ('connector' = 'jdbc', 'url' = :url, 'table-name' = 'names');
         SELECT COUNT(*), MIN(name) FROM names",
        url: String = db.url(),
        batch,
    );
    assert_eq!(printed(query).unwrap(), ["+I[2, bolt]"]);
}

fn a_scan_goes_on_after_its_last_key(kind: Kind) {
    let (db, _server) =
        kind.database("CREATE TABLE t (a VARCHAR(9), b BIGINT, PRIMARY KEY (a, b))");
    db.fill("t", "CONCAT('k', n % 3), 9007199254740000 + n", 5000);
    let (directory, mut seen, mut runs) = (tempfile::tempdir().unwrap(), Vec::new(), 0);
    while seen.len() < 5000 {
        let query = sql!("SELECT b FROM t", t(a, b): (String, i64) = db.jdbc("t"));
        let handle: Handle = query.handle();
        let job = query.with_checkpoints(Checkpoints::new(directory.path())).for_each(|change| {
            seen.push(change.row.b);
            handle.stop();
        });
        job.run_blocking().unwrap();
        runs += 1;
    }
    assert!(runs > 2);
    assert!(crate::job::sorted(seen).into_iter().eq((0..5000).map(|n| 9007199254740000 + n)));
}

#[derive(Table)]
#[table(proctime = pt)]
struct Order {
    item: i64,
    name: String,
}

fn a_lookup_join_asks_for_many_keys_at_once(kind: Kind) {
    let (db, _server) = kind.database(ITEMS);
    db.run("INSERT INTO items VALUES (3, 'nut', 7)");
    let orders = || {
        let keys =
            [(1, "nut"), (1, "NUT"), (1 << 40, "none"), (2, "bolt")].into_iter().cycle().take(4000);
        keys.map(|(item, name)| Order { item, name: name.to_owned() })
    };
    let by_two = sql!(
        "CREATE TABLE items (id BIGINT, name STRING, stock INT) WITH ('connector' = 'jdbc', 'url' = :url, 'table-name' = 'items');
         SELECT o.name, i.id, i.stock FROM orders AS o
         LEFT JOIN items FOR SYSTEM_TIME AS OF o.pt AS i ON i.id = o.item AND i.name = o.name",
        url: String = db.url(),
        orders: Order = orders(),
    );
    let once =
        ["+I[nut, 1, 5]", "+I[NUT, null, null]", "+I[none, null, null]", "+I[bolt, 2, null]"];
    assert_eq!(printed(by_two).unwrap(), once.repeat(1000));

    let by_name = sql!(
        "SELECT i.id FROM orders AS o JOIN items FOR SYSTEM_TIME AS OF o.pt AS i ON i.name = o.name",
        orders: Order = orders().take(4),
        items(id, name): (i32, Option<String>) = db.jdbc("items"),
    );
    assert_eq!(printed(by_name).unwrap(), ["+I[1]", "+I[3]", "+I[2]"]);
}

fn a_lookup_is_fresh_unless_it_has_a_cache(kind: Kind) {
    let (db, _server) = kind.database(ITEMS);
    for (items, second) in [
        (db.jdbc("items"), "+I[6]"),
        (db.jdbc("items").cache(10, Duration::from_secs(600)), "+I[5]"),
    ] {
        db.run("UPDATE items SET stock = 5");
        let (sender, orders) = unbounded();
        let mut job = Job::of_changes(sql!(
            "SELECT i.stock FROM orders AS o JOIN items FOR SYSTEM_TIME AS OF o.pt AS i ON i.id = o.item",
            orders: Order = orders,
            items: Item = items,
        ));
        for expected in ["+I[5]", second] {
            sender.unbounded_send(Order { item: 1, name: String::new() }).unwrap();
            job.expect(&[expected]);
            db.run("UPDATE items SET stock = 6");
            crate::writing::end_connections(&db);
        }
        job.stop();
    }
}

fn a_server_is_verified_if_the_url_says_so(kind: Kind) {
    let (db, _server) = kind.database(ITEMS);
    let count = |url: String| {
        printed(sql!("SELECT COUNT(*) FROM items", items: Item = Jdbc::new(url, "items"), batch))
    };
    let (by_address, by_name) = (db.url(), db.url().replace("127.0.0.1", "localhost"));
    let issuer = format!("sslrootcert={}", directory().join("issuer.crt").display());
    let socket = directory().join(kind.name()).join(db.either("", "socket"));
    let scheme = db.either("postgresql", "mysql");
    for url in [
        format!("{by_name}?sslmode=verify-full&{issuer}"),
        format!("{by_address}?sslmode=verify-ca&{issuer}"),
        format!("{by_address}?sslmode=require"),
        format!(
            "jdbc:{scheme}://localhost:{}/{}?user=admin&password={PASSWORD}&socket={}",
            kind.port(),
            db.name,
            socket.display()
        ),
    ] {
        assert_eq!(count(url.clone()).unwrap(), ["+I[2]"], "{url}");
    }
    for url in [
        format!("{by_name}?sslmode=verify-full"),
        format!("{by_address}?sslmode=verify-full&{issuer}"),
    ] {
        assert_says(&count(url).unwrap_err(), &["certificate", "sslrootcert"]);
    }
}
