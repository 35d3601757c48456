//! Advice on fields and their types.

use std::borrow::Cow;
use std::fmt::{self, Display};
use std::net::Ipv4Addr;
use std::str::FromStr;
use std::time::{Duration, Instant, SystemTime};

use chrono::{DateTime, NaiveDateTime, Utc};
use typed_table::prelude::*;
use typed_table::{Bridge, BridgeError};

use crate::support::{printed, rows};

#[test]
fn a_field_without_a_sql_type() {
    type Id = i64;

    // "put `#[derive(Table)]` or `#[derive(SqlType)]` on", "for a ROW, derive `Table`"
    #[derive(Table)]
    struct Place {
        x: i32,
        y: i32,
    }

    // "for the type of a column, derive `SqlType`"
    #[derive(SqlType)]
    enum Status {
        Open,
    }

    // "or else a type of yours that implements `Bridge`", "this needs `impl Bridge<…> for …`"
    #[derive(SqlType)]
    struct Seconds(i64);

    impl Bridge<Duration> for Seconds {
        fn from_rust(length: &Duration) -> Result<Self, BridgeError> {
            Ok(Self(length.as_secs().cast_signed()))
        }

        fn into_rust(self) -> Result<Duration, BridgeError> {
            Ok(Duration::from_secs(self.0.cast_unsigned()))
        }
    }

    #[derive(Table)]
    struct Visit {
        // "leave the field out with `#[table(skip)]`"
        #[table(skip)]
        _from: Option<Instant>,
        #[table(skip)]
        _next: Option<Box<Visit>>,
        // "`#[table(via = typed_table::AsText)]` if it has `Display` and `FromStr`"
        #[table(via = typed_table::AsText)]
        host: Ipv4Addr,
        // "write `via = Option<…>` or `via = Vec<…>`"
        #[table(via = Option<Seconds>)]
        wait: Option<Duration>,
        #[table(via = Vec<typed_table::AsText>)]
        hops: Vec<Ipv4Addr>,
        // "for an alias of a type that has one, name it", "name a type that fits"
        #[table(sql_type = "BIGINT")]
        id: Id,
        place: Place,
        status: Status,
        // "a tuple may have 1 to 12 values"
        counts: (i8, i8, i8, i8, i8, i8, i8, i8, i8, i8, i8, i8),
    }

    let visit = Visit {
        _from: None,
        _next: None,
        host: Ipv4Addr::LOCALHOST,
        wait: Some(Duration::from_secs(3)),
        hops: vec![Ipv4Addr::UNSPECIFIED],
        id: 7,
        place: Place { x: 1, y: 2 },
        status: Status::Open,
        counts: Default::default(),
    };
    let query = sql!(
        "SELECT host, `wait`, hops[1], id, t.place.y, status, t.counts.f11 FROM t",
        t: Visit = [visit],
    );
    assert_eq!(printed(query), ["+I[127.0.0.1, 3, 0.0.0.0, 7, 2, Open, 0]"]);
}

#[test]
fn a_field_of_a_remote_struct() {
    // "write another type, and read the field with `#[table(getter = function)]`"
    #[derive(Table)]
    #[table(remote = std::ops::Range<Instant>, partial)]
    struct Span {
        #[table(getter = seconds)]
        length: i64,
    }

    fn seconds(span: &std::ops::Range<Instant>) -> i64 {
        (span.end - span.start).as_secs().cast_signed()
    }

    // "for the result, use a struct of your own"
    #[derive(Table, Debug, PartialEq)]
    struct Length {
        length: i64,
    }

    let now = Instant::now();
    let spans = vec![now..now + Duration::from_secs(2); 1];
    assert_eq!(rows(sql!("SELECT * FROM t" => Length, t: Span = spans)), [Length { length: 2 }]);
}

