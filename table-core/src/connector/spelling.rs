//! What the options of csv and json say of how numbers and times are written.

use super::{Key, Kind, Options};

pub const POINT: &str = ".";
pub const COMMA: &str = ",";
pub const DAY_FIRST: &str = "day-first";
pub const MONTH_FIRST: &str = "month-first";

pub(super) const DECIMAL_MARKS: Kind = Kind::Choice(&[POINT, COMMA]);
pub(super) const DATE_ORDERS: Kind = Kind::Choice(&[DAY_FIRST, MONTH_FIRST]);

/// Set by the planner, and no option of a script: `table.local-time-zone` is not UTC.
pub const HAS_LOCAL_ZONE: Key = Key::flag("has-local-zone");

/// Sets [`HAS_LOCAL_ZONE`] for a table's format, and for those of Kafka's keys and values.
pub fn with_local_zone(options: Options) -> Options {
    let flag = Options::default().with(HAS_LOCAL_ZONE, true);
    ["", "key.", "value."].into_iter().fold(options, |all, prefix| all.with_all(prefix, &flag))
}
