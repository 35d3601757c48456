//! Literals, and the units of intervals.

use table_core::temporal::{MILLIS_PER_DAY, MILLIS_PER_HOUR, MILLIS_PER_MINUTE, MILLIS_PER_SECOND};

use super::Parser;
use crate::diagnostic::{Diagnostic, Result};
use crate::syntax::ast::*;
use crate::syntax::lexer::TokenKind;

/// A unit of an interval.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Unit {
    name: &'static str,
    /// In months if `is_calendar`, and else in milliseconds.
    size: i64,
    pub is_calendar: bool,
    /// What stands before this field when it is not the first, as in `'1 02:03'`.
    separator: Option<char>,
}

const fn unit(name: &'static str, size: i64, is_calendar: bool, separator: Option<char>) -> Unit {
    Unit { name, size, is_calendar, separator }
}

const UNITS: [Unit; 9] = [
    unit("YEAR", 12, true, None),
    unit("MONTH", 1, true, Some('-')),
    unit("DAY", MILLIS_PER_DAY, false, None),
    unit("HOUR", MILLIS_PER_HOUR, false, Some(' ')),
    unit("MINUTE", MILLIS_PER_MINUTE, false, Some(':')),
    unit("SECOND", MILLIS_PER_SECOND, false, Some(':')),
    unit("QUARTER", 3, true, None),
    unit("WEEK", 7 * MILLIS_PER_DAY, false, None),
    unit("MILLISECOND", 1, false, None),
];

impl Parser<'_> {
    pub(super) fn literal(&mut self) -> Result<Option<Literal>> {
        let typed = [
            ("DATE", Literal::Date as fn(String) -> Literal),
            ("TIME", Literal::Time),
            ("TIMESTAMP", Literal::Timestamp),
            ("TIMESTAMP_LTZ", Literal::TimestampLtz),
            ("TIMESTAMP WITH LOCAL TIME ZONE", Literal::TimestampLtz),
        ];
        for (phrase, literal) in typed {
            if self.is_text_ahead(phrase.split(' ').count()) && self.eat(phrase) {
                return Ok(Some(literal(self.text()?.value)));
            }
        }
        let sign = usize::from(self.is_ahead(1, "-") || self.is_ahead(1, "+"));
        let has_amount = self.is_text_ahead(1 + sign) || self.token(1).kind == TokenKind::Number;
        if has_amount && self.eat("INTERVAL") {
            return self.interval().map(Some);
        }
        Ok(match self.token(0).kind.clone() {
            TokenKind::Number => Some(self.number("")),
            TokenKind::Text(_) => Some(Literal::Text(self.continued_text()?)),
            TokenKind::Bytes(bytes) => {
                self.advance();
                Some(Literal::Bytes(bytes))
            }
            _ => self.eat_choice(&[
                ("NULL", Literal::Null),
                ("TRUE", Literal::Boolean(true)),
                ("FALSE", Literal::Boolean(false)),
                ("UNKNOWN", Literal::Unknown),
            ]),
        })
    }

    pub(super) fn number(&mut self, sign: &str) -> Literal {
        let written = format!("{sign}{}", self.written());
        self.advance();
        if written.contains(['e', 'E']) {
            Literal::Approximate(written)
        } else {
            Literal::Exact(written)
        }
    }

    /// A string goes on in one that starts on a later line.
    fn continued_text(&mut self) -> Result<String> {
        let Text { mut value, mut span } = self.text()?;
        while self.is_text_ahead(0) && self.sql[span.end..self.span().start].contains('\n') {
            let next = self.text()?;
            value.push_str(&next.value);
            span = next.span;
        }
        Ok(value)
    }

    fn interval(&mut self) -> Result<Literal> {
        let is_negated = self.eat_any(&["-", "+"]) == Some("-");
        let amount = match self.token(0).kind {
            TokenKind::Number => Text { value: self.written().to_owned(), span: self.advance() },
            _ => self.text()?,
        };
        self.interval_of(&amount, is_negated)
    }

    /// Reads the units that follow the amount.
    fn interval_of(&mut self, amount: &Text, is_negated: bool) -> Result<Literal> {
        let units = self.interval_units().map_err(|error| match amount.value.split_once(' ') {
            Some((_, unit)) if unit.starts_with(char::is_alphabetic) => {
                let ours = as_intervals(&amount.value).unwrap_or("INTERVAL '10' SECOND".into());
                Diagnostic::new(amount.span, "the unit of an interval stands after the quotes")
                    .help(format!("write it like `{ours}`"))
            }
            _ => error,
        })?;
        interval_literal(&amount.value, units, is_negated).ok_or_else(|| {
            let example: String = units[1..]
                .iter()
                .flat_map(|unit| unit.separator)
                .flat_map(|s| [s, '0', '2'])
                .collect();
            Diagnostic::new(amount.span, "this is no amount for the interval's unit")
                .help(format!("write it like '1{example}'"))
        })
    }

    /// The fields of `DAY` or `DAY(3) TO SECOND`, from the largest to the smallest.
    pub(super) fn interval_units(&mut self) -> Result<&'static [Unit]> {
        let first = self.interval_unit()?;
        let start = self.span();
        let last = self.after("TO", Self::interval_unit)?.unwrap_or(first);
        let units = UNITS.get(first..=last).filter(|units| !units.is_empty());
        units.filter(|units| units[1..].iter().all(|unit| unit.separator.is_some())).ok_or_else(
            || {
                Diagnostic::new(self.since(start), "no interval spans these units")
                    .help("write `YEAR TO MONTH`, or a range within `DAY TO SECOND`")
            },
        )
    }

    pub(super) fn is_at_interval_unit(&self) -> bool {
        UNITS.iter().any(|unit| self.is_at(unit.name))
    }

    /// `CAST(5 AS INTERVAL DAY)` is `INTERVAL '5' DAY`, though a column's 5 is milliseconds there.
    pub(super) fn number_as_interval(&mut self) -> Result<Option<Literal>> {
        let sign = usize::from(self.is_at("-"));
        let is_such = self.token(sign).kind == TokenKind::Number
            && self.is_ahead(sign + 1, "AS")
            && self.is_ahead(sign + 2, "INTERVAL");
        if !is_such {
            return Ok(None);
        }
        let is_negated = self.eat("-");
        let amount = Text { value: self.written().to_owned(), span: self.advance() };
        self.expect("AS INTERVAL")?;
        self.interval_of(&amount, is_negated).map(Some)
    }

    fn interval_unit(&mut self) -> Result<usize> {
        let index =
            UNITS.iter().position(|u| self.eat(u.name) || self.eat(&format!("{}S", u.name)));
        let index = index.ok_or_else(|| self.expected("a unit, such as `SECOND` or `DAY`"))?;
        if self.is_at("(") {
            self.list_in_parentheses(Self::unsigned)?;
        }
        Ok(index)
    }
}

