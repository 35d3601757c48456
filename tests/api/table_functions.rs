//! `UNNEST`, and Rust functions that return iterators.

use std::collections::BTreeMap;
use std::error::Error;
use std::num::ParseIntError;

use typed_table::__private::Manual;
use typed_table::function;
use typed_table::prelude::*;

use crate::changes::{Folded, maybe};
use crate::support::{Sale, at, for_seeds, printed, rows, run, sales};

#[test]
fn a_left_join_with_unnest_follows_changes() {
    type Listing = (i32, Option<Vec<Option<i32>>>);
    for_seeds(|random| {
        let query = sql!(
            "SELECT k, item, place FROM t
             LEFT JOIN UNNEST(items) WITH ORDINALITY AS u (item, place) ON item IS DISTINCT FROM k"
                => (i32, Option<i32>, Option<i32>),
            t(k, items): Change<(i32, Option<Vec<Option<i32>>>)> = Vec::<Change<Listing>>::new(),
        );
        let (mut graph, mut input, mut output) =
            (Manual::new(query).unwrap(), Folded::default(), Folded::default());
        let new_row = |random: &mut fastrand::Rng| -> Listing {
            let items =
                maybe(random, 4).map(|count| (0..count).map(|_| maybe(random, 3)).collect());
            (random.i32(0..3), items)
        };
        for _ in 0..20 {
            for change in input.change(random, new_row) {
                output.apply(graph.push::<0, _>(&change));
            }
            output.assert_is(input.rows().iter().flat_map(|(k, items)| {
                let pairs = items.iter().flatten().zip(1..).map(|(item, at)| (*k, *item, Some(at)));
                let pairs: Vec<_> = pairs.filter(|pair| pair.1 != Some(*k)).collect();
                if pairs.is_empty() { vec![(*k, None, None)] } else { pairs }
            }));
        }
    });
}

#[test]
fn unnest_takes_structs_maps_and_parameters() {
    let query = sql!(
        "SELECT s.name, `KEY`, `VALUE` * n FROM t, UNNEST(f0) AS s, UNNEST(f1), UNNEST(:factors) AS n",
        t: (Vec<Sale>, BTreeMap<String, i32>) =
            [(sales(&[("Ann", 1)]), BTreeMap::from([("a".to_owned(), 2)]))],
        factors: Vec<i32> = vec![1, 10],
    );
    assert!(!query.explain().contains("Join"), "{}", query.explain());
    assert_eq!(printed(query), ["+I[Ann, a, 2]", "+I[Ann, a, 20]"]);
}

#[test]
fn a_subquery_unnests_an_outer_column() {
    let query = sql!(
        "SELECT f0, (SELECT SUM(n) FROM UNNEST(f1) AS n) FROM t ",
        t: (i32, Vec<i32>) = [(1, vec![2, 3])],
        batch,
    );
    assert_eq!(printed(query), ["+I[1, 5]"]);
}

#[function]
fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split_whitespace()
}

#[test]
fn items_borrow_and_a_left_join_pads_rows_without_any() {
    let query = sql!(
        "SELECT id, word FROM t LEFT JOIN LATERAL TABLE(words(text)) AS w (word) ON TRUE",
        t(id, text): (i32, Option<&str>) = [(1, Some("to be")), (2, Some(" ")), (3, None)],
        fn words,
    );
    assert_eq!(printed(query), ["+I[1, to]", "+I[1, be]", "+I[2, null]", "+I[3, null]"]);
}

#[test]
fn rows_keep_their_event_time_and_stay_append_only() {
    #[derive(Table)]
    struct Post {
        #[table(rowtime)]
        at: chrono::NaiveDateTime,
        text: &'static str,
    }
    let query = sql!(
        "SELECT word, COUNT(*) FROM posts, LATERAL TABLE(words(text)) AS word
         GROUP BY word, TUMBLE(`at`, INTERVAL '1' SECOND)" => (String, i64),
        posts: Post = [Post { at: at(0), text: "a a" }, Post { at: at(1000), text: "a" }],
        fn words,
    );
    assert_eq!(rows(query), [("a".to_owned(), 2), ("a".to_owned(), 1)]);
}

#[test]
fn structs_and_tuples_give_a_column_for_each_field() {
    #[function]
    fn shares(sale: &Sale, parts: Option<i32>) -> impl IntoIterator<Item = Sale> {
        let parts = parts.unwrap_or(1);
        vec![Sale { amount: sale.amount / parts, ..sale.clone() }; parts as usize]
    }
    #[function]
    fn squares(limit: u8) -> Box<dyn Iterator<Item = (u8, u32)>> {
        Box::new((1..=limit).map(|n| (n, u32::from(n).pow(2))))
    }
    let query = sql!(
        "SELECT s.* FROM t, LATERAL TABLE(shares(f0, f1)) AS s",
        t: (Sale, Option<i32>) = sales(&[("Ann", 8), ("Bo", 3)]).into_iter().zip([Some(2), None]),
        fn shares,
    );
    assert_eq!(printed(query), ["+I[Ann, 4]", "+I[Ann, 4]", "+I[Bo, 3]"]);
    assert_eq!(printed(sql!("SELECT f1 FROM TABLE(squares(2))", fn squares)), ["+I[1]", "+I[4]"]);
}

#[test]
fn an_error_of_the_call_or_of_an_item_ends_the_query() {
    #[function]
    fn numbers(list: &str) -> Result<impl Iterator<Item = Result<i32, ParseIntError>>, String> {
        Ok(list.strip_prefix('#').ok_or("no list")?.split(',').map(str::parse))
    }
    let outcome = |list| {
        let (before, outcome) = run(sql!(
            "SELECT n FROM t, LATERAL TABLE(numbers(f0)) AS n",
            t: (&str,) = [(list,)],
            fn numbers,
        ));
        (before, outcome.unwrap_err())
    };
    let (before, error) = outcome("#1,x");
    assert_eq!(before, ["+I[1]"]);
    assert!(error.source().unwrap().is::<ParseIntError>());
    let error = outcome("1").1.to_string();
    let expected = "row 1 of `t`: no list, in `LATERAL TABLE(numbers(f0))` at tests/api/";
    assert!(error.starts_with(expected), "{error}");
}
