//! A query gives the same rows with parameters as with literals.

use std::time::Duration;

use typed_table::prelude::*;

use super::super::ticks::{Outcome, Tick, WORKERS, on_workers, punctual, unpunctual};
use super::ms;
use crate::support::for_seeds;
use crate::trials::{for_trials, stopping};

/// A test for each pair of queries over `t`, of which the first has the parameters.
macro_rules! twins {
    ($($name:ident($($parameter:tt)*): $given:literal, $literal:literal;)*) => {$(
        #[test]
        fn $name() {
            let mut rows = 0;
            for_trials(|random| {
                // Workers count a row that is late for two operators twice.
                let workers = *random.choice(WORKERS).unwrap();
                let input = if workers == 1 { unpunctual(random) } else { punctual(random) };
                let literal = Outcome::tried(|| sql!($literal, t: Tick = stopping(&input)));
                let given = Outcome::tried(|| {
                    on_workers(sql!($given, t: Tick = stopping(&input), $($parameter)*), workers)
                });
                assert_eq!((given.late, given.partly_late), (literal.late, literal.partly_late));
                rows += given.has(literal.rows).rows.len();
            });
            assert!(rows > 0);
        }
    )*};
}

twins! {
    tumble(size: Duration = ms(30), shift: i32 = -7):
        "SELECT window_start, window_end, k, SUM(b)
         FROM TUMBLE(TABLE t, DESCRIPTOR(ts), :size, :shift * INTERVAL '0.001' SECOND)
         GROUP BY window_start, window_end, k",
        "SELECT window_start, window_end, k, SUM(b)
         FROM TUMBLE(TABLE t, DESCRIPTOR(ts), INTERVAL '0.03' SECOND, INTERVAL '-0.007' SECOND)
         GROUP BY window_start, window_end, k";
    hop(slide: Duration = ms(10)):
        "SELECT window_start, window_end, k, SUM(b) FROM HOP(TABLE t, DESCRIPTOR(ts), :slide, :slide * 3)
         GROUP BY window_start, window_end, k",
        "SELECT window_start, window_end, k, SUM(b)
         FROM HOP(TABLE t, DESCRIPTOR(ts), INTERVAL '0.01' SECOND, INTERVAL '0.03' SECOND)
         GROUP BY window_start, window_end, k";
    group_windows(size: Duration = ms(25), gap: Duration = ms(9)):
        "SELECT HOP_END(ts, :gap, :size), SUM(b) FROM t GROUP BY HOP(ts, :gap, :size)
         UNION ALL SELECT SESSION_END(ts, :gap), SUM(b) FROM t GROUP BY k, SESSION(ts, :gap)",
        "SELECT HOP_END(ts, INTERVAL '0.009' SECOND, INTERVAL '0.025' SECOND), SUM(b) FROM t
         GROUP BY HOP(ts, INTERVAL '0.009' SECOND, INTERVAL '0.025' SECOND)
         UNION ALL SELECT SESSION_END(ts, INTERVAL '0.009' SECOND), SUM(b) FROM t
         GROUP BY k, SESSION(ts, INTERVAL '0.009' SECOND)";
    rows_with_their_windows(step: Duration = ms(10), size: Duration = ms(40)):
        "SELECT window_start, window_end, b FROM TUMBLE(TABLE t, DESCRIPTOR(ts), :size)
         UNION ALL SELECT window_start, window_end, b FROM CUMULATE(TABLE t, DESCRIPTOR(ts), :step, :size)
         UNION ALL SELECT window_start, window_end, b FROM SESSION(TABLE t, DESCRIPTOR(ts), :step)",
        "SELECT window_start, window_end, b FROM TUMBLE(TABLE t, DESCRIPTOR(ts), INTERVAL '0.04' SECOND)
         UNION ALL SELECT window_start, window_end, b
         FROM CUMULATE(TABLE t, DESCRIPTOR(ts), INTERVAL '0.01' SECOND, INTERVAL '0.04' SECOND)
         UNION ALL SELECT window_start, window_end, b FROM SESSION(TABLE t, DESCRIPTOR(ts), INTERVAL '0.01' SECOND)";
    window_join(size: Duration = ms(30)):
        "WITH w AS (SELECT * FROM TUMBLE(TABLE t, DESCRIPTOR(ts), :size))
         SELECT x.b, y.b FROM w AS x LEFT JOIN w AS y
         ON x.k = y.k + 1 AND x.window_start = y.window_start AND x.window_end = y.window_end",
        "WITH w AS (SELECT * FROM TUMBLE(TABLE t, DESCRIPTOR(ts), INTERVAL '0.03' SECOND))
         SELECT x.b, y.b FROM w AS x LEFT JOIN w AS y
         ON x.k = y.k + 1 AND x.window_start = y.window_start AND x.window_end = y.window_end";
    frames(length: Duration = ms(15), earlier: usize = 2):
        "SELECT b, SUM(b) OVER (PARTITION BY k ORDER BY ts RANGE :length PRECEDING) FROM t
         UNION ALL SELECT b, SUM(b) OVER (PARTITION BY k ORDER BY ts ROWS :earlier PRECEDING) FROM t",
        "SELECT b, SUM(b) OVER (PARTITION BY k ORDER BY ts RANGE INTERVAL '0.015' SECOND PRECEDING) FROM t
         UNION ALL SELECT b, SUM(b) OVER (PARTITION BY k ORDER BY ts ROWS 2 PRECEDING) FROM t";
    interval_join(before: Duration = ms(4), after: Duration = ms(12)):
        "SELECT x.b, y.b FROM t AS x FULL JOIN t AS y
         ON x.k = y.k + 1 AND y.ts BETWEEN x.ts - :before AND x.ts + :after",
        "SELECT x.b, y.b FROM t AS x FULL JOIN t AS y
         ON x.k = y.k + 1 AND y.ts BETWEEN x.ts - INTERVAL '0.004' SECOND AND x.ts + INTERVAL '0.012' SECOND";
}

