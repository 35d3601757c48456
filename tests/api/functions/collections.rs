//! Arrays, maps, conditions and casts.

use std::collections::BTreeSet;

use typed_table::prelude::*;
use typed_table::{ErrorKind, value};

use crate::support::{for_seeds, printed, rows, run};

#[derive(Table, Clone, Debug)]
struct Lists {
    xs: Vec<Option<i32>>,
    ys: Vec<Option<i32>>,
    first: i32,
    last: i32,
}

fn lists(rng: &mut fastrand::Rng) -> Lists {
    // Up to 60 elements, since sets of more than 16 are hashed.
    let mut list =
        || (0..rng.usize(..60)).map(|_| (rng.u8(..9) > 0).then(|| rng.i32(0..40))).collect();
    let (xs, ys) = (list(), list());
    let mut position = || [i32::MIN, i32::MAX, rng.i32(-70..70), rng.i32(-3..3)][rng.usize(..4)];
    Lists { xs, ys, first: position(), last: position() }
}

fn distinct<'a>(elements: impl Iterator<Item = &'a Option<i32>>) -> Vec<Option<i32>> {
    let mut seen = BTreeSet::new();
    elements.filter(|element| seen.insert(**element)).copied().collect()
}

#[test]
fn array_functions_agree_with_plain_rust() {
    for_seeds(|rng| {
        // Several rows, since each kernel reuses its buffer.
        let input: Vec<Lists> = (0..5).map(|_| lists(rng)).collect();
        let query = sql!(
            "SELECT ARRAY_UNION(xs, ys) AS either, ARRAY_INTERSECT(xs, ys) AS shared,
                    ARRAY_EXCEPT(xs, ys) AS own, ARRAY_SORT(xs) AS sorted, xs[`first`] AS picked,
                    ARRAY_SLICE(xs, `first`, `last`) AS part, ARRAY_MAX(xs) AS most,
                    CARDINALITY(MAP_FROM_ARRAYS(xs, xs)) AS key_count
             FROM input",
            input: Lists = input.clone(),
        );
        let results = rows(query);
        assert_eq!(results.len(), input.len());
        for (row, Lists { xs, ys, first, last }) in results.into_iter().zip(input) {
            assert_eq!(row.either, distinct(xs.iter().chain(&ys)));
            assert_eq!(row.shared, distinct(xs.iter().filter(|x| ys.contains(x))));
            assert_eq!(row.own, distinct(xs.iter().filter(|x| !ys.contains(x))));
            assert_eq!(row.most, xs.iter().copied().max().flatten());
            assert_eq!(row.key_count as usize, distinct(xs.iter()).len());
            assert!(row.sorted.is_sorted() && row.sorted.len() == xs.len());
            let numbered = || xs.iter().zip(1..);
            assert_eq!(row.picked, numbered().find(|(_, at)| *at == first).and_then(|(x, _)| *x));
            if first > 0 && last > 0 {
                let within = numbered().filter(|(_, at)| (first..=last).contains(at));
                assert_eq!(row.part, within.map(|(x, _)| *x).collect::<Vec<_>>());
            }
        }
    });
}

#[test]
fn strings_are_not_cut_to_the_length_of_an_arrays_elements() {
    let query = sql!(
        "SELECT ARRAY_CONTAINS(ARRAY['a', 'b'], :text), ARRAY_APPEND(ARRAY['a'], :text),
                ARRAY_REMOVE(ARRAY['a'], :text), MAP['a', 1][:text], MAP[1, 2][4294967297]",
        text: &str = "ab",
    );
    assert_eq!(printed(query), ["+I[false, [a, ab], [a], null, null]"]);
}

#[test]
fn the_only_element_of_an_empty_array_is_null() {
    let query = sql!(
        "SELECT ELEMENT(f0) FROM input",
        input: (Vec<i32>,) = [(vec![],), (vec![7],), (vec![1, 2],)],
    );
    let (changes, outcome) = run(query);
    assert_eq!(changes, ["+I[null]", "+I[7]"]);
    let error = outcome.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Expression);
    assert!(error.to_string().contains("the array has 2 elements"), "{error}");
}

#[derive(Table, Clone)]
struct Extremes {
    text: Option<String>,
    texts: Vec<Option<String>>,
    whole: i64,
    real: f64,
    wide: value::Decimal<38, 10>,
    at: value::Timestamp,
    day: value::Date,
}

