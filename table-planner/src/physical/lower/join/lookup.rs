//! A lookup join, which asks a Rust value or a connector for the rows of each key.

use table_core::MAX_TUPLE;

use super::as_of::unequated_key;
use super::input::held_row;
use super::{describe, residual_calc};
use crate::catalog::{Origin, Watermark};
use crate::diagnostic::{Diagnostic, Result, all, quoted_list};
use crate::expr::{Column, ColumnSet, Expr};
use crate::function::Context;
use crate::function::aggregate::record;
use crate::function::cast::try_cast;
use crate::logical::{AsOf, Join, JoinCondition, JoinKind, Node, Plan, ids};
use crate::physical::explain::names;
use crate::physical::lower::stream::{Stream, widened_column};
use crate::physical::lower::{Lowering, NewNode};
use crate::physical::operator::{LookupJoin, Operator};
use crate::physical::{InputOrigin, Lookup, Producer, Step};
use crate::rust::{RustType, Setup};
use crate::text::{term, text};

/// A table as it is looked into: its scan, with its filters and projections.
struct Answers {
    plan: Plan,
    table: usize,
    scanned: Vec<Column>,
    primary_key: Option<Vec<Column>>,
}

impl Answers {
    /// `None` if the plan does more than that.
    fn of(plan: &Plan) -> Option<Self> {
        match &*plan.node {
            Node::Scan { table, .. } => Some(Self {
                plan: plan.clone(),
                table: *table,
                scanned: plan.columns.clone(),
                primary_key: None,
            }),
            Node::Watermark { input, .. } => Self::of(input),
            Node::Key { input, key, .. } => {
                Some(Self { primary_key: Some(key.clone()), ..Self::of(input)? })
            }
            Node::Extend { input, .. } | Node::Filter { input, .. } => {
                let (below, mut plan) = (Self::of(input)?, plan.clone());
                *plan.inputs_mut().remove(0) = below.plan;
                Some(Self { plan, ..below })
            }
            _ => None,
        }
    }
}

/// The value that this part of a condition equates `column` with, if it does.
fn equated<'a>(part: &'a Expr, column: &Column, table: &ColumnSet) -> Option<&'a Expr> {
    let (a, b) = part.as_equality().filter(|_| !part.is_volatile())?;
    let is_own = |own: &Expr, other: &Expr| {
        widened_column(own) == Some(&column.id) && other.columns().is_disjoint(table)
    };
    [(a, b), (b, a)].into_iter().find(|(own, other)| is_own(own, other)).map(|(_, other)| other)
}

