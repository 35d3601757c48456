//! What is particular to PostgreSQL's log.

use std::time::Duration;

use typed_table::Checkpoints;
use typed_table::connector::PostgresCdc;
use typed_table::prelude::*;

use crate::capture::{FIRST_ITEMS, ITEMS, Item, follow_items};
use crate::job::{Job, assert_says};
use crate::on;
use crate::server::{Database, Kind};

on!([on_postgres = Postgres]:
    a_large_value_that_is_unchanged_stays,
    a_large_value_survives_new_keys_during_the_snapshot,
    partitions_can_be_truncated_attached_and_dropped,
    a_partition_can_be_dropped_during_the_snapshot,
    a_rewrite_of_a_column_is_noticed,
    changes_that_the_log_has_left_out_are_found,
    a_table_that_leaves_its_publication_is_an_error,
    the_log_is_confirmed_as_far_as_a_checkpoint_and_while_the_table_is_quiet,
    a_job_without_checkpoints_leaves_no_slot,
    a_lost_slot_is_an_error,
    so_is_one_that_moves_on_during_the_snapshot,
    the_example_keeps_its_table_and_its_view,
);

const LARGE: &str = "CREATE TABLE items (id INT PRIMARY KEY, name TEXT, stock INT); ALTER TABLE items ALTER name SET STORAGE EXTERNAL";

fn lengths(db: &Database) -> Query<impl PlanOf<(i32, Option<i32>, Option<i32>)> + Send + use<>> {
    sql!(
        "SELECT id, CHAR_LENGTH(name), stock FROM items" => (i32, Option<i32>, Option<i32>),
        items: Change<Item> = PostgresCdc::new(db.url(), "items", &db.name),
    )
}

fn a_large_value_that_is_unchanged_stays(kind: Kind) {
    let (db, _server) = kind.database(LARGE);
    db.run("INSERT INTO items VALUES (1, repeat('x', 100000), 0)");
    let query = lengths(&db);
    let handle = query.handle();
    let (view, job) = query.materialize();
    let mut job = Job::spawn(handle, job);
    job.await_equal(|| view.rows(), [(1, Some(100_000), Some(0))]);
    db.run("UPDATE items SET stock = 1; UPDATE items SET id = 2");
    job.await_equal(|| view.rows(), [(2, Some(100_000), Some(1))]);
}

fn a_large_value_survives_new_keys_during_the_snapshot(kind: Kind) {
    let (db, _server) = kind.database(LARGE);
    db.fill("items", "n, repeat('x', 3000 + n), 0", 3000);
    let query = lengths(&db);
    let handle = query.handle();
    let (view, job) = query.materialize();
    let (mut job, mut client, mut step) = (Job::spawn(handle, job), db.connect().unwrap(), 0);
    while view.is_empty() && step < 100_000 {
        step += 1;
        client
            .rows(&format!(
                "UPDATE items SET id = -id - 1, stock = {step} WHERE id IN ({0}, -{0} - 1)",
                step % 7 * 400
            ))
            .unwrap();
    }
    let shown = || {
        view.rows()
            .iter()
            .map(|row| format!("{}, {}, {}", row.0, row.1.unwrap(), row.2.unwrap()))
            .collect()
    };
    job.await_equal(
        || crate::job::sorted(shown()),
        db.rows("SELECT id, length(name), stock FROM items"),
    );
}

fn partitions_can_be_truncated_attached_and_dropped(kind: Kind) {
    let (db, _server) = kind.database(
        "CREATE TABLE items (id INT PRIMARY KEY, name TEXT, stock INT) PARTITION BY RANGE (id);
         CREATE TABLE low PARTITION OF items FOR VALUES FROM (0) TO (2); CREATE TABLE mid PARTITION OF items FOR VALUES FROM (2) TO (9);
         INSERT INTO items VALUES (1, 'nut', 5), (2, 'bolt', NULL)",
    );
    let mut job = follow_items(&db, None);
    job.expect(FIRST_ITEMS);
    db.run("UPDATE items SET id = 3 WHERE id = 1; INSERT INTO items VALUES (0, 'pin', 1)");
    job.expect(&["-D[1, nut, 5]", "+I[3, nut, 5]", "+I[0, pin, 1]"]);
    db.run("TRUNCATE low");
    job.expect(&["-D[0, pin, 1]"]);
    db.run("CREATE TABLE high PARTITION OF items FOR VALUES FROM (9) TO (20); INSERT INTO items VALUES (9, 'nail', 2)");
    job.expect(&["+I[9, nail, 2]"]);
    db.run(
        "CREATE TABLE top (stock INT, name TEXT, id INT PRIMARY KEY); INSERT INTO top VALUES (4, 'hook', 20);
         ALTER TABLE items ATTACH PARTITION top FOR VALUES FROM (20) TO (30); DROP TABLE mid",
    );
    job.expect(&["+I[20, hook, 4]", "-D[2, bolt, null]", "-D[3, nut, 5]"]);
    db.run("UPDATE items SET stock = 0 WHERE id = 20");
    job.expect(&["-U[20, hook, 4]", "+U[20, hook, 0]"]);
    job.stop();
}

