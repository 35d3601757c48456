//! Changes that come from Rust.

use std::collections::BTreeMap;

use ChangeKind::*;
use typed_table::LossKind;
use typed_table::prelude::*;

use crate::changes::{Folded, maybe};
use crate::support::run;
use crate::trials::{Pushed, for_trials};

type Pair = (i32, Option<i32>);

#[test]
fn an_aggregate_follows_a_retract_stream() {
    for_trials(|random| {
        let query = || {
            sql!(
                "SELECT k, MIN(v) FROM t GROUP BY k" => (i32, Option<i32>),
                t(k, v): Change<(i32, Option<i32>)> = Vec::<Change<Pair>>::new(),
            )
        };
        let (mut graph, mut input, mut output) =
            (Pushed::new(query), Folded::default(), Folded::default());
        for _ in 0..40 {
            for change in input.change(random, |random| (random.i32(0..4), maybe(random, 9))) {
                output.apply(graph.push::<0, _>(&change));
            }
            let group = |key| input.rows().iter().filter(move |row| row.0 == key);
            let keys = (0..4).filter(|&key| group(key).next().is_some());
            output.assert_is(keys.map(|key| (key, group(key).filter_map(|row| row.1).min())));
        }
    });
}

#[test]
fn upserts_replace_the_row_of_their_key() {
    for_trials(|random| {
        let query = || {
            sql!(
                "SELECT * FROM t" => (i32, Option<i32>),
                #[table(primary_key(f0))] t: Change<(i32, Option<i32>)> = Vec::<Change<Pair>>::new(),
            )
        };
        let (mut graph, mut expected, mut output) =
            (Pushed::new(query), BTreeMap::new(), Folded::default());
        for _ in 0..40 {
            let kind = random.choice([Insert, UpdateBefore, UpdateAfter, Delete]).unwrap();
            let (key, value) = (random.i32(0..4), maybe(random, 3));
            if kind.is_retraction() {
                expected.remove(&key)
            } else {
                expected.insert(key, value)
            };
            output.apply(graph.push::<0, _>(&Change::new(kind, (key, value))));
            // A `-U` waits for the change after it.
            if kind != UpdateBefore {
                output.assert_is(expected.clone());
            }
        }
        output.apply(graph.end::<0>());
        output.assert_is(expected);
    });
}

#[test]
fn upserts_become_flinks_changes_and_a_stray_deletion_is_counted() {
    #[derive(Table)]
    struct Stock {
        #[table(primary_key)]
        id: i32,
        units: i32,
    }
    let changes = [
        (UpdateAfter, 1, 5),
        (Insert, 1, 6),
        (UpdateAfter, 1, 6),
        (UpdateBefore, 1, 6),
        (UpdateAfter, 1, 7),
        (UpdateBefore, 1, 6),
        (UpdateAfter, 1, 7),
        (Delete, 2, 0),
        (Delete, 1, 0),
    ];
    let changes = changes.map(|(kind, id, units)| Change::new(kind, Stock { id, units }));
    let (printed, summary) = run(sql!("SELECT * FROM t", t: Change<Stock> = changes));
    assert_eq!(printed, ["+I[1, 5]", "-U[1, 5]", "+U[1, 6]", "-U[1, 6]", "+U[1, 7]", "-D[1, 7]"]);
    let losses: Vec<_> =
        summary.unwrap().losses().iter().map(|loss| (loss.kind(), loss.rows())).collect();
    assert_eq!(losses, [(LossKind::UnmatchedRetraction, 1)]);
}

#[test]
fn debezium_gives_whole_changes_or_says_why_not() {
    let query = sql!(
        "CREATE TABLE t (id INT NOT NULL, units INT) WITH ('connector' = 'filesystem', 'format' = 'debezium-json',
            'path' = 'tests/api/data/damaged_changes.jsonl', 'debezium-json.ignore-parse-errors' = 'true');
         SELECT * FROM t"
    );
    let (printed, summary) = run(query);
    assert_eq!(printed, ["+I[1, 5]", "-U[1, 5]", "+U[1, null]", "-D[1, null]"]);
    assert_eq!(summary.unwrap().losses()[0].rows(), 5);

    let strict = sql!(
        "CREATE TABLE t (id INT NOT NULL) WITH ('connector' = 'filesystem', 'format' = 'debezium-json',
            'path' = 'tests/api/data/damaged_changes.jsonl');
         SELECT * FROM t"
    );
    let error = run(strict).1.unwrap_err();
    assert!(
        error.line() == Some(2) && error.to_string().ends_with("REPLICA IDENTITY FULL"),
        "{error}"
    );
}