#[test]
fn an_enum_that_is_more_than_its_names() {
    // "implement `Display` and `FromStr`, and give the enum `#[table(via = typed_table::AsText)]`",
    // "for anything else, name a stand-in"
    #[derive(SqlType, Debug, PartialEq)]
    #[table(via = typed_table::AsText)]
    enum Shape {
        Circle(i32),
    }

    impl Display for Shape {
        fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
            let Self::Circle(radius) = self;
            radius.fmt(out)
        }
    }

    impl FromStr for Shape {
        type Err = std::num::ParseIntError;

        fn from_str(text: &str) -> Result<Self, Self::Err> {
            text.parse().map(Self::Circle)
        }
    }

    // "for another type, give it a stand-in with `#[table(via = …)]`"
    #[derive(SqlType)]
    #[table(via = i32)]
    enum Level {
        High,
    }

    impl Bridge<Level> for i32 {
        fn from_rust(_: &Level) -> Result<Self, BridgeError> {
            Ok(9)
        }

        fn into_rust(self) -> Result<Level, BridgeError> {
            Ok(Level::High)
        }
    }

    // "for a table of it, write the tuple `(Shape,)`"
    let query = sql!(
        "SELECT shapes.f0, levels.f0 FROM shapes, levels" => (Shape, i32),
        shapes: (Shape,) = [(Shape::Circle(4),)],
        levels: (Level,) = [(Level::High,)],
    );
    assert_eq!(rows(query), [(Shape::Circle(4), 9)]);
}

#[test]
fn times() {
    // "write `#[table(rowtime, delay = \"…\")]`", "write it like \"500ms\", \"5s\", \"10min\", \"1h\" or \"1d\"",
    // "use `NaiveDateTime`, `DateTime<Utc>` or `SystemTime`, or an `i64` of milliseconds since 1970"
    macro_rules! event_time {
        ($($ty:ty = $value:expr, $delay:tt;)*) => {$({
            #[derive(Table)]
            struct Tick {
                #[table(rowtime, delay = $delay)]
                at: $ty,
            }
            let query = sql!(
                "SELECT COUNT(*) FROM t GROUP BY TUMBLE(`at`, INTERVAL '1' HOUR)",
                t: Tick = [Tick { at: $value }],
            );
            assert_eq!(printed(query), ["+I[1]"]);
        })*};
    }
    event_time! {
        NaiveDateTime = NaiveDateTime::default(), "500ms";
        DateTime<Utc> = DateTime::UNIX_EPOCH, "5s";
        SystemTime = SystemTime::UNIX_EPOCH, "10min";
        i64 = 0, "1h";
        i64 = 0, "1d";
    }

    // "use a `DateTime<Utc>` or a `SystemTime`, or add a column with `#[table(proctime = arrival)]`"
    #[derive(Table)]
    #[table(proctime = at)]
    struct Stamped {
        at: DateTime<Utc>,
    }

    #[derive(Table)]
    #[table(proctime = arrival)]
    struct Plain {
        id: i32,
    }

    let query = sql!(
        "SELECT YEAR(`at`) > 1970 FROM a UNION ALL SELECT YEAR(arrival) > 1970 FROM b",
        a: Stamped = [Stamped { at: DateTime::UNIX_EPOCH }],
        b: Plain = [Plain { id: 1 }],
    );
    assert_eq!(printed(query), ["+I[true]"; 2]);
}

#[test]
fn the_fields_of_a_result() {
    #[derive(Table, Debug, PartialEq)]
    struct Label {
        // "give it a type that owns its value, such as `String` or `Cow<'static, str>`"
        name: Cow<'static, str>,
        // "or make the field `Option<String>`"
        note: Option<String>,
        // "or change the field's type"
        total: i64,
    }

    let query =
        sql!("SELECT 'a' AS name, CAST(NULL AS STRING) AS note, 3000000000 AS total" => Label);
    assert_eq!(rows(query), [Label { name: "a".into(), note: None, total: 3_000_000_000 }]);

    // "to borrow them, use a struct with a lifetime", "lend rows with `.for_each(…)`"
    #[derive(Table)]
    struct Lent<'a> {
        name: &'a str,
    }

    let mut names = String::new();
    let query = sql!("SELECT 'a' AS name" => Lent<'_>);
    query.for_each(|change| names.push_str(change.row.name)).run_blocking().unwrap();
    assert_eq!(names, "a");
}
