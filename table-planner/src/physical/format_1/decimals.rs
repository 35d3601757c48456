//! The migration from format 1, whose release gave computed plain decimals Flink's scales.
//!
//! A job that computes such decimals is planned a second time, with that release's types. The former
//! plan has the hashes by which old state is found, and its types say how to rescale that state.

use std::mem::discriminant;

use table_core::DataType;

use super::{ReleasedPart, drift, scales};
use crate::bindings::{Bindings, FormerColumn, RustTable, Wanted};
use crate::expr::{Expr, ExprKind};
use crate::physical::operator::StateKind;
use crate::physical::{Job, Node, PartId};
use crate::types::decimal::Digits;
use crate::types::{plain, same_rust_type};

/// Corrects the migration of each job that computes such decimals. `plan` plans the same text with other bindings.
pub(crate) fn add_migrations(
    jobs: &mut [Job],
    bindings: &Bindings,
    plan: impl FnOnce(&Bindings) -> Option<Vec<Job>>,
) {
    let reads_changed_columns = bindings.tables.iter().any(|table| !table.former.is_empty());
    if !reads_changed_columns && !jobs.iter().any(computes_plain_decimals) {
        return;
    }
    // A text that the release could not plan has no checkpoint of format 1.
    let former_jobs = plan(&former_bindings(bindings)).unwrap_or_default();
    for (job, former) in jobs.iter_mut().zip(&former_jobs) {
        migrate(job, former, bindings);
    }
}

fn computes_plain_decimals(job: &Job) -> bool {
    let scale = |value: &Expr| Digits::of(value.sql_type()).map(|digits| digits.scale);
    let computes = |part: &Expr| {
        matches!(part.kind, ExprKind::Call(_))
            && plain::has_plain(part.sql_type())
            && !matches!(part.children()[..], [operand] if scale(operand) == scale(part))
    };
    job.calcs().flat_map(|calc| calc.exprs()).any(|expr| expr.contains(&computes))
}

fn former_bindings(bindings: &Bindings) -> Bindings {
    let unmark = |data_type: &mut DataType| data_type.kind = plain::as_written(&data_type.kind);
    let mut bindings = bindings.clone();
    let target =
        if let Wanted::Struct(target) = &mut bindings.wanted { Some(target) } else { None };
    for RustTable { columns, former, .. } in
        bindings.tables.iter_mut().chain(target.map(Box::as_mut))
    {
        for FormerColumn { column, data_type, .. } in former.drain(..) {
            columns[column].value.data_type = data_type;
        }
        columns.iter_mut().for_each(|column| unmark(&mut column.value.data_type));
    }
    bindings.parameters.iter_mut().for_each(|parameter| unmark(&mut parameter.data_type));
    for function in &mut bindings.functions {
        unmark(&mut function.result);
        function.parameters.iter_mut().for_each(|parameter| unmark(&mut parameter.value.data_type));
    }
    bindings
}

fn migrate(job: &mut Job, former: &Job, bindings: &Bindings) {
    let drifting_inputs = drift::of_inputs(job, bindings);
    let nodes = align(job, former);
    let drift = nodes.as_ref().map(|nodes| drift::follow(job, former, nodes, &drifting_inputs));
    let (parts, drifting_columns) = match (nodes, drift) {
        (Some(nodes), Some(Ok(columns))) => (former_parts(job, former, &nodes), columns),
        (None, _) if !drifting_inputs.iter().flatten().any(|drifts| *drifts) => (None, Vec::new()),
        // Even state whose meaning has not changed would meet retractions that do not match it.
        _ => {
            job.migration.is_refused = true;
            spoil_meanings(job);
            return note_former_columns(job, former, &[]);
        }
    };
    job.migration.is_refused = parts.is_none();
    job.migration.parts.extend(parts.into_iter().flatten());
    note_former_columns(job, former, &drifting_columns);
}

/// The numbers that each node has in the two plans, or `None` if the plans differ in more than types.
/// A stateless step on rows that are only added is left out, since a cast can add or remove one.
fn align(job: &Job, former: &Job) -> Option<Vec<(usize, usize)>> {
    let numbers = |job: &Job| -> Vec<usize> {
        let counts = |node: &Node| node.takes_updates() || !node.operator.is_calc();
        (0..job.nodes.len()).filter(|&at| counts(&job.nodes[at])).collect()
    };
    let (own, others) = (numbers(job), numbers(former));
    let place = |job: &Job, node| {
        let part = job.migration.parts.get(&PartId::Node(node));
        part.map(|part| (part.branch, part.parameters.clone()))
    };
    let is_same = |(&at, &former_at): (&usize, &usize)| {
        let (node, other) = (&job.nodes[at], &former.nodes[former_at]);
        let names = |node: &Node| node.operator.unpadded_columns().into_iter().map(|id| id.name);
        discriminant(&node.operator) == discriminant(&other.operator)
            && names(node).eq(names(other))
            && place(job, at) == place(former, former_at)
    };
    let is_aligned = own.len() == others.len() && own.iter().zip(&others).all(is_same);
    is_aligned.then(|| own.into_iter().zip(others).collect())
}

/// `None` if the state of a part differs in more than the scales of its decimals.
fn former_parts(
    job: &Job,
    former: &Job,
    nodes: &[(usize, usize)],
) -> Option<Vec<(PartId, ReleasedPart)>> {
    let mut parts = Vec::new();
    let mut add = |part, former_part, rescaling| {
        let released = former.migration.parts.get(&former_part).cloned();
        parts.extend(released.map(|released| (part, ReleasedPart { rescaling, ..released })));
    };
    for &(node, former_node) in nodes {
        let rescaling = match job.nodes[node].state() {
            StateKind::Essential | StateKind::Auxiliary => {
                scales::of_node((job, node), (former, former_node)).ok()?
            }
            StateKind::Stateless | StateKind::Retractions => None,
        };
        add(PartId::Node(node), PartId::Node(former_node), rescaling);
    }
    if job.result.is_some() {
        add(PartId::Result, PartId::Result, scales::of_result(job, former).ok()?);
    }
    Some(parts)
}

/// Keeps all parts but the sources from finding their state.
fn spoil_meanings(job: &mut Job) {
    for (part, released) in &mut job.migration.parts {
        if !matches!(part, PartId::Input(_)) {
            released.meaning = released.meaning.map(|hash| !hash);
        }
    }
}

/// A query that reads this one needs these for its own migration.
fn note_former_columns(job: &mut Job, former: &Job, drifting: &[bool]) {
    let Some((rows, former_rows)) = job.result.as_mut().zip(former.result.as_ref()) else { return };
    for (column, (own, other)) in rows.columns.iter().zip(&former_rows.columns).enumerate() {
        let drifts = drifting.get(column) == Some(&true);
        if drifts || !same_rust_type(&own.data_type.kind, &other.data_type.kind) {
            rows.former.push(FormerColumn { column, data_type: other.data_type.clone(), drifts });
        }
    }
}
