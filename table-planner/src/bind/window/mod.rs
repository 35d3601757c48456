//! The window functions and their lengths, in either of their spellings.

mod group;
mod table;

pub(super) use group::group_window_function;
use table_core::TypeKind;
use table_core::temporal::MILLIS_PER_DAY;

use super::Binder;
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::expr::Column;
use crate::logical::{Spelling, Window, WindowKind};
use crate::syntax::ast;
use crate::text::{Text, term, text};

/// The runtime adds lengths to times without looking for an overflow.
const MAX_DAYS: i64 = 1_000_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum WindowFunction {
    Tumble,
    Hop,
    Cumulate,
    Session,
}

impl WindowFunction {
    pub const ALL: [Self; 4] = [Self::Tumble, Self::Hop, Self::Cumulate, Self::Session];

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|function| function.name().eq_ignore_ascii_case(name))
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Tumble => "TUMBLE",
            Self::Hop => "HOP",
            Self::Cumulate => "CUMULATE",
            Self::Session => "SESSION",
        }
    }

    /// The names of its lengths. An `OFFSET` may be left out.
    fn lengths(self) -> &'static [&'static str] {
        match self {
            Self::Tumble => &["SIZE", "OFFSET"],
            Self::Hop => &["SLIDE", "SIZE", "OFFSET"],
            Self::Cumulate => &["STEP", "SIZE", "OFFSET"],
            Self::Session => &["GAP"],
        }
    }

    fn required(self) -> &'static [&'static str] {
        self.lengths().strip_suffix(&["OFFSET"]).unwrap_or(self.lengths())
    }

    fn usage(self, span: Span, first: &str) -> Diagnostic {
        let lengths = self.required().iter().map(|name| format!(", {}", name.to_lowercase()));
        Diagnostic::new(span, format!("these are not the arguments of `{}`", self.name()))
            .help(format!("write `{}({first}{})`", self.name(), lengths.collect::<String>()))
            .note(text!("a length is written like {}", term::TEN_SECONDS))
    }
}

impl Binder<'_> {
    fn window(
        &mut self,
        function: WindowFunction,
        (time, time_span): (Column, Span),
        lengths: &[&ast::Expr],
        spelling: Spelling,
        span: Span,
    ) -> Result<Window> {
        if let Some(kind) = of_rows(function, lengths)? {
            return Ok(Window::new(kind, time, spelling, [span, time_span], &mut self.ids));
        }
        let millis =
            lengths.iter().zip(function.lengths()).map(|(length, name)| self.length(length, name));
        let millis = millis.collect::<Result<Vec<i64>>>()?;
        if !time.data_type.kind.is_timestamp() {
            let message = format!(
                "a window needs a timestamp, and `{}` is {}",
                time.id.name, time.data_type.kind
            );
            return Err(Diagnostic::new(time_span, message)
                .help("name the table's event time; `#[table(rowtime)]` makes one of a timestamp, or of milliseconds since 1970")
                .help(Text::only_in_sql("in `CREATE TABLE`, compute a column with `TO_TIMESTAMP_LTZ(millis, 3)`, and give it a `WATERMARK`")));
        }
        let offset = millis.get(function.required().len()).copied().unwrap_or(0);
        let kind = match (function, &millis[..]) {
            (WindowFunction::Tumble, &[size, ..]) if offset.abs() >= size => {
                return Err(Diagnostic::new(
                    lengths[1].span,
                    "the offset of `TUMBLE` must be shorter than its size",
                )
                .related(lengths[0].span, "the size"));
            }
            (WindowFunction::Cumulate, &[step, size, ..]) if size % step != 0 => {
                return Err(Diagnostic::new(
                    lengths[1].span,
                    "the size of `CUMULATE` must be a multiple of its step",
                )
                .related(lengths[0].span, "the step"));
            }
            (WindowFunction::Hop, &[slide, size, ..]) => WindowKind::Hop { slide, size, offset },
            (WindowFunction::Cumulate, &[step, size, ..]) => {
                WindowKind::Cumulate { step, size, offset }
            }
            (WindowFunction::Tumble, _) => WindowKind::Tumble { size: millis[0], offset },
            _ => WindowKind::Session { gap: millis[0] },
        };
        Ok(Window::new(kind, time, spelling, [span, time_span], &mut self.ids))
    }

    fn length(&mut self, length: &ast::Expr, name: &str) -> Result<i64> {
        let value = self.within(Vec::new(), "a window", |binder| binder.expr(length))?;
        let error = |problem: &str| {
            Diagnostic::new(length.span, format!("a window's {} {problem}", name.to_lowercase()))
        };
        match value.as_millis() {
            Some(millis) if millis.saturating_abs() > MAX_DAYS * MILLIS_PER_DAY => {
                Err(error(&format!("is longer than the limit of {MAX_DAYS} days")))
            }
            Some(millis) if millis > 0 || name == "OFFSET" => Ok(millis),
            Some(_) => Err(error("must be above zero")),
            None if *value.sql_type() == TypeKind::IntervalMonths => {
                Err(error("cannot be in months or years, which differ in length")
                    .help("write a number of days"))
            }
            None => Err(error("must be an interval literal")
                .help(text!("write it like {}", term::TEN_SECONDS))),
        }
    }
}

/// `None` if the lengths are of time.
fn of_rows(function: WindowFunction, lengths: &[&ast::Expr]) -> Result<Option<WindowKind>> {
    let rows = |length: &ast::Expr| match length.kind {
        ast::ExprKind::Literal(ast::Literal::Rows(count)) => Some(count),
        _ => None,
    };
    let Some(counted) = lengths.iter().find(|length| rows(length).is_some()) else {
        return Ok(None);
    };
    if function == WindowFunction::Session {
        return Err(Diagnostic::new(counted.span, "the gap of a session is a length of time")
            .help(text!("write it like {}", term::TEN_SECONDS)));
    }
    let counts = lengths.iter().map(|length| match rows(length) {
        Some(0) => Err(Diagnostic::new(length.span, "a window needs at least one row")),
        Some(count) => Ok(count),
        None => Err(Diagnostic::new(
            length.span,
            "a window's size and slide are both of rows, or both of time",
        )),
    });
    let counts = counts.collect::<Result<Vec<_>>>()?;
    Ok(Some(WindowKind::Rows { slide: counts[0], size: counts[counts.len() - 1] }))
}
