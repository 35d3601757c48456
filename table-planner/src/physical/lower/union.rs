//! `UNION ALL`.

use super::retention::Growth;
use super::stream::Stream;
use super::traits::Traits;
use super::window::close_together;
use super::{Lowering, NewNode};
use crate::diagnostic::{Diagnostic, Result, Span, all};
use crate::expr::{Column, Expr, ExprKind};
use crate::logical::{Plan, Window};
use crate::physical::operator::{Axis, Operator};
use crate::physical::{Layout, Side, Tree};
use crate::text::{Text, text};

/// An input's rows, with its column for each of the union's.
type Arm<'a> = (Stream, &'a [Column]);

impl Lowering<'_> {
    pub(super) fn union(
        &mut self,
        inputs: &[(Plan, Vec<Column>)],
        columns: &[Column],
        span: Span,
    ) -> Result<Stream> {
        let arms: Vec<Arm<'_>> =
            all(inputs.iter().map(|(plan, own)| Ok((self.lower(plan)?, &own[..]))))?;
        let mut traits = Traits {
            updates: arms.iter().find_map(|(stream, _)| stream.traits.updates.clone()),
            is_bounded: arms.iter().all(|(stream, _)| stream.traits.is_bounded),
            windows: shared_window(&arms, columns).into_iter().collect(),
            ..Traits::default()
        };
        for (index, column) in columns.iter().enumerate() {
            let timed = arms
                .iter()
                .filter(|(stream, own)| stream.traits.event_times.contains(&own[index].id));
            match timed.count() {
                0 if arms.iter().all(|(stream, own)| {
                    stream.traits.processing_times.contains(&own[index].id)
                }) =>
                {
                    traits.add_time(Axis::Processing, &column.id);
                }
                0 => {}
                count if count == arms.len() => drop(traits.event_times.insert(column.id.clone())),
                _ => {
                    let name = &column.id.name;
                    return Err(Diagnostic::new(
                        span,
                        format!("`{name}` is a time attribute on only some sides of this union"),
                    )
                    .help(text!(
                        "give each side a watermark, or make it a plain timestamp: {}",
                        Text::cast(name, "TIMESTAMP(3)")
                    )));
                }
            }
        }
        let inputs = arms.iter().map(|(_, own)| shared_row(own, columns)).collect();
        let node = NewNode {
            operator: Operator::Union { inputs, output: Layout::of(columns) },
            description: "UnionAll".to_owned(),
            traits,
            growth: Growth::Bounded,
        };
        let sides = (0..).map(Side::Numbered);
        Ok(self.gather(arms.into_iter().map(|(stream, _)| stream).zip(sides), node))
    }
}

/// An input's columns, read in the types that it shares with the other inputs.
pub(super) fn shared_row(own: &[Column], shared: &[Column]) -> Tree<Expr> {
    Tree::row(
        own.iter().zip(shared).map(|(own, shared)| {
            Expr::new(ExprKind::Column(own.id.clone()), shared.data_type.clone())
        }),
    )
}

/// The union's rows have a window if all its inputs have the same kind, in the same columns.
fn shared_window(arms: &[Arm<'_>], columns: &[Column]) -> Option<(Window, Axis)> {
    let renamed = |(stream, own): &Arm<'_>| {
        let (window, axis) = stream.traits.windows.first()?;
        let shared = |part: &Column| {
            own.iter().position(|own| own.id == part.id).map(|at| columns[at].clone())
        };
        let last = shared(&window.last).unwrap_or_else(|| window.last.clone());
        let (start, end) = (shared(&window.start)?, shared(&window.end)?);
        Some((Window { start, end, last, ..window.clone() }, *axis))
    };
    let windows: Vec<(Window, Axis)> = arms.iter().map(renamed).collect::<Option<_>>()?;
    let first = windows.first()?;
    let agrees = |other: &(Window, Axis)| {
        close_together(first, other)
            && (&other.0.start, &other.0.end) == (&first.0.start, &first.0.end)
    };
    windows.iter().all(agrees).then(|| first.clone())
}
