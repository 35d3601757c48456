//! A value that cannot be a length is refused before a row is read.

use std::time::Duration;

use typed_table::ErrorKind;
use typed_table::prelude::*;
use typed_table::value::IntervalMillis;

use super::super::ticks::Tick;
use super::ms;

fn unread() -> impl Iterator<Item = Tick> {
    std::iter::from_fn(|| panic!("a row is read"))
}

/// The error's text, with its place as `HERE`.
#[track_caller]
fn refusal<P: Plan + AppendOnly>(query: Query<P>) -> String {
    let error = query.collect_blocking().err().expect("the query has run");
    assert_eq!(error.kind(), ErrorKind::InvalidOption, "{error}");
    let text = error.to_string();
    let place = text.split(' ').find(|word| word.starts_with(file!())).expect(&text);
    text.replace(place, "HERE")
}

#[test]
fn of_a_window() {
    let tumble = |size, offset| {
        refusal(sql!(
            "SELECT b FROM TUMBLE(TABLE t, DESCRIPTOR(ts), :size * 2, :shift)",
            t: Tick = unread(), size: IntervalMillis = IntervalMillis(size), shift: Duration = ms(offset),
        ))
    };
    assert_eq!(
        tumble(0, 0),
        "the size of the window at HERE is PT0S (`:size * 2`), and must be above zero"
    );
    assert!(tumble(-1, 0).ends_with("must be above zero"));
    assert!(tumble(i64::MAX, 0).ends_with("must be within the limit of 1000000 days"));
    assert!(tumble(500, 1000).contains("must be shorter than its size"));

    let hop = refusal(sql!(
        "SELECT SUM(b) FROM HOP(TABLE t, DESCRIPTOR(ts), :slide, INTERVAL '1' MINUTE)
         GROUP BY window_start, window_end",
        t: Tick = unread(), slide: Duration = ms(7000),
    ));
    assert!(hop.contains("must be a multiple of its slide"), "{hop}");
    let cumulate = |step| {
        refusal(sql!(
            "SELECT b FROM CUMULATE(TABLE t, DESCRIPTOR(ts), :step, INTERVAL '1' MINUTE)",
            t: Tick = unread(), step: Duration = ms(step),
        ))
    };
    assert!(cumulate(7000).contains("must be a multiple of its step"));
    assert!(cumulate(0).starts_with("the step of the window at HERE is"));

    let rows = refusal(table!(
        t.window(Tumble.over(n.rows()).on(proctime).alias(w)).group_by(w).select(b.sum()),
        #[table(proctime)] t: Tick = unread(), n: i64 = 1 << 32,
    ));
    assert!(rows.ends_with("must be within the limit of 4294967295 rows"), "{rows}");
}

#[test]
fn of_a_frame_a_join_and_a_delay() {
    let frames = |rows, distance| {
        refusal(sql!(
            "SELECT SUM(b) OVER (ORDER BY k ROWS :n PRECEDING), SUM(b) OVER (ORDER BY k RANGE :d PRECEDING) FROM t",
            t: Tick = unread(), n: i32 = rows, d: f64 = distance, batch,
        ))
    };
    assert_eq!(
        frames(-1, 0.0),
        "the distance of the frame at HERE is -1 (`:n`), and must not be negative"
    );
    assert_eq!(
        frames(0, f64::NAN),
        "the distance of the frame at HERE is NaN (`:d`), and must be a number from 0 up"
    );

    let join = refusal(sql!(
        "SELECT x.b FROM t AS x JOIN t AS y ON y.ts BETWEEN x.ts AND x.ts + :within",
        t: Tick = unread(), within: Duration = ms(1 << 60),
    ));
    assert!(join.starts_with("a bound of the interval join at HERE"), "{join}");

    let delay = refusal(sql!(
        "SELECT SUM(b) FROM t GROUP BY TUMBLE(ts, INTERVAL '1' HOUR)",
        #[table(delay = wait)] t: Tick = unread(), wait: IntervalMillis = IntervalMillis(-1),
    ));
    assert!(delay.ends_with("(`:wait`), and must not be negative"), "{delay}");
}

#[test]
fn by_hand_and_with_a_duration_that_is_no_interval() {
    sql! {
        struct Sums(t: Tick, size: Duration) = "SELECT SUM(b) AS b FROM t GROUP BY TUMBLE(ts, :size)";
    }
    let refusal = |size| Sums::by_hand(size).err().unwrap();
    assert_eq!(refusal(Duration::ZERO).kind(), ErrorKind::InvalidOption);
    for size in [Duration::from_micros(1500), Duration::MAX] {
        assert!(refusal(size).to_string().contains("size"), "{}", refusal(size));
    }
}