/// `None` if there is no such unit, and `Some(None)` if `written` is no amount of it.
pub(super) fn interval_in(unit: &str, written: &str) -> Option<Option<Literal>> {
    let unit = UNITS.iter().find(|known| known.name.eq_ignore_ascii_case(unit))?;
    Some(interval_literal(written, &[*unit], false))
}

fn interval_literal(written: &str, units: &[Unit], is_negated: bool) -> Option<Literal> {
    let total =
        interval_amount(written, units).map(|total| if is_negated { -total } else { total })?;
    if units[0].is_calendar {
        total.try_into().ok().map(Literal::IntervalMonths)
    } else {
        Some(Literal::IntervalMillis(total))
    }
}

fn interval_amount(written: &str, units: &[Unit]) -> Option<i64> {
    let written = written.trim();
    let mut rest = written.strip_prefix(['+', '-']).unwrap_or(written);
    let mut total: i64 = 0;
    for (index, unit) in units.iter().enumerate() {
        if index > 0 {
            rest = rest.strip_prefix(unit.separator?)?;
        }
        let after_digits = rest.trim_start_matches(|c: char| c.is_ascii_digit());
        let count: i64 = rest[..rest.len() - after_digits.len()].parse().ok()?;
        let amount = count.checked_mul(unit.size)?;
        if index > 0 && amount >= units[index - 1].size {
            return None;
        }
        (total, rest) = (total.checked_add(amount)?, after_digits);
    }
    if !rest.is_empty() {
        let digits = rest.strip_prefix('.').filter(|_| units[units.len() - 1].name == "SECOND")?;
        digits.bytes().all(|byte| byte.is_ascii_digit()).then_some(())?;
        total = total.checked_add(format!("{digits:0<3}")[..3].parse().ok()?)?;
    }
    Some(if written.starts_with('-') { -total } else { total })
}

/// Our spelling of Postgres's `'1 hour 30 mins'`, if each part has one.
fn as_intervals(written: &str) -> Option<String> {
    let words: Vec<String> = written.split_whitespace().map(str::to_uppercase).collect();
    let parts = words.chunks(2).map(|part| {
        let [count, name] = part else { return None };
        let name = match name.as_str() {
            "MS" => "MILLISECOND",
            "M" => "MINUTE",
            "S" => "SECOND",
            name => name.strip_suffix('S').unwrap_or(name),
        };
        let unit = UNITS.iter().find(|unit| unit.name.starts_with(name))?;
        let count = count.parse::<i32>().ok()?;
        Some(format!("INTERVAL '{count}' {}", unit.name))
    });
    parts.collect::<Option<Vec<_>>>().map(|parts| parts.join(" + "))
}