fn a_partition_can_be_dropped_during_the_snapshot(kind: Kind) {
    let (db, _server) = kind.database(
        "CREATE TABLE items (id INT PRIMARY KEY, name TEXT, stock INT) PARTITION BY RANGE (id);
         CREATE TABLE low PARTITION OF items FOR VALUES FROM (0) TO (20000);
         CREATE TABLE high PARTITION OF items FOR VALUES FROM (20000) TO (20001)",
    );
    db.fill("items", "n, 'nut', 0", 20_001);
    let mut changes = futures::executor::block_on_stream(lengths(&db).changelog());
    changes.next().unwrap().unwrap();
    std::thread::scope(|scope| {
        // It waits if the server is still sending the first partition.
        scope.spawn(|| db.run("DROP TABLE high; INSERT INTO items VALUES (1, '', 7) ON CONFLICT (id) DO UPDATE SET stock = 7"));
        std::thread::sleep(Duration::from_millis(300));
        assert!(changes.any(|change| change.unwrap().row.2 == Some(7)));
    });
}

fn changes_that_the_log_has_left_out_are_found(kind: Kind) {
    let (db, _server) = kind.database(
        "CREATE TYPE part AS ENUM ('nut', 'bolt');
         CREATE TABLE items (id INT PRIMARY KEY, name part, stock INT) PARTITION BY RANGE (id);
         CREATE TABLE low PARTITION OF items DEFAULT; INSERT INTO items VALUES (1, 'nut', 5), (2, 'bolt', NULL)",
    );
    let (directory, name) = (tempfile::tempdir().unwrap(), &db.name);
    let start = || follow_items(&db, Some(Checkpoints::new(directory.path())));
    let mut job = start();
    job.expect(FIRST_ITEMS);
    let gaps = [
        [
            "ALTER TABLE items DETACH PARTITION low",
            "ALTER TABLE items ATTACH PARTITION low DEFAULT",
        ],
        ["ALTER TABLE low SET UNLOGGED", "ALTER TABLE low SET LOGGED"],
        [
            &format!("ALTER PUBLICATION {name} DROP TABLE items"),
            &format!("ALTER PUBLICATION {name} ADD TABLE items"),
        ],
    ];
    for (stock, [before, after]) in (5..).zip(gaps) {
        job.stop();
        [before, "UPDATE low SET stock = stock + 1 WHERE id = 1", after]
            .into_iter()
            .for_each(|sql| db.run(sql));
        job = start();
        job.expect(&[&format!("-U[1, nut, {stock}]"), &format!("+U[1, nut, {}]", stock + 1)]);
    }
    db.run("ALTER TYPE part RENAME VALUE 'bolt' TO 'screw'");
    job.expect(&["-U[2, bolt, null]", "+U[2, screw, null]"]);
    job.stop();
}

fn a_table_that_leaves_its_publication_is_an_error(kind: Kind) {
    let (db, _server) = kind.database(ITEMS);
    let mut job = follow_items(&db, None);
    job.expect(FIRST_ITEMS);
    db.run(&format!("ALTER PUBLICATION {} DROP TABLE items", db.name));
    assert_says(&job.failure(), &["has been taken out of the publication"]);
}

fn a_rewrite_of_a_column_is_noticed(kind: Kind) {
    let (db, _server) = kind.database(ITEMS);
    let directory = tempfile::tempdir().unwrap();
    let start = || follow_items(&db, Some(Checkpoints::new(directory.path())));
    let mut job = start();
    job.expect(FIRST_ITEMS);
    job.stop();
    db.run("UPDATE items SET stock = 6 WHERE id = 1");
    db.run("ALTER TABLE items ALTER stock TYPE INT USING stock * 100");
    let mut job = start();
    job.expect(&["-U[1, nut, 5]", "+U[1, nut, 600]"]);
    job.stop();
}

fn is_confirmed(db: &Database, position: &str) -> bool {
    db.rows(&format!("SELECT confirmed_flush_lsn >= '{position}' FROM pg_replication_slots WHERE slot_name = '{}'", db.name)) == ["t"]
}

