//! The physical plan: which of the runtime's types run a job, and how they are wired.

mod accumulation;
mod aggregate;
mod calc;
mod changelog;
mod expand;
mod explain;
mod flat_map;
mod join;
mod key;
mod late;
mod layout;
mod lower;
mod meaning;
mod migration;
mod over;
mod overflow;
mod placement;
mod result;
mod retention;
mod set_aside;
mod set_operation;
mod sink;
mod sort;
mod sorted;
mod source;
mod stream;
mod time;
mod top_n;
mod traits;
mod trend;
mod union;
mod window;
mod window_aggregate;

pub use calc::{Calc, Step};
pub use layout::{Layout, Tree};
pub(crate) use lower::plan;
pub(crate) use meaning::parts;
pub use meaning::{Part, Role};
pub(crate) use migration::add_migrations;
pub use migration::{FormerPart, Migration, Rescaling, TupleField};
pub(crate) use overflow::settle_overflow;
pub(crate) use placement::place;
pub use placement::{Exchange, Placement, Route, Site};
pub use result::{ResultColumn, ResultRows};
pub(crate) use set_aside::add_guards;
pub use set_aside::{Guard, Guarded, SetAside};
use table_core::Field;

use crate::bindings::FunctionUse;
use crate::diagnostic::Span;
use crate::expr::ExprKind;
use crate::rust::{RustType, Setup};
use crate::settings::Checkpointing;

/// One graph of operators. Every node comes after those that feed it.
#[derive(Debug, Default)]
pub struct Job {
    pub inputs: Vec<Input>,
    pub nodes: Vec<Node>,
    pub outlets: Vec<Outlet>,
    pub function_uses: Vec<FunctionUse>,
    /// `None` if all rows go to connectors.
    pub result: Option<ResultRows>,
    pub explain: String,
    /// The same, for each sink.
    lines: Vec<explain::Line>,
    /// What each operator, sink and result takes.
    intakes: Vec<placement::Intake>,
    /// `None` without the `parallel` feature.
    pub placement: Option<Placement>,
    /// The table of each `INSERT`, or an empty name for the result, and where its rows go.
    pub sinks: Vec<(String, Edge)>,
    /// The result's line in `.explain()`.
    pub result_label: String,
    pub parts: Vec<Part>,
    pub checkpoints: Checkpointing,
    /// Its place among the jobs of its script, from 1.
    pub number: usize,
    pub is_batch: bool,
    /// Whether it reads a connector whose rows must be waited for.
    pub has_live_input: bool,
    /// In milliseconds.
    pub idle_timeout: Option<i64>,
    /// Whether an operator can find a row late.
    pub counts_late_rows: bool,
    /// The calls of the sums that fail when they overflow.
    pub sum_sites: Vec<Span>,
    /// `None` if the first row on which an expression fails ends the job.
    pub set_aside: Option<SetAside>,
    /// `None` if it can take a checkpoint of format 1 as it is.
    pub migration: Option<Migration>,
}

impl Job {
    fn calcs_mut(&mut self) -> impl Iterator<Item = &mut Calc> {
        self.nodes.iter_mut().flat_map(|node| match &mut node.kind {
            NodeKind::Calc(calc) => std::slice::from_mut(calc),
            NodeKind::Operator(component) | NodeKind::Sink(component) => &mut component.calcs,
        })
    }

    /// Whether the rows that a sink or the result takes by this edge can be retracted.
    pub fn updates_at(&self, edge: Edge) -> bool {
        self.intakes.iter().any(|intake| intake.edge == edge && intake.updates)
    }

    /// The parameters that its expressions read, in the order of their first use.
    pub fn parameters(&self) -> Vec<usize> {
        let calcs = self.nodes.iter().flat_map(Node::calcs);
        let mut parameters = Vec::new();
        for expr in calcs.flat_map(Calc::exprs) {
            expr.walk(&mut |part| match part.kind {
                ExprKind::Parameter(number, _) if !parameters.contains(&number) => {
                    parameters.push(number)
                }
                _ => {}
            });
        }
        parameters
    }

