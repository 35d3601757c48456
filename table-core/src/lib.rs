//! SQL types, values and bridges of typed-table. Nothing here knows of async, I/O or syntax.
//!
//! This crate is no API, and changes in any release. Use `typed-table`, which has all that is promised.

mod bridge;
mod change;
pub mod charset;
pub mod connector;
mod data_type;
pub mod decimal;
pub mod dynamic;
mod event;
pub mod json_path;
pub mod parse;
pub mod pattern;
pub mod persist;
mod schema;
#[cfg(feature = "serde")]
pub mod serialize;
mod shape;
pub mod table;
pub mod temporal;
mod value;

pub use bridge::{AsText, Bridge, BridgeError, FromSql, ToSql, from_sql_via, to_sql_via};
pub use change::{Change, ChangeKind, PrintRow};
pub use data_type::{DataType, Field, TypeKind};
pub use decimal::Decimal;
pub use dynamic::{Datum, Row};
pub use event::{AsChanges, AsEvents, AsRows, Event, InputEvent, InputType, SinkType};
pub use schema::{Column, Schema};
pub use temporal::{Date, IntervalMillis, IntervalMonths, Time, Timestamp, TimestampLtz};
pub use value::{Gap, Lend, Map, PLACEHOLDER, Pack, Record, Ref, Texts, Value};

/// The widest tuple that is a row. The standard library's own traits stop here too.
pub const MAX_TUPLE: usize = 12;

/// The highest parallelism. Each worker is a thread, with a channel to every other.
pub const MOST_WORKERS: usize = 1024;
