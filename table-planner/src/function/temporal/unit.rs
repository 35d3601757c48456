//! The unit of time that a call names.

use table_core::temporal::Unit;

use crate::diagnostic::{Diagnostic, Result, Span, quoted_list};
use crate::expr::Argument;
use crate::function::Operand;
use crate::rust::Setup;

#[derive(Clone, Copy)]
pub(super) struct NamedUnit {
    pub name: &'static str,
    pub unit: Unit,
    path: &'static str,
}

macro_rules! units {
    ($($name:literal $unit:ident),*) => {
        &[$(NamedUnit {
            name: $name,
            unit: Unit::$unit,
            path: concat!("calendar::Unit::", stringify!($unit)),
        }),*]
    };
}

const UNITS: &[NamedUnit] = units! {
    "MILLENNIUM" Millennium, "CENTURY" Century, "DECADE" Decade, "YEAR" Year, "ISOYEAR" IsoYear,
    "QUARTER" Quarter, "MONTH" Month, "WEEK" Week, "DAY" Day, "DOW" DayOfWeek,
    "ISODOW" IsoDayOfWeek, "DOY" DayOfYear, "HOUR" Hour, "MINUTE" Minute, "SECOND" Second,
    "MILLISECOND" Millisecond, "MICROSECOND" Microsecond, "NANOSECOND" Nanosecond, "EPOCH" Epoch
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
        Argument::Setup(Setup::Path(self.path))
    }
}
