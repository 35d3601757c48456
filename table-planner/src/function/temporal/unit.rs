//! The unit of time that a call names.

use table_core::temporal::Unit;

use crate::diagnostic::{Diagnostic, Result, Span, quoted_list};
use crate::expr::{Argument, Symbol};
use crate::function::Operand;

#[derive(Clone, Copy)]
pub(super) struct NamedUnit {
    pub name: &'static str,
    pub unit: Unit,
    symbol: Symbol,
}

macro_rules! units {
    ($($name:literal $unit:ident $symbol:ident),*) => {
        &[$(NamedUnit {
            name: $name,
            unit: Unit::$unit,
            symbol: Symbol::$symbol,
        }),*]
    };
}

const UNITS: &[NamedUnit] = units! {
    "MILLENNIUM" Millennium CalendarUnitMillennium,
    "CENTURY" Century CalendarUnitCentury,
    "DECADE" Decade CalendarUnitDecade,
    "YEAR" Year CalendarUnitYear,
    "ISOYEAR" IsoYear CalendarUnitIsoYear,
    "QUARTER" Quarter CalendarUnitQuarter,
    "MONTH" Month CalendarUnitMonth,
    "WEEK" Week CalendarUnitWeek,
    "DAY" Day CalendarUnitDay,
    "DOW" DayOfWeek CalendarUnitDayOfWeek,
    "ISODOW" IsoDayOfWeek CalendarUnitIsoDayOfWeek,
    "DOY" DayOfYear CalendarUnitDayOfYear,
    "HOUR" Hour CalendarUnitHour,
    "MINUTE" Minute CalendarUnitMinute,
    "SECOND" Second CalendarUnitSecond,
    "MILLISECOND" Millisecond CalendarUnitMillisecond,
    "MICROSECOND" Microsecond CalendarUnitMicrosecond,
    "NANOSECOND" Nanosecond CalendarUnitNanosecond,
    "EPOCH" Epoch CalendarUnitEpoch
};

impl NamedUnit {
    /// The unit that the parser made an argument of.
    pub fn written(word: &Operand, user: &str, suits: impl Fn(Unit) -> bool) -> Result<Self> {
        Self::named(word.expr.as_text().unwrap_or_default(), word.span, user, suits)
    }

    /// `user` is what takes only the units that pass `suits`: "`FLOOR` of a TIME".
    pub fn named(name: &str, span: Span, user: &str, suits: impl Fn(Unit) -> bool) -> Result<Self> {
        let suited = || UNITS.iter().filter(|named| suits(named.unit));
        suited().find(|named| named.name == name).copied().ok_or_else(|| {
            let names = quoted_list(suited().map(|named| named.name));
            Diagnostic::new(span, format!("{user} has no unit `{name}`"))
                .note(format!("its units are {names}"))
        })
    }

    pub fn argument(self) -> Argument {
        Argument::constant(self.symbol)
    }
}