    /// Whether any operator or expression reads the processing time.
    pub fn reads_clock(&self) -> bool {
        self.idle_timeout.is_some()
            || self.nodes.iter().any(|node| match &node.kind {
                NodeKind::Calc(calc) => calc.reads_clock(),
                NodeKind::Operator(component) | NodeKind::Sink(component) => {
                    component.arguments.iter().any(Setup::reads_clock)
                        || component.calcs.iter().any(Calc::reads_clock)
                }
            })
    }
}

#[derive(Debug)]
pub struct Input {
    pub table: String,
    /// The columns of its row, and those of its whole table.
    pub columns: [Vec<Field>; 2],
    pub origin: InputOrigin,
    pub row: RustType,
    /// Each row goes to all of these, in order.
    pub readers: Vec<Edge>,
    /// The nodes that know the input's watermark: one for each scan of a table that has one.
    pub watermarks: Vec<usize>,
    /// `None` unless its rows are asked for by key.
    pub lookup: Option<Lookup>,
}

/// An `INSERT` into a sink or a callback from Rust.
#[derive(Debug)]
pub struct Outlet {
    pub table: String,
    /// The number of the table's binding.
    pub binding: usize,
    pub row: RustType,
    /// What a connector is told of those rows.
    pub scan: Setup,
    /// The node in which its rows wait.
    pub node: usize,
    pub span: Span,
}

#[derive(Debug)]
pub struct Lookup {
    pub key: RustType,
    /// The nodes that ask, each before those that feed it.
    pub joins: Vec<usize>,
}

#[derive(Debug)]
pub enum InputOrigin {
    /// The table binding of this number. `columns` picks the row from its struct, and `all_columns`
    /// every column, for a row that is late.
    Binding {
        index: usize,
        columns: RustType,
        all_columns: RustType,
        scan: Setup,
    },
    Source(Component),
}

#[derive(Debug)]
pub struct Node {
    /// What it does, in snake case.
    pub name: &'static str,
    pub kind: NodeKind,
    /// Its line in `.explain()`, if it has one.
    pub label: String,
    /// Set only for a stateless step.
    pub takes_updates: bool,
    /// For a volatile step on rows that update: the runtime's `Emitted`, from which it retracts.
    pub memory: Option<Setup>,
    /// For an operator: the columns that it gives, but for those that it may pad.
    gives: Vec<crate::expr::ColumnId>,
    /// For an operator that ranks rows: whether no two can tie.
    has_no_ties: bool,
    /// For a sink: whether two rows can have one key of its table, so that the later one stays.
    overwrites: bool,
    /// For a sink: the numbers of the columns of its table's key.
    sink_key: Vec<usize>,

    /// `None` for a sink.
    pub next: Option<Edge>,
}

impl Node {
    fn calcs(&self) -> &[Calc] {
        match &self.kind {
            NodeKind::Calc(calc) => std::slice::from_ref(calc),
            NodeKind::Operator(component) | NodeKind::Sink(component) => &component.calcs,
        }
    }
}

#[derive(Debug)]
pub enum NodeKind {
    Calc(Calc),
    Operator(Component),
    Sink(Component),
}

/// A type of the runtime, with the call that makes it.
#[derive(Debug)]
pub struct Component {
    pub rust_type: RustType,
    pub constructor: &'static str,
    pub arguments: Vec<Setup>,
    /// Stateless steps that the operator runs itself, such as a join's condition. Each is one more
    /// generic argument of its type, and one more argument of its constructor.
    pub calcs: Vec<Calc>,
}

/// Where rows go.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Edge {
    Node(usize, Side),
    /// To Rust.
    Output,
}

/// Which input of a node.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Only,
    Left,
    Right,
    Numbered(usize),
}

impl Component {
    fn new(rust_type: RustType, arguments: impl IntoIterator<Item = Setup>) -> Self {
        Self {
            rust_type,
            constructor: "new",
            arguments: arguments.into_iter().collect(),
            calcs: Vec::new(),
        }
    }

    fn default(rust_type: RustType) -> Self {
        Self { rust_type, constructor: "default", arguments: Vec::new(), calcs: Vec::new() }
    }
}