impl Lowering<'_> {
    pub(super) fn lookup_join(
        &mut self,
        mut left: Stream,
        join: &Join,
        as_of: &AsOf,
        columns: &[Column],
    ) -> Result<Stream> {
        let answers = self.answers(join, as_of)?;
        let mut parts = join.condition.clone().into_conjuncts();
        let key_columns = self.lookup_key(&answers, &parts, join, &as_of.table.0)?;
        let (mut values, mut has_key) = (Vec::new(), Vec::new());
        for value in
            all(key_columns.iter().map(|column| self.take_key(&mut parts, column, join, as_of)))?
        {
            let column = self.ids.column("key", value.data_type.clone());
            left.steps.push(Step::Let(column.clone(), value));
            has_key.push(column.expr().is_not_null());
            values.push(column.expr().required("a lookup has been given no key", join.span));
        }
        let key = if values.len() == 1 { values.remove(0) } else { record(values) };
        let (key_type, no_key) = (key.data_type.clone(), Expr::null(key.sql_type().clone()));
        let key = Expr::case([(Expr::all(has_key), key)], no_key).nullable();

        let (right, residual) = (self.lower(&answers.plan)?, Expr::all(parts.iter().cloned()));
        let held = &residual.columns() | &ids(columns);
        let rows = [0, 1].map(|side| held_row(join, side, &held));
        let (memory, growth) =
            self.memory(&left.traits, join.state_ttl[0], "the lookup", join.span);
        let name = format!("LookupJoin by [{}] ", names(&key_columns));
        let mut traits = left.traits.clone();
        traits.keys.retain(|_| answers.primary_key.is_some());
        let operator = Operator::LookupJoin(LookupJoin {
            key,
            key_type: key_type.clone(),
            residual: residual_calc(residual, rows.each_ref(), join),
            rows,
            is_outer: join.kind == JoinKind::Left,
            memory,
        });
        let condition = JoinCondition { residual: parts, ..JoinCondition::default() };
        let description = describe(&name, join.kind, &condition);
        let stream =
            self.gather_two([left, right], NewNode { operator, description, traits, growth });
        if let (Some(input), Producer::Node(node)) =
            (self.tables[answers.table].input, stream.producer)
        {
            let lookup = Lookup { key: RustType::Value(key_type), joins: Vec::new() };
            let own = &mut self.job.inputs[input];
            if let (None, InputOrigin::Binding { scan, .. } | InputOrigin::Connector { scan, .. }) =
                (&own.lookup, &mut own.origin)
            {
                let names =
                    key_columns.iter().map(|column| Setup::text(&*column.id.name)).collect();
                *scan = Setup::Call("Scan::looked_up_by", vec![scan.clone(), Setup::Slice(names)]);
            }
            own.lookup.get_or_insert(lookup).joins.insert(0, node);
        }
        Ok(stream.held_at(self.place("the lookup", join.span)))
    }

    fn answers(
        &self,
        join: &Join,
        AsOf { table: (name, span), time_span, .. }: &AsOf,
    ) -> Result<Answers> {
        let can_answer = |answers: &Answers| {
            let read = self.tables[answers.table].read;
            matches!(read.table.origin, Origin::Rust(_))
                || read.connector.as_ref().is_some_and(|own| own.lookup().is_some())
        };
        let answers = Answers::of(&join.right).filter(can_answer).ok_or_else(|| {
            Diagnostic::new(*span, format!("`{name}` cannot be looked up"))
                .related(*time_span, "a processing time makes this a lookup join")
                .help("bind a map or a `Lookup` to its name, or join its versions by event time")
        })?;
        let table = &self.tables[answers.table].read.table;
        if table.is_changelog
            || table.producer.is_some()
            || matches!(table.watermark, Some(Watermark::Sent(_)))
        {
            return Err(Diagnostic::new(*span, format!("a lookup in `{name}` gives plain rows"))
                .help("take `Change` and `Event` out of the binding's type"));
        }
        Ok(answers)
    }

    /// The table's primary key, or else the columns that are equated with those of the left side.
    fn lookup_key(
        &mut self,
        answers: &Answers,
        parts: &[Expr],
        join: &Join,
        name: &str,
    ) -> Result<Vec<Column>> {
        let own = ids(&join.right.columns);
        let is_equated = |column: &&Column| {
            parts
                .iter()
                .filter_map(|part| equated(part, column, &own))
                .any(|value| !value.is_constant())
        };
        let key = answers
            .primary_key
            .clone()
            .unwrap_or_else(|| answers.scanned.iter().filter(is_equated).cloned().collect());
        let names: Vec<String> = key.iter().map(|column| column.id.name.to_string()).collect();
        let earlier = std::mem::replace(&mut self.tables[answers.table].lookup_key, names.clone());
        let error = |message: String| Diagnostic::new(join.span, message);
        if key.is_empty() || key.len() > MAX_TUPLE {
            Err(error(format!(
                "this join has no key of 1 to {} columns to look up in `{name}`",
                MAX_TUPLE
            ))
            .help(text!("in {}, equate a column of it with a value of the left side", term::ON)))
        } else if !earlier.is_empty() && earlier != names {
            Err(error(format!("`{name}` can be looked up by only one key"))
                .note(format!(
                    "another join looks it up by {}",
                    quoted_list(earlier.iter().map(String::as_str))
                ))
                .help("bind it a second time, under another name"))
        } else {
            Ok(key)
        }
    }

    /// Takes the column's equality out of `parts`, unless a cast to the column's type may change
    /// the value that is looked up.
    fn take_key(
        &self,
        parts: &mut Vec<Expr>,
        column: &Column,
        join: &Join,
        as_of: &AsOf,
    ) -> Result<Expr> {
        let (own, kind) = (ids(&join.right.columns), &column.data_type.kind);
        let found = parts
            .iter()
            .enumerate()
            .find_map(|(at, part)| Some((at, equated(part, column, &own)?.clone())));
        let (at, value) =
            found.ok_or_else(|| unequated_key([&*column.id.name], join, &as_of.table.0))?;
        if value.sql_type() == kind || (value.sql_type().is_text() && kind.is_text()) {
            parts.remove(at);
            return Ok(value.retyped(kind.clone()));
        }
        try_cast(value, kind, Context { zone: &self.settings.zone, span: join.span })
    }

    /// A table that is asked for keys cannot also give all its rows.
    pub(in crate::physical::lower) fn refuse_scans_of_lookups(&mut self) {
        for table in &self.tables {
            let Some(input) = table.input.map(|input| &self.job.inputs[input]) else { continue };
            if input.lookup.as_ref().is_some_and(|lookup| lookup.joins.len() < input.readers.len())
            {
                let error = Diagnostic::new(
                    table.read.span,
                    format!("`{}` is both looked up and read whole", input.table),
                )
                .help("bind it a second time, under another name");
                self.objections.push(error);
            }
        }
    }
}
