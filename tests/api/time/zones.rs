//! Sessions while the clocks change, and texts that name their own zone.

use typed_table::prelude::*;

use super::ticks::{WORKERS, on_workers};
use crate::support::{printed, run};

const MINUTE: i64 = 60_000;
/// When the clocks of Berlin go from 02:00 to 03:00 in 2024, and from 03:00 to 02:00.
const SPRING: i64 = 1_711_846_800_000;
const AUTUMN: i64 = 1_729_990_800_000;

#[derive(Table, Clone)]
struct Visit {
    #[table(rowtime)]
    ts: i64,
    k: i32,
}

fn visits(change: i64, minutes: &[i64]) -> Vec<Visit> {
    minutes.iter().map(|minutes| Visit { ts: change + minutes * MINUTE, k: 1 }).collect()
}

sql! {
    struct Sessions(t: Visit) =
        "SET 'table.local-time-zone' = 'Europe/Berlin';
         SELECT window_start, window_end, window_time, COUNT(*) AS n
         FROM SESSION(TABLE t PARTITION BY k, DESCRIPTOR(ts), INTERVAL '25' MINUTE)
         GROUP BY k, window_start, window_end, window_time";
}

#[test]
fn a_gap_is_time_that_passes() {
    let cases: [(i64, &[i64], &[&str]); 5] = [
        (
            SPRING,
            &[-30, -10, 10],
            &["2024-03-31T01:30, 2024-03-31T03:35, 2024-03-31T01:34:59.999Z, 3"],
        ),
        (SPRING, &[-25], &["2024-03-31T01:35, 2024-03-31T03:00, 2024-03-31T00:59:59.999Z, 1"]),
        (
            AUTUMN,
            &[-30, -10, 10],
            &["2024-10-27T02:30, 2024-10-27T02:35, 2024-10-27T01:34:59.999Z, 3"],
        ),
        (AUTUMN, &[-25], &["2024-10-27T02:35, 2024-10-27T03:00, 2024-10-27T00:59:59.999Z, 1"]),
        (
            AUTUMN,
            &[-50, 15],
            &[
                "2024-10-27T02:10, 2024-10-27T02:35, 2024-10-27T00:34:59.999Z, 1",
                "2024-10-27T02:15, 2024-10-27T02:40, 2024-10-27T01:39:59.999Z, 1",
            ],
        ),
    ];
    for (change, minutes, expected) in cases {
        let input = visits(change, minutes);
        let expected: Vec<_> = expected.iter().map(|row| format!("+I[{row}]")).collect();
        for &workers in WORKERS {
            assert_eq!(printed(on_workers(Sessions::query(input.clone()), workers)), expected);
        }
        let without_key = sql!(
            "SET 'table.local-time-zone' = 'Europe/Berlin';
             SELECT window_start, window_end, window_time, COUNT(*)
             FROM SESSION(TABLE t, DESCRIPTOR(ts), INTERVAL '25' MINUTE)
             GROUP BY window_start, window_end, window_time",
            t: Visit = &input,
            batch,
        );
        assert_eq!(printed(without_key), expected);
    }
}

#[test]
fn the_rows_of_a_session_are_in_time_for_its_top_n() {
    for change in [SPRING, AUTUMN] {
        let (rows, summary) = run(sql!(
            "SET 'table.local-time-zone' = 'Europe/Berlin';
             SELECT TIMESTAMPDIFF(MINUTE, ts, window_time) FROM SESSION(TABLE t, DESCRIPTOR(ts), INTERVAL '25' MINUTE)
             QUALIFY ROW_NUMBER() OVER (PARTITION BY window_start, window_end ORDER BY ts) = 1",
            t: Visit = visits(change, &[-90, -30, -10, 10, 40, 200]),
        ));
        assert_eq!(rows, ["+I[24]", "+I[64]", "+I[24]", "+I[24]"]);
        assert_eq!(summary.unwrap().losses(), []);
    }
}

/// The snapshot was taken after the rows at -50 and -30 minutes, and has times of the wall clock.
#[test]
fn an_open_session_of_format_1_goes_on() {
    let query = Sessions::by_hand().unwrap().restore(include_bytes!("format_1/zoned_session"));
    let mut query = query.unwrap();
    visits(SPRING, &[-10, 10, 90]).iter().for_each(|row| query.push(Sessions::T, row).unwrap());
    let changes: Vec<_> = query.changes().unwrap().map(|change| change.to_string()).collect();
    assert_eq!(changes, ["+I[2024-03-31T01:10, 2024-03-31T03:35, 2024-03-31T01:34:59.999Z, 4]"]);
}

#[test]
fn an_offset_or_a_zone_in_the_text_outranks_the_given_zone() {
    let texts = [
        ("2024-06-10 07:30Z", "yyyy-MM-dd HH:mmXXX"),
        ("2024-06-10 02:00-05:30", "yyyy-MM-dd HH:mm[XXX]"),
        ("2024-06-10 09:30 +0200", "yyyy-MM-dd HH:mm Z"),
        ("2024-06-10 09:30 GMT+2", "yyyy-MM-dd HH:mm O"),
        ("2024-06-10 00:30 PDT", "yyyy-MM-dd HH:mm z"),
        ("2024-06-10 09:30 Europe/Paris", "yyyy-MM-dd HH:mm VV"),
        ("2024-06-10 02:30 Etc/GMT+5", "yyyy-MM-dd HH:mm VV"),
        ("2024-06-10 08:30+01:00 Europe/Paris", "yyyy-MM-dd HH:mmXXX VV"),
        ("2024-06-10 16:30", "yyyy-MM-dd HH:mm[XXX]"),
    ];
    let query = sql!(
        "SELECT TO_TIMESTAMP_LTZ(text, pattern, 'Asia/Tokyo') FROM t",
        t(text, pattern): (&str, &str) = texts,
    );
    assert_eq!(printed(query), ["+I[2024-06-10T07:30:00Z]"; 9]);
}

#[test]
fn an_offset_after_the_end_of_a_lenient_pattern_counts() {
    let query = sql!(
        "SELECT UNIX_TIMESTAMP(text), UNIX_TIMESTAMP(REPLACE(text, '.250', ''), 'yyyy-MM-dd HH:mm:ssX'),
                CONVERT_TZ(text, 'Asia/Tokyo', 'UTC') FROM t",
        t(text): (&str,) = [("2024-06-10 07:30:00Z",), ("2024-06-10 13:00:00.250+05:30",)],
    );
    assert_eq!(printed(query), ["+I[1718004600, 1718004600, 2024-06-10 07:30:00]"; 2]);
}

/// The snapshot was taken after `2024-06-10 07:30Z`.
#[test]
fn groups_of_format_1_by_a_parsed_instant_go_on() {
    sql! {
        struct Counts(t(text): (&str,)) =
            "SELECT COUNT(*) AS n FROM t
             GROUP BY TO_TIMESTAMP_LTZ(text, 'yyyy-MM-dd HH:mmXXX'), TO_TIMESTAMP_LTZ(text, 'yyyy-MM-dd HH:mmXXX', 'UTC')";
    }
    let query = Counts::by_hand().unwrap().restore(include_bytes!("format_1/parsed_instants"));
    let mut query = query.unwrap();
    query.push(Counts::T, &("2024-06-10 09:30+02:00",)).unwrap();
    assert_eq!(query.changes().unwrap().last().unwrap().row.n, 2);
}