fn extremes(rng: &mut fastrand::Rng) -> Extremes {
    const PIECES: &[&str] = &[
        "",
        " ",
        "-",
        "+",
        ".",
        ":",
        "e",
        "0",
        "9",
        "12",
        "2024-02-29",
        "23:59:59",
        "é",
        "🙂",
        "NaN",
        "2147483647",
        "99999999999999999999",
    ];
    let mut text = || {
        let text = (0..rng.usize(..6)).map(|_| PIECES[rng.usize(..PIECES.len())]).collect();
        (rng.u8(..9) > 0).then_some(text)
    };
    let (text, texts) = (text(), vec![text(), text(), text()]);
    let mut whole = || [i64::MIN, i64::MAX, 0, rng.i64(..), rng.i64(..) >> 24][rng.usize(..5)];
    let (whole, millis, days) = (whole(), whole(), whole() >> 32);
    let most = 10_i128.pow(38) - 1;
    let digits = [most, -most, rng.i128(-most..most) >> rng.u8(..127)][rng.usize(..3)];
    Extremes {
        text,
        texts,
        whole,
        real: [f64::NAN, f64::INFINITY, -0.0, f64::from_bits(rng.u64(..))][rng.usize(..4)],
        wide: value::Decimal::from_unscaled(digits).unwrap(),
        at: value::Timestamp::from_epoch_millis(millis),
        day: value::Date::from_epoch_days(days as i32),
    }
}

#[test]
fn no_value_makes_a_cast_or_a_function_panic() {
    for_seeds(|rng| {
        let query = sql!(
            "SET 'table.local-time-zone' = 'America/New_York';
             SET 'table.exec.overflow' = 'flink';
             SELECT TRY_CAST(text AS BOOLEAN), TRY_CAST(text AS TINYINT), TRY_CAST(text AS FLOAT),
                TRY_CAST(text AS DECIMAL(38, 37)), TRY_CAST(text AS DATE), TRY_CAST(text AS TIME(3)),
                TRY_CAST(text AS TIMESTAMP_LTZ(9)), CAST(text AS CHAR(3)), TRY_CAST(texts AS ARRAY<BIGINT>),
                CAST(CAST(text AS BINARY(3)) AS STRING), TRY_CAST(whole AS DECIMAL(38, 30)),
                CAST(CAST(whole AS INTERVAL SECOND) AS STRING), CAST(CAST(whole AS INTERVAL MONTH) AS STRING),
                TRY_CAST(`real` AS DECIMAL(38, 20)), CAST(`real` AS TINYINT), CAST(wide AS INT),
                CAST(wide AS FLOAT), TRY_CAST(wide AS DECIMAL(38, 38)), CAST(ROW(wide, `real`, `at`, `day`) AS STRING),
                CAST(`at` AS DATE), CAST(`at` AS TIME), CAST(`at` AS TIMESTAMP(0)),
                CAST(CAST(`at` AS TIMESTAMP_LTZ(3)) AS STRING), CAST(`day` AS TIMESTAMP_LTZ(3)),
                `at` + CAST(whole AS INTERVAL MONTH), `day` - CAST(whole AS INTERVAL SECOND),
                (`at` - CAST(`day` AS TIMESTAMP)) MONTH, (`day` - DATE '2000-01-01') DAY,
                IS_ALPHA(text), IS_DIGIT(text), IS_DECIMAL(text), GREATEST(`real`, whole), NULLIF(text, ''),
                ARRAY_SORT(ARRAY[`real`, -`real`, 0, NULL], whole > 0, `real` > 0), ARRAY_MIN(texts),
                ARRAY_JOIN(ARRAY_REVERSE(ARRAY_PREPEND(texts, text)), text, '?'), ARRAY_POSITION(texts, text),
                ARRAY_CONCAT(ARRAY_REMOVE(texts, text), ARRAY_DISTINCT(texts)),
                MAP_ENTRIES(MAP_UNION(MAP[text, wide], MAP[texts[1], 1])), MAP[`real`, 1, 0, 2],
                JSON_ARRAY(text, texts, `real`, wide, `at`)
             FROM input",
            input: Extremes = (0..20).map(|_| extremes(rng)),
        );
        assert_eq!(printed(query).len(), 20);
    });
}
