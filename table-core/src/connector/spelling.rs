//! What the options of text formats say of how numbers and times are written.

use super::{Key, Kind};

pub const POINT: &str = ".";
pub const COMMA: &str = ",";
pub const DAY_FIRST: &str = "day-first";
pub const MONTH_FIRST: &str = "month-first";

pub const DECIMAL_MARKS: Kind = Kind::Choice(&[POINT, COMMA]);
pub const DATE_ORDERS: Kind = Kind::Choice(&[DAY_FIRST, MONTH_FIRST]);

/// Set by the planner, and no option of a script: `table.local-time-zone` is not UTC.
pub const HAS_LOCAL_ZONE: Key = Key::flag("has-local-zone");

/// Set by a source, and no option of a script: its next lines may be long in coming.
pub const IS_LIVE: Key = Key::flag("is-live");
