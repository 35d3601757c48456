//! The older window functions in `GROUP BY`, and `TUMBLE_START` and its kin.

use super::WindowFunction;
use crate::bind::Binder;
use crate::bind::scope::Place;
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::expr::{Column, Expr};
use crate::function::temporal::processing_time;
use crate::logical::{Spelling, Window, WindowKind};
use crate::syntax::ast;
use crate::text::{term, text};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::bind) enum WindowPart {
    Start,
    End,
    Rowtime,
    Proctime,
}

/// Reads `TUMBLE` or `TUMBLE_START`, in upper case.
pub(in crate::bind) fn group_window_function(
    name: &str,
) -> Option<(WindowFunction, Option<WindowPart>)> {
    let (function, part) = match name.split_once('_') {
        None => (name, None),
        Some((function, "START")) => (function, Some(WindowPart::Start)),
        Some((function, "END")) => (function, Some(WindowPart::End)),
        Some((function, "ROWTIME")) => (function, Some(WindowPart::Rowtime)),
        Some((function, "PROCTIME")) => (function, Some(WindowPart::Proctime)),
        Some(_) => return None,
    };
    Some((
        WindowFunction::named(function).filter(|function| *function != WindowFunction::Cumulate)?,
        part,
    ))
}

impl Binder<'_> {
    /// `definitions` are those of the grouping, which get a column for a call of `PROCTIME()`.
    pub(in crate::bind) fn group_window(
        &mut self,
        function: WindowFunction,
        call: &ast::Call,
        definitions: &mut Vec<(Column, Expr)>,
        span: Span,
    ) -> Result<Window> {
        let [time, lengths @ ..] = &call.arguments[..] else {
            return Err(function.usage(span, "time_column"));
        };
        if lengths.len() != function.required().len() {
            return Err(function.usage(span, "time_column"));
        }
        let value = self.at(Place::Rows("a window".into()), |binder| binder.expr(time))?;
        if value.as_column().is_none() && !value.is_processing_time() {
            return Err(Diagnostic::new(
                time.span,
                "a window needs a time attribute, and this is an expression",
            )
            .help("make it a computed column of the table, with a `WATERMARK`"));
        }
        let column = self.shared_column("proctime", value, definitions);
        let lengths: Vec<_> = lengths.iter().collect();
        self.window(
            function,
            (column, time.span),
            &lengths,
            Spelling::Group { rowtime: None },
            span,
        )
    }

    /// `TUMBLE_START(…)` and its kin, or a window function that is not in `GROUP BY`.
    pub(in crate::bind) fn group_window_part(
        &mut self,
        function: WindowFunction,
        part: Option<WindowPart>,
        call: &ast::Call,
        span: Span,
    ) -> Result<Expr> {
        let name = function.name();
        let Some(part) = part else {
            return Err(Diagnostic::new(
                span,
                text!("`{name}` can stand only in {} or `FROM`", term::GROUP_BY),
            )
            .help(format!(
                "for the window's bounds, write `{name}_START(…)` and `{name}_END(…)`"
            )));
        };
        let grouping = self.scope().grouping.as_ref();
        let mut definitions =
            grouping.map(|grouping| grouping.definitions.clone()).unwrap_or_default();
        let wanted = self.group_window(function, call, &mut definitions, span)?;
        let error = Diagnostic::new(
            span,
            text!("this needs `{name}` with the same arguments in {}", term::GROUP_BY),
        );
        let scope = self.scope();
        match scope.grouping.as_mut().and_then(|grouping| grouping.window.as_mut()) {
            Some(window) if window.kind != wanted.kind || window.time != wanted.time => {
                Err(error.related(window.span, "the query's window"))
            }
            Some(Window { kind: WindowKind::Rows { .. }, .. }) if part != WindowPart::Proctime => {
                Err(Diagnostic::new(span, "a window of a number of rows has no bounds in time"))
            }
            Some(window) if scope.place == Place::Groups => Ok(match part {
                WindowPart::Start => window.start.expr(),
                WindowPart::End => window.end.expr(),
                WindowPart::Rowtime => {
                    window.spelling = Spelling::Group { rowtime: Some(span) };
                    window.last.expr()
                }
                WindowPart::Proctime => processing_time(),
            }),
            Some(_) => {
                Err(Diagnostic::new(span, "the bounds of a window are known only after grouping")
                    .help(text!(
                        "use them in {} or in {}, outside of any aggregate function",
                        term::SELECT_LIST,
                        term::HAVING
                    )))
            }
            None => Err(error),
        }
    }
}
