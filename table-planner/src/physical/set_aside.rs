//! Guards the parts of a job that can fail, if it is to go on without the rows on which they do.
//!
//! Guards are added to the finished plan, so a job that a row has stopped can resume with them.

use table_core::Field;
use table_core::persist::fingerprint;

use super::lower::Lowering;
use super::{Calc, Component, Edge, InputOrigin, Job, Node, NodeKind, Role, Side, Step, Tree};
use crate::expr::Expr;
use crate::rust::{RustType, Setup};

const LOG_LABEL: &str = "FailedRows";

#[derive(Debug)]
pub struct SetAside {
    /// The node that counts the rows. It is on no row's way, and is a node so that checkpoints hold it.
    log: usize,
    pub limit: Option<u64>,
    pub guards: Vec<Guard>,
}

/// A `failed::Guarded` in the generated code.
#[derive(Debug)]
pub struct Guard {
    pub node: usize,
    pub part: Guarded,
    /// Those that follow the guarded part.
    pub arguments: [Setup; 5],
}

/// What a guard stands around.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Guarded {
    Node,
    /// One of the stateless steps that an operator runs itself.
    Step(usize),
    /// A volatile step within its memory, which so learns that a row has given nothing.
    Remembered,
}

/// The names are those of the runtime's variants.
#[derive(Clone, Copy, PartialEq)]
enum Scope {
    Results,
    Rows,
}

/// The names are those of the runtime's variants.
#[derive(Clone, Copy, PartialEq)]
enum Updates {
    Kept,
    Paired,
    Split,
}

impl Lowering<'_> {
    pub(super) fn add_failure_log(&mut self) {
        if self.settings.sets_failed_rows_aside {
            let log = Component::new(RustType::plain("failed::FailureLog"), [Setup::FailureLog]);
            let log = self
                .add("failed_rows", NodeKind::Operator(Component { constructor: "clone", ..log }));
            self.job.set_aside =
                Some(SetAside { log, limit: self.settings.failed_row_limit, guards: Vec::new() });
        }
    }
}

pub(crate) fn add_guards(job: &mut Job) {
    let Some(mut set_aside) = job.set_aside.take() else { return };
    let log = &mut job.parts[set_aside.log];
    (log.label, log.role) = (LOG_LABEL.to_owned(), Role::Minor);
    (log.exact, log.loose) = (fingerprint(LOG_LABEL.as_bytes()), fingerprint(LOG_LABEL.as_bytes()));
    for number in 0..job.nodes.len() {
        set_aside.guards.extend(guard_steps(&job.nodes[number], number));
        if let Some(guard) = guard_node(job, number) {
            if job.nodes[number].memory.is_some() {
                let schemas = [fields_at(job, Edge::Node(number, Side::Only)), Vec::new()];
                set_aside.guards.push(Guard::new(
                    number,
                    Guarded::Remembered,
                    Scope::Rows,
                    Updates::Kept,
                    schemas,
                ));
            }
            set_aside.guards.push(guard);
            allow_deletions(job, number);
        }
    }
    job.set_aside = Some(set_aside);
}

fn guard_node(job: &mut Job, number: usize) -> Option<Guard> {
    let (node, edge) = (&job.nodes[number], Edge::Node(number, Side::Only));
    let (input, updates) = (fields_at(job, edge), halved_updates(job, number));
    let has = |test: fn(&RustType) -> bool| matches!(&node.kind, NodeKind::Operator(operator) if operator.rust_type.contains(&test));
    let calls_user = has(|part| matches!(part, RustType::Bound(_)));
    match (&node.kind, node.operator().0) {
        (NodeKind::Calc(calc), _) if !calc.exprs().any(Expr::can_fail) => None,
        (NodeKind::Calc(_), _) | (_, "Watermarks") => {
            Some(Guard::new(number, Guarded::Node, Scope::Rows, updates, [input, Vec::new()]))
        }
        (_, "FlatMap" | "LeftFlatMap") => calls_user.then(|| {
            // A row can give many, which form no pairs.
            let updates = if updates == Updates::Kept { updates } else { Updates::Split };
            Guard::new(number, Guarded::Node, Scope::Rows, updates, [input, Vec::new()])
        }),
        (_, name) if calls_user || has(|part| matches!(part, RustType::Site(_))) => {
            let output = fields_at(job, node.next?);
            let checks_rows = name == "GroupAggregate" && updates == Updates::Kept;
            if let (NodeKind::Operator(aggregate), true) =
                (&mut job.nodes[number].kind, checks_rows)
            {
                aggregate.constructor = "checking_rows";
            }
            let scope = if checks_rows { Scope::Rows } else { Scope::Results };
            Some(Guard::new(number, Guarded::Node, scope, Updates::Kept, [input, output]))
        }
        _ => None,
    }
}