#[test]
fn frames_in_batch_mode() {
    for_seeds(|random| {
        let input = punctual(random);
        let given = sql!(
            "SELECT b, SUM(b) OVER (ORDER BY b ROWS BETWEEN :m PRECEDING AND :n FOLLOWING),
               SUM(b) OVER (ORDER BY b ROWS BETWEEN :n PRECEDING AND :m PRECEDING),
               SUM(b) OVER (ORDER BY k DESC RANGE BETWEEN :m PRECEDING AND :part FOLLOWING),
               SUM(b) OVER (ORDER BY ts RANGE BETWEEN :length PRECEDING AND :length * 2 FOLLOWING) FROM t",
            t: Tick = &input, m: i32 = 1, n: u8 = 3, part: rust_decimal::Decimal = "0.5".parse().unwrap(),
            length: Duration = ms(5), batch,
        );
        let literal = sql!(
            "SELECT b, SUM(b) OVER (ORDER BY b ROWS BETWEEN 1 PRECEDING AND 3 FOLLOWING),
               SUM(b) OVER (ORDER BY b ROWS BETWEEN 3 PRECEDING AND 1 PRECEDING),
               SUM(b) OVER (ORDER BY k DESC RANGE BETWEEN 1 PRECEDING AND 0.5 FOLLOWING),
               SUM(b) OVER (ORDER BY ts RANGE BETWEEN INTERVAL '0.005' SECOND PRECEDING
                 AND INTERVAL '0.01' SECOND FOLLOWING) FROM t",
            t: Tick = &input, batch,
        );
        assert_eq!(Outcome::of(given).has(Outcome::of(literal).rows).rows.len(), input.len());
    });
}

#[test]
fn the_table_api_with_numbers_of_rows_and_a_delay() {
    for_seeds(|random| {
        let input = unpunctual(random);
        let given = table!(
            t.window(Slide.over(n.rows()).every(2.rows()).on(proctime).alias(w)).group_by(w).select(b.sum()),
            #[table(proctime)] t: Tick = &input, n: u32 = 5,
        );
        let literal = table!(
            t.window(Slide.over(5.rows()).every(2.rows()).on(proctime).alias(w)).group_by(w).select(b.sum()),
            #[table(proctime)] t: Tick = &input,
        );
        assert_eq!(Outcome::of(given).rows, Outcome::of(literal).rows);

        let given = Outcome::of(table!(
            t.window(Tumble.over(n.millis()).on(ts).alias(w)).group_by(w).select(w.end(), b.sum()),
            #[table(delay = wait)] t: Tick = &input, n: u32 = 30, wait: Duration = ms(50),
        ));
        let literal = Outcome::of(table!(
            t.window(Tumble.over(30.millis()).on(ts).alias(w)).group_by(w).select(w.end(), b.sum()),
            #[table(delay = "50ms")] t: Tick = &input,
        ));
        given.accounts_for(&input, 1).has(literal.rows);
    });
}

#[test]
fn a_join_forgets_its_rows_unless_it_is_told_to_be_a_regular_one() {
    macro_rules! plan {
        ($($setting:tt)*) => {
            sql!(
                "SELECT x.b FROM t AS x JOIN t AS y ON y.ts BETWEEN x.ts AND x.ts + :within",
                t: Tick = Vec::<Tick>::new(), within: Duration = ms(5), $($setting)*
            )
            .explain()
            .to_string()
        };
    }
    let bounded = plan!(SET "table.exec.state.unbounded" = "ERROR");
    assert!(bounded.contains("IntervalJoin"), "{bounded}");
    let regular = plan!(SET "table.optimizer.interval-join.parameters" = "false");
    assert!(regular.contains("NestedLoopJoin"), "{regular}");
}
