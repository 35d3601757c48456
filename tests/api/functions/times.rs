//! The calendar against chrono's, and the functions of dates and times on any input.

use std::time::{SystemTime, UNIX_EPOCH};

use chrono::{Datelike, Days, Months, NaiveDateTime, Timelike};
use fastrand::Rng;
use typed_table::prelude::*;

use crate::support::{at, for_seeds, printed, rows, run};

#[derive(Table, Clone, Copy)]
struct Moment {
    at: NaiveDateTime,
    months: i32,
}

/// In the years 1 to 9999, and often at the end of a month.
fn moments(rng: &mut Rng) -> Vec<Moment> {
    let moment = |_| {
        let any = at(rng.i64(-62_100_000_000_000..253_400_000_000_000));
        let month_end = any.with_day(3).unwrap() - Days::new(rng.u64(..7));
        Moment { at: if rng.bool() { any } else { month_end }, months: rng.i32(0..2000) }
    };
    (0..50).map(moment).collect()
}

#[test]
fn the_calendar_equals_chronos() {
    for_seeds(|rng| {
        let moments = moments(rng);
        let lines = printed(sql!(
            "SELECT YEAR(at), QUARTER(at), MONTH(at), DAYOFMONTH(at), DAYOFYEAR(at), DAYOFWEEK(at),
               EXTRACT(ISOYEAR FROM at), WEEK(at), HOUR(at), MINUTE(at), SECOND(at),
               EXTRACT(MILLISECOND FROM at), CAST(FLOOR(at TO WEEK) AS DATE),
               CAST(FLOOR(at TO QUARTER) AS DATE), CAST(TIMESTAMPADD(MONTH, -months, at) AS DATE),
               TIMESTAMPDIFF(MONTH, at, TIMESTAMPADD(MONTH, months, at)),
               DATE_FORMAT(at, 'EEE MMMM d yyyy hh:mm:ss.SSS a')
             FROM moments",
            moments: Moment = moments.clone(),
        ));
        assert_eq!(lines.len(), moments.len());
        for (Moment { at, months }, line) in moments.into_iter().zip(lines) {
            let (date, weekday) = (at.date(), at.weekday().num_days_from_sunday());
            let expected = format!(
                "+I[{}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {months}, {}]",
                at.year(),
                at.month().div_ceil(3),
                at.month(),
                at.day(),
                at.ordinal(),
                weekday + 1,
                at.iso_week().year(),
                at.iso_week().week(),
                at.hour(),
                at.minute(),
                at.second(),
                at.nanosecond() / 1_000_000,
                date - Days::new(weekday.into()),
                date.with_day(1).unwrap() - Months::new(at.month0() % 3),
                date - Months::new(months.unsigned_abs()),
                at.format("%a %B %-d %Y %I:%M:%S%.3f %p"),
            );
            assert_eq!(line, expected);
        }
    });
}

#[test]
fn what_a_pattern_writes_it_reads_back() {
    let patterns = [
        "yyyyMMddHHmmss",
        "EEEE, d MMMM yyyy G 'at' h:mm:ss a",
        "yyyy-DDD kk.m.s",
        "YYYY-ww-EEE a K:mm:ss",
    ];
    for_seeds(|rng| {
        let results = rows(sql!(
            "SELECT TO_TIMESTAMP(DATE_FORMAT(at, :pattern), :pattern) = at
               AND TO_DATE(DATE_FORMAT(at, :pattern), :pattern) = CAST(at AS DATE)
               AND UNIX_TIMESTAMP(FROM_UNIXTIME(seconds, :pattern), :pattern) = seconds AS agrees, at
             FROM (SELECT FLOOR(at TO SECOND) AS at, EXTRACT(EPOCH FROM at) AS seconds FROM moments)",
            moments: Moment = moments(rng),
            pattern: &str = rng.choice(patterns).unwrap(),
        ));
        assert_eq!(results.len(), 50);
        results.iter().for_each(|row| assert_eq!(row.agrees, Some(true), "{}", row.at));
    });
}