/// A pair of rows on which a join's condition fails does not match.
fn guard_steps(node: &Node, number: usize) -> Vec<Guard> {
    let NodeKind::Operator(operator) = &node.kind else { return Vec::new() };
    let guard = |(step, calc): (usize, &Calc)| {
        let schemas = [fields(&calc.input.exprs()), Vec::new()];
        let guard = Guard::new(number, Guarded::Step(step), Scope::Rows, Updates::Kept, schemas);
        calc.exprs().any(Expr::can_fail).then_some(guard)
    };
    operator.calcs.iter().enumerate().filter_map(guard).collect()
}

/// A Top-N that was planned for rows that only climb can now lose one.
fn allow_deletions(job: &mut Job, guarded: usize) {
    if !matches!(job.nodes[guarded].operator().0, "" | "GroupAggregate") {
        return;
    }
    let mut next = job.nodes[guarded].next;
    while let Some(Edge::Node(number, _)) = next {
        next = job.nodes[number].next;
        if let NodeKind::Operator(operator) = &mut job.nodes[number].kind {
            return operator.rust_type.walk_mut(&mut |part| {
                if *part == RustType::plain("operator::Improvements") {
                    *part = RustType::plain("operator::AnyChanges");
                }
            });
        }
    }
}

/// What must become of the updates that a node takes, if it can set half of one aside.
fn halved_updates(job: &Job, number: usize) -> Updates {
    let edge = Edge::Node(number, Side::Only);
    match job.nodes[number].takes_updates || job.updates_at(edge) {
        false => Updates::Kept,
        true if carries_pairs(job, edge) => Updates::Paired,
        true => Updates::Split,
    }
}

/// Whether each `-U` on this edge is directly followed by its `+U`, on the same worker.
fn carries_pairs(job: &Job, edge: Edge) -> bool {
    let mut exchanges = job.placement.iter().flat_map(|placement| &placement.exchanges);
    if exchanges.any(|exchange| exchange.edge == edge) {
        return false;
    }
    let Some(number) = job.nodes.iter().position(|node| node.next == Some(edge)) else {
        let input = job.inputs.iter().find(|input| input.readers.contains(&edge));
        return input.is_some_and(|input| matches!(input.origin, InputOrigin::Source(_)));
    };
    match (&job.nodes[number].kind, job.nodes[number].operator().0) {
        // These have guards of their own.
        (NodeKind::Calc(calc), _) if calc.exprs().any(Expr::can_fail) => true,
        (_, "Watermarks") => true,
        (NodeKind::Calc(calc), _) => {
            calc.steps.iter().all(|step| matches!(step, Step::Let(..)))
                && carries_pairs(job, Edge::Node(number, Side::Only))
        }
        (_, "CheckRetractions") => carries_pairs(job, Edge::Node(number, Side::Only)),
        (_, name) => matches!(
            name,
            "ApplyUpserts" | "CompleteRows" | "GroupAggregate" | "KeepLast" | "Normalize"
        ),
    }
}

/// The columns of the rows on an edge.
fn fields_at(job: &Job, edge: Edge) -> Vec<Field> {
    if let Edge::Node(node, _) = edge
        && let NodeKind::Calc(calc) = &job.nodes[node].kind
    {
        return fields(&calc.input.exprs());
    }
    let intake = job.intakes.iter().find(|intake| intake.edge == edge);
    intake.map(|intake| fields(&intake.given)).unwrap_or_default()
}

fn fields(row: &Tree<Expr>) -> Vec<Field> {
    let field = |value: &Expr| Field::new(value.to_string(), value.data_type.clone());
    row.leaves().into_iter().map(field).collect()
}

impl Guard {
    fn new(
        node: usize,
        part: Guarded,
        scope: Scope,
        updates: Updates,
        schemas: [Vec<Field>; 2],
    ) -> Self {
        let scope = Setup::Path(match scope {
            Scope::Results => "failed::Scope::Results",
            Scope::Rows => "failed::Scope::Rows",
        });
        let updates = Setup::Path(match updates {
            Updates::Kept => "failed::Updates::Kept",
            Updates::Paired => "failed::Updates::Paired",
            Updates::Split => "failed::Updates::Split",
        });
        let [input, output] = schemas.map(Setup::Schema);
        Self { node, part, arguments: [Setup::FailureLog, scope, updates, input, output] }
    }
}
