//! `UNION`, `INTERSECT`, `EXCEPT` and `DISTINCT`.

use table_core::DataType;

use super::query::same_width;
use super::{Binder, Field, Relation};
use crate::diagnostic::{Result, Span, all};
use crate::expr::{Column, ColumnSet};
use crate::function::cast::conform;
use crate::logical::{Aggregation, Node, Plan, SetOperation, SetRule};
use crate::syntax::ast::{self, SetOperator};

impl Binder<'_> {
    pub(super) fn set_operation(
        &mut self,
        set: &ast::SetOperation,
        wanted: Option<&[DataType]>,
    ) -> Result<Relation> {
        let operands = all(set.operands.iter().map(|operand| self.query_into(operand, wanted)))?;
        let widths = operands
            .iter()
            .zip(&set.operands)
            .map(|(bound, query)| (bound.fields.len(), query.span));
        same_width(widths, "query")?;
        let mut fields = Vec::new();
        for (index, first) in operands[0].fields.iter().enumerate() {
            let sides = operands
                .iter()
                .map(|side| (&side.fields[index].column.data_type, side.fields[index].span));
            let column =
                self.common_column(&first.name, sides, "the queries' columns in this position")?;
            let values: Vec<_> =
                operands.iter().map(|side| side.fields[index].column.expr()).collect();
            self.set_variants(&column.expr(), self.variants_of_any(values.iter().collect()));
            fields.push(Field { column, ..first.clone() });
        }
        let inputs = all(operands.into_iter().map(|side| self.converted(side, &fields)))?;
        let (span, rule) = (
            set.op_span,
            match (set.op, set.all) {
                (SetOperator::Union, all) => {
                    let union = Relation::of(Node::Union { inputs, span: set.op_span }, fields);
                    return Ok(if all { union } else { union.distinct(set.op_span) });
                }
                (SetOperator::Intersect, false) => SetRule::Intersect,
                (SetOperator::Intersect, true) => SetRule::IntersectAll,
                (SetOperator::Except, false) => SetRule::Except,
                (SetOperator::Except, true) => SetRule::ExceptAll,
            },
        );
        let columns: Vec<Column> = fields.iter().map(|field| field.column.clone()).collect();
        let combined = inputs.into_iter().reduce(|left, right| {
            let operation =
                SetOperation { rule, inputs: [left, right], columns: columns.clone(), span };
            (Plan::new(Node::SetOperation(operation), columns.clone()), columns.clone())
        });
        Ok(Relation { plan: combined.expect("a set operation has operands").0, fields })
    }

    /// The relation's plan, and its columns in the types of `wanted`.
    fn converted(&mut self, relation: Relation, wanted: &[Field]) -> Result<(Plan, Vec<Column>)> {
        let mut definitions = Vec::new();
        let columns = all(relation.fields.iter().zip(wanted).map(|(field, wanted)| {
            let kind = &wanted.column.data_type.kind;
            let nullable = field.column.data_type.nullable;
            let value = conform(
                field.column.expr(),
                &kind.clone().nullable_if(nullable),
                self.context(field.span),
            )?;
            Ok(self.column_for(&field.name, value, &mut definitions))
        }))?;
        Ok((relation.plan.extend(definitions), columns))
    }
}

impl Relation {
    /// Each of its rows once: an aggregate by all its columns, with nothing to compute.
    pub(super) fn distinct(self, span: Span) -> Self {
        let mut seen = ColumnSet::new();
        let columns = self.fields.iter().map(|field| &field.column);
        let keys = columns.filter(|column| seen.insert(column.id.clone())).cloned().collect();
        let plan = Plan::aggregate(Aggregation::new(self.plan, keys, span));
        Self { plan, ..self }
    }
}