fn the_log_is_confirmed_as_far_as_a_checkpoint_and_while_the_table_is_quiet(kind: Kind) {
    let (db, _server) = kind.database(ITEMS);
    let directory = tempfile::tempdir().unwrap();
    let start =
        |interval| follow_items(&db, Some(Checkpoints::new(directory.path()).interval(interval)));
    let position = || db.rows("SELECT pg_current_wal_lsn()").remove(0);

    let mut job = start(Duration::from_secs(3600));
    job.expect(FIRST_ITEMS);
    db.run("INSERT INTO items VALUES (3, 'pin', 1)");
    let before_last = position();
    db.run("DELETE FROM items WHERE id = 3");
    job.expect(&["+I[3, pin, 1]", "-D[3, pin, 1]"]);
    std::thread::sleep(Duration::from_millis(500));
    assert!(!is_confirmed(&db, &before_last));
    job.stop();

    let mut job = start(Duration::from_millis(50));
    db.run("CREATE TABLE other AS SELECT generate_series(1, 10000)");
    let after_other = position();
    job.await_equal(|| is_confirmed(&db, &after_other), true);
    job.stop();
}

fn a_job_without_checkpoints_leaves_no_slot(kind: Kind) {
    let (db, _server) = kind.database(ITEMS);
    let slots = || {
        db.rows("SELECT slot_name FROM pg_replication_slots WHERE database = current_database()")
    };
    let table = |slot: &str| PostgresCdc::new(db.url(), "items", format!("{}_{slot}", db.name));
    let mut job = Job::of_changes(sql!(
        "SELECT id FROM a UNION ALL SELECT id FROM b",
        a: Change<Item> = table("a"),
        b: Change<Item> = table("b"),
    ));
    job.expect(&["+I[1]", "+I[1]", "+I[2]", "+I[2]"]);
    assert_eq!(slots(), [format!("{}_a", db.name)]);
    job.stop();
    assert_eq!(slots(), [""; 0]);
}

fn a_lost_slot_is_an_error(kind: Kind) {
    let (db, _server) = kind.database(ITEMS);
    let (directory, name) = (tempfile::tempdir().unwrap(), &db.name);
    let start = || follow_items(&db, Some(Checkpoints::new(directory.path())));
    let mut job = start();
    job.expect(FIRST_ITEMS);
    job.stop();
    db.run(&format!("ALTER PUBLICATION {name} DROP TABLE items"));
    assert_says(
        &start().failure(),
        &["has been taken out of the publication", "remove the job's checkpoints"],
    );
    db.run(&format!("SELECT pg_replication_slot_advance('{name}', pg_current_wal_lsn())"));
    assert_says(
        &start().failure(),
        &["has gone on past this job's position", "remove the job's checkpoints"],
    );
    db.run(&format!("SELECT pg_drop_replication_slot('{name}')"));
    assert_says(
        &start().failure(),
        &[&format!("the slot `{name}` is gone"), "remove the job's checkpoints"],
    );
}

fn so_is_one_that_moves_on_during_the_snapshot(kind: Kind) {
    let (db, _server) = kind.database(LARGE);
    db.fill("items", "n, 'nut', 0", 50_000);
    let mut changes = futures::executor::block_on_stream(lengths(&db).changelog());
    changes.next().unwrap().unwrap();
    db.run("DELETE FROM items WHERE id = 0");
    db.run(&format!("SELECT pg_replication_slot_advance('{}', pg_current_wal_lsn())", db.name));
    let error = changes.find_map(Result::err).unwrap();
    assert_says(&error.to_string(), &["has gone on past this job's position"]);
}

fn the_example_keeps_its_table_and_its_view(kind: Kind) {
    let (db, _server) =
        kind.database(include_str!("../../../examples/revenue_by_region/tables.sql"));
    let directory = tempfile::tempdir().unwrap();
    for (change, expected) in [
        ("SELECT 1", &["north, 1500", "south, 950"][..]),
        (
            "UPDATE customers SET region = 'north'; DELETE FROM orders WHERE id = 2",
            &["north, 2150"],
        ),
    ] {
        db.run(change);
        let (view, program) = crate::revenue::keep(&db.url(), &db.name);
        let checkpoints = Checkpoints::new(directory.path()).interval(Duration::from_millis(50));
        let mut job = Job::of_program(program.with_checkpoints(checkpoints));
        job.await_equal(|| db.rows("SELECT * FROM revenue"), expected);
        assert_eq!(
            Vec::from_iter(
                view.rows().iter().map(|row| format!("{}, {}", row.region, row.revenue))
            ),
            expected
        );
        job.stop();
    }
}
