//! Why the meaning of a number or a date cannot be chosen, and which option chooses it.

use table_core::connector::spelling::{COMMA, DAY_FIRST, MONTH_FIRST, POINT};

use super::sample::SAMPLED_RECORDS;
use crate::codec::spelling::date::DateOrder;
use crate::codec::spelling::number::DecimalMark;

/// A mark or an order in it is the value's own.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Unclear {
    Mark,
    OtherMark(DecimalMark),
    /// The file has a decimal comma, and an earlier one was read with a point that it had not shown.
    OtherFile,
    NotTheStatedMark(DecimalMark),
    Order,
    OtherOrder(DateOrder),
    NotTheStatedOrder(DateOrder),
    /// The date ends with its year, in a column that has been taken for one of a program.
    LateOrder,
}

impl Unclear {
    /// Continues a sentence that starts with the value, which is `bare` without its quotes.
    pub fn explain(self, bare: &str, format: &str) -> String {
        let (mark_option, order_option) =
            (format!("'{format}.decimal-mark'"), format!("'{format}.date-order'"));
        let set_mark = format!(
            "set {mark_option} to '{POINT}' or '{COMMA}' \
             (on a builder, call `decimal_point()` or `decimal_comma()`)"
        );
        let set_order = format!(
            "set {order_option} to '{DAY_FIRST}' or '{MONTH_FIRST}' \
             (on a builder, call `day_first()` or `month_first()`)"
        );
        match self {
            Self::Mark => format!(
                "is ambiguous: {bare} can mean two things, since its mark may group thousands or \
                 start a fraction; {set_mark}"
            ),
            Self::OtherMark(own) => format!(
                "{}, unlike other numbers of its column; write them all in one way, or {set_mark}",
                marked(own)
            ),
            Self::OtherFile => format!(
                "is in a file with decimal commas, but an earlier file of the table was read with a \
                 decimal point, so a number such as 1.250 would mean two things; {set_mark}"
            ),
            Self::NotTheStatedMark(own) => {
                format!("{}, against {mark_option}; correct the number or the option", marked(own))
            }
            Self::Order => format!(
                "is ambiguous: the day or the month may come first, so {bare} can mean two things; \
                 {set_order}"
            ),
            Self::OtherOrder(own) => format!(
                "{}, unlike other dates of its column; write them all in one order, or {set_order}",
                ordered(own)
            ),
            Self::NotTheStatedOrder(own) => {
                format!("{}, against {order_option}; correct the date or the option", ordered(own))
            }
            Self::LateOrder => format!(
                "ends with its year, unlike its column's dates in the first {SAMPLED_RECORDS} \
                 records; {set_order}"
            ),
        }
    }
}

fn marked(mark: DecimalMark) -> &'static str {
    match mark {
        DecimalMark::Point => "has a decimal point or groups thousands with commas",
        DecimalMark::Comma => "has a decimal comma or groups thousands with points",
    }
}

fn ordered(order: DateOrder) -> &'static str {
    match order {
        DateOrder::DayFirst => "has its day first",
        DateOrder::MonthFirst => "has its month first",
    }
}