#[derive(Table, Clone)]
struct Wild {
    text: String,
    pattern: String,
    n: i64,
    m: i64,
}

/// A pattern and a text that often fits it, with numbers of any size.
fn wild(rng: &mut Rng) -> Wild {
    const NUMBERS: [&str; 9] =
        ["1", "07", "24", "0", "-3", "2024", "2147483647", "-2147483648", "9223372036854775807"];
    const WORDS: [&str; 8] = ["Feb", "PM", "BC", "Mon", "+08:00", "GMT+", "é", " "];
    let (mut text, mut pattern) = (String::new(), String::new());
    for _ in 0..rng.usize(..6) {
        let letter = rng.choice(b"GyYuMLQwWDdFEeaHkKhmsSAnNgzZXVp[]'").copied().unwrap() as char;
        let separator = rng.choice(["", "-", "-", " ", "é"]).unwrap();
        pattern +=
            &(letter.to_string().repeat(rng.choice([1, 1, 1, 2, 3, 4]).unwrap()) + separator);
        text += if rng.u8(..4) > 0 { rng.choice(NUMBERS) } else { rng.choice(WORDS) }.unwrap();
        text += separator;
    }
    let day = 86_400_000;
    let edges = [i64::MIN, i64::MAX, i64::from(i32::MIN) * day, i64::from(i32::MAX) * day];
    let mut number = || [rng.choice(edges).unwrap(), rng.i64(..) >> rng.u32(..64)][rng.usize(..2)];
    Wild { text, pattern, n: number(), m: number() }
}

#[test]
fn no_time_causes_a_panic() {
    for_seeds(|rng| {
        let inputs: Vec<Wild> = (0..100).map(|_| wild(rng)).collect();
        let lines = printed(sql!(
            "SET 'table.local-time-zone' = 'Australia/Lord_Howe';
             SET 'table.exec.overflow' = 'flink';
             SELECT EXTRACT(MILLENNIUM FROM a), WEEK(a), EXTRACT(EPOCH FROM i), CEIL(a TO CENTURY),
               FLOOR(a TO WEEK), CEIL(i TO DAY), FLOOR(i TO MONTH), TIMESTAMPADD(YEAR, m, a),
               TIMESTAMPDIFF(MONTH, a, b), TIMESTAMPDIFF(NANOSECOND, a, b), FROM_UNIXTIME(n),
               TIMESTAMPDIFF(MILLISECOND, a, b), DATE_FORMAT(a, 'G y Y u w W D F g N pppd'),
               TO_TIMESTAMP_LTZ(n, 0), TO_TIMESTAMP_LTZ(n * 1e0, 9), TO_DATE(text), TO_TIMESTAMP(text),
               TO_TIMESTAMP_LTZ(text, pattern, 'Asia/Tokyo'), CONVERT_TZ(text, pattern, text)
             FROM (SELECT *, TIMESTAMPADD(MILLISECOND, n, TIMESTAMP '1970-01-01 00:00:00') AS a,
                     TIMESTAMPADD(MILLISECOND, m, TIMESTAMP '1970-01-01 00:00:00') AS b,
                     TIMESTAMPADD(MILLISECOND, n, TO_TIMESTAMP_LTZ(0)) AS i
                   FROM inputs)",
            inputs: Wild = inputs.clone(),
        ));
        assert_eq!(lines.len(), inputs.len());
        for input in inputs {
            let (_, outcome) = run(sql!(
                "SELECT UNIX_TIMESTAMP(text, pattern), TO_DATE(text, pattern),
                   FROM_UNIXTIME(n, pattern), DATE_FORMAT(TO_TIMESTAMP_LTZ(m), pattern)
                 FROM inputs",
                inputs: Wild = [input.clone()],
            ));
            if let Err(error) = outcome {
                assert_eq!(error.value(), Some(&*input.pattern), "{error}");
            }
        }
    });
}

