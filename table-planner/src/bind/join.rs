//! `JOIN` with `ON`, `USING` or `NATURAL`, and the comma.

use super::as_of::split_as_of;
use super::scope::find;
use super::{Binder, Field, Relation};
use crate::diagnostic::{Diagnostic, Result, all, both};
use crate::expr::{Column, Comparison, Expr};
use crate::function::cast::cast;
use crate::function::{Operand, common_type_of};
use crate::logical::{Join, JoinKind};
use crate::syntax::Dialect;
use crate::syntax::ast::{self, Ident, JoinCondition};
use crate::text::{term, text};

/// A name of `USING`, with its field on each side.
type Shared = (Ident, [Field; 2]);

impl Binder<'_> {
    pub(super) fn join(&mut self, join: &ast::Join) -> Result<Relation> {
        let split = split_as_of(join);
        let (left, right) = self.join_sides(split.as_ref().map_or(join, |(plain, ..)| plain))?;
        let as_of =
            split.map(|(_, time, table)| self.as_of(&time, table, [&left, &right])).transpose()?;
        // A chain needs no name for a table, so there only a column can be ambiguous.
        if self.settings.dialect == Dialect::Sql {
            refuse_repeated_table(&left.fields, &right.fields)?;
        }
        let shared = shared_columns(join, [&left.fields, &right.fields])?;
        let kind = match join.kind {
            ast::JoinKind::Inner => JoinKind::Inner,
            ast::JoinKind::Left => JoinKind::Left,
            ast::JoinKind::Right => JoinKind::Right,
            ast::JoinKind::Full => JoinKind::Full,
        };
        let plan = self.within([&left.fields[..], &right.fields].concat(), term::ON, |binder| {
            let condition = match &join.condition {
                JoinCondition::On(condition) => binder.predicate(condition, term::ON)?,
                _ => Expr::all(all(shared.iter().map(|shared| binder.shared_equality(shared)))?),
            };
            let join = Join::new(kind, left.plan, right.plan, condition, join.op_span);
            match as_of {
                Some(as_of) => binder.joined_as_of(join, as_of),
                None => binder.joined(join),
            }
        })?;

        let mut definitions = Vec::new();
        let mut fields =
            all(shared.iter().map(|shared| self.merged(shared, kind, &mut definitions)))?;
        for (side, own) in [left.fields, right.fields].into_iter().enumerate() {
            let is_merged = |field: &Field| {
                shared.iter().any(|(name, merged)| {
                    name.name == field.name && merged[side].table == field.table
                })
            };
            fields.extend(own.into_iter().map(|field| Field {
                column: field.column.nullable_if(kind.pads()[side]),
                needs_table: field.needs_table || is_merged(&field),
                ..field
            }));
        }
        self.counted(Relation { plan: plan.extend(definitions), fields }, join.op_span)
    }

    fn shared_equality(&self, (name, sides): &Shared) -> Result<Expr> {
        let operands =
            sides.each_ref().map(|field| Operand { expr: field.column.expr(), span: field.span });
        self.check_variants(&operands[0], &operands[1])?;
        Comparison::Equal.apply(operands, name.span, self.context(name.span))
    }

    /// The one column that a name of `USING` stands for. It is a side's own where that is enough.
    fn merged(
        &mut self,
        (name, sides): &Shared,
        kind: JoinKind,
        definitions: &mut Vec<(Column, Expr)>,
    ) -> Result<Field> {
        let types = sides.iter().map(|field| (&field.column.data_type.kind, field.span));
        let common = common_type_of(types, format!("the columns `{}`", name.name), name.span)?;
        let [left, right] = [0, 1].map(|side| {
            let column = sides[side].column.nullable_if(kind.pads()[side]);
            cast(column.expr(), &common, self.context(name.span))
        });
        let (left, right) = (left?, right?);
        let value = match kind {
            JoinKind::Full => Expr::coalesce(left, [right]),
            JoinKind::Right => right,
            JoinKind::Inner if left.is_nullable() && !right.is_nullable() => right,
            _ => left,
        };
        let column = self.column_for(&name.name, value, definitions);
        Ok(Field::new(&name.name, column, name.span))
    }
}

fn shared_columns(join: &ast::Join, sides: [&[Field]; 2]) -> Result<Vec<Shared>> {
    let visible = |side: usize| sides[side].iter().filter(|field| !field.needs_table);
    let mut names: Vec<Ident> = match &join.condition {
        JoinCondition::Using(names) => names.clone(),
        JoinCondition::Natural => visible(0)
            .filter(|left| visible(1).any(|right| right.name == left.name))
            .map(|field| Ident { name: field.name.clone(), span: join.op_span })
            .collect(),
        JoinCondition::None | JoinCondition::On(_) => Vec::new(),
    };
    let mut seen = std::collections::BTreeSet::new();
    names.retain(|name| seen.insert(name.name.clone()));
    let field = |name: &Ident, side: usize| {
        let word = ["left", "right"][side];
        // Of several tables that have the column, Flink takes the first.
        let table = visible(side).find(|field| field.name == name.name).map(|field| &field.table);
        find(visible(side).filter(|field| Some(&field.table) == table), name)?.cloned().ok_or_else(
            || {
                Diagnostic::new(name.span, format!("the {word} side has no column `{}`", name.name))
                    .suggest(&name.name, "columns", visible(side).map(|field| field.name.as_str()))
            },
        )
    };
    all(names.into_iter().map(|name| {
        let (left, right) = both(field(&name, 0), field(&name, 1))?;
        Ok((name, [left, right]))
    }))
}

fn refuse_repeated_table(left: &[Field], right: &[Field]) -> Result<()> {
    for field in right {
        if let Some(table) = &field.table
            && let Some(first) = left.iter().find(|other| other.is_of(table))
        {
            return Err(Diagnostic::new(
                field.span,
                format!("there are two tables named `{table}`"),
            )
            .related(first.span, "the first")
            .help(text!("give one of them another name with {}", term::AS)));
        }
    }
    Ok(())
}
