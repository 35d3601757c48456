//! The values of the options that state how a format's numbers and dates are written.

use super::Kind;

pub const POINT: &str = ".";
pub const COMMA: &str = ",";
pub const DAY_FIRST: &str = "day-first";
pub const MONTH_FIRST: &str = "month-first";

pub(super) const DECIMAL_MARKS: Kind = Kind::Choice(&[POINT, COMMA]);
pub(super) const DATE_ORDERS: Kind = Kind::Choice(&[DAY_FIRST, MONTH_FIRST]);