#[test]
fn the_current_time_is_the_system_clocks() {
    let clock = || SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_millis() as i64;
    let before = clock();
    let now = rows(sql!("SELECT NOW() AS instant, UNIX_TIMESTAMP() AS seconds")).remove(0);
    let after = clock();
    assert!((before..=after).contains(&now.instant.epoch_millis()));
    assert!((before / 1000..=after / 1000).contains(&now.seconds));
}

#[test]
fn a_text_without_a_date_is_null() {
    assert_eq!(printed(sql!("SELECT TO_DATE('soon', 'dd/MM/yyyy')")), ["+I[null]"]);
}

#[test]
fn a_computed_pattern_that_is_none_is_named() {
    let query = sql!("SELECT FROM_UNIXTIME(0, :pattern)", pattern: &str = "yyyy-MM-ddTHH");
    let message = run(query).1.unwrap_err().to_string();
    let expected = "\"yyyy-MM-ddTHH\" is no date pattern: the letter `T` has no meaning";
    assert!(message.contains(expected), "{message}");
}

#[test]
fn a_formatted_time_changes_with_its_period_and_its_pattern() {
    let rows = [
        (-1, "dd"),
        (0, "dd"),
        (86_399_999, "dd"),
        (86_399_999, "HH"),
        (82_799_999, "HH"),
        (59_999, "mm"),
        (60_000, "mm"),
        (60_001, "SSS"),
        (60_002, "SSS"),
    ];
    let rows = rows.map(|(millis, pattern)| (crate::support::at(millis), pattern));
    let query = sql!("SELECT DATE_FORMAT(f0, f1) FROM t", t: (chrono::NaiveDateTime, &str) = rows);
    assert_eq!(
        crate::support::printed(query),
        ["31", "01", "01", "23", "22", "00", "01", "001", "002"].map(|text| format!("+I[{text}]"))
    );
}

#[test]
fn a_date_or_a_zone_that_does_not_exist_gives_null() {
    let query = sql!(
        "SELECT TO_DATE(d, 'yyyy-MM-dd'), TO_TIMESTAMP(d || ' 10:00:00'), TO_TIMESTAMP(d, 'yyyy-MM-dd'), TRY_CAST(d AS TIMESTAMP(0)),
           CONVERT_TZ('2024-01-01 10:00:00', 'UTC', zone) FROM t",
        t(d, zone): (&str, &str) = [("2024-02-29", "+02:00"), ("2023-02-29", "Europe/Pariss"), ("2023-25-01", "")],
    );
    let none = "+I[null, null, null, null, null]";
    assert_eq!(
        printed(query),
        [
            "+I[2024-02-29, 2024-02-29T10:00, 2024-02-29T00:00, 2024-02-29T00:00, 2024-01-01 12:00:00]",
            none,
            none
        ]
    );
    let micros =
        sql!("SELECT UNIX_TIMESTAMP('1970-01-01 00:00:07.123456', 'yyyy-MM-dd HH:mm:ss.SSSSSS')");
    assert_eq!(printed(micros), ["+I[7]"]);
}

#[test]
fn a_day_on_which_the_clocks_change_has_one_start() {
    let query = sql!(
        "SET 'table.local-time-zone' = 'Europe/Berlin';
         SELECT DISTINCT FLOOR(CAST(wall AS TIMESTAMP_LTZ(3)) TO DAY), CEIL(CAST(wall AS TIMESTAMP_LTZ(3)) TO DAY) FROM t",
        t(wall): (&str,) = [("2024-03-31 01:00:00",), ("2024-03-31 12:00:00",)],
    );
    assert_eq!(printed(query), ["+I[2024-03-30T23:00:00Z, 2024-03-31T22:00:00Z]"]);
}
