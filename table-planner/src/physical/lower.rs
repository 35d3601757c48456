//! Turns logical plans into one job, from the scans up.

use std::collections::BTreeSet;

use super::explain::{self, Line};
use super::placement::Intake;
use super::retention::{Growth, Memory};
use super::stream::{Producer, Stream};
use super::traits::Traits;
use super::*;
use crate::diagnostic::{Diagnostic, Result, Span, all};
use crate::expr::{ColumnIds, Expr};
use crate::function::temporal::fix_now;
use crate::logical::{self, ChangeRule, Plan, ReadTable, Sink};
use crate::settings::Settings;
use crate::source::Source;

pub(super) struct Lowering<'a> {
    pub settings: &'a Settings,
    pub source: &'a Source,
    pub ids: ColumnIds,
    pub tables: Vec<TableInput<'a>>,
    pub job: Job,
    /// Mistakes that do not keep the rest from being planned.
    pub objections: Vec<Diagnostic>,
}

/// A table, which is read once for all of its scans.
pub(super) struct TableInput<'a> {
    pub read: &'a ReadTable,
    /// The positions of the columns that any scan needs.
    pub positions: BTreeSet<usize>,
    /// Those of the others, if its retractions are checked. They only tell its rows apart.
    pub unread: BTreeSet<usize>,
    pub input: Option<usize>,
    /// The names of the columns that it is looked up by, if it is.
    pub lookup_key: Vec<String>,
}

impl TableInput<'_> {
    /// The positions of all columns of its input's row.
    pub fn row_positions(&self) -> impl Iterator<Item = usize> {
        self.positions.union(&self.unread).copied()
    }
}

/// A node that is about to be added.
pub(super) struct Stage {
    pub name: &'static str,
    pub component: Component,
    /// Its line in `.explain()`.
    pub description: String,
    pub output: Layout,
    pub traits: Traits,
    pub growth: Growth,
}

pub(crate) fn plan(
    mut sinks: Vec<Sink>,
    tables: &[ReadTable],
    ids: ColumnIds,
    settings: &Settings,
    source: &Source,
) -> Result<Job> {
    let has_live_input = tables.iter().any(ReadTable::is_live);
    let mut tables: Vec<_> = tables
        .iter()
        .map(|read| TableInput {
            read,
            positions: BTreeSet::new(),
            unread: BTreeSet::new(),
            input: None,
            lookup_key: Vec::new(),
        })
        .collect();
    for sink in &mut sinks {
        sink.plan.walk_mut(&mut |plan| {
            if let logical::Node::Scan { table, positions, changes, .. } = &*plan.node {
                let table = &mut tables[*table];
                table.positions.extend(positions);
                if changes.rule == ChangeRule::Check {
                    table.unread.extend(table.read.table.stored_values());
                }
                table.unread.retain(|at| !table.positions.contains(at));
            }
        });
    }
    let mut lowering = Lowering {
        settings,
        source,
        ids,
        tables,
        job: Job {
            is_batch: settings.is_batch(),
            checkpoints: settings.checkpoints.clone(),
            has_live_input,
            idle_timeout: settings.idle_timeout.filter(|_| !settings.is_batch()),
            ..Job::default()
        },
        objections: Vec::new(),
    };
    all(sinks.iter().map(|sink| lowering.sink(sink)))?;
    lowering.refuse_scans_of_lookups();
    lowering.add_failure_log();
    if settings.is_batch() {
        lowering.job.calcs_mut().flat_map(Calc::exprs_mut).for_each(fix_now);
    }
    all(lowering.objections.into_iter().map(Err::<(), _>))?;
    Ok(lowering.job)
}

impl Lowering<'_> {
    pub fn lower(&mut self, plan: &Plan) -> Result<Stream> {
        use logical::Node;
        Ok(match &*plan.node {
            Node::Scan { table, positions, key, changes } => {
                let stream = self.scan(*table, positions, &plan.columns);
                if changes.rule == ChangeRule::Check {
                    return Ok(self.check_retractions(stream, *table, &plan.columns, changes.span));
                }
                let column = |at| Some(plan.columns[positions.binary_search(at).ok()?].clone());
                let key: Vec<_> = key.iter().filter_map(column).collect();
                let name = &self.tables[*table].read.table.name;
                self.apply_changes(stream, name, *changes, [&key, &plan.columns])
            }
            Node::Values(rows) => self.values(rows, &plan.columns),
            Node::Extend { input, definitions } => {
                let mut stream = self.lower(input)?;
                definitions.iter().for_each(|(column, value)| stream.define(column, value.clone()));
                stream
            }
            Node::Filter { input, condition } => {
                let mut stream = self.lower(input)?;
                stream.steps.push(Step::Filter(condition.clone()));
                stream
            }
            Node::Watermark { input, time, watermark } => {
                let stream = self.lower(input)?;
                self.watermark(stream, time, watermark, &plan.columns)
            }
            Node::FlatMap(flat_map) => self.flat_map(flat_map, &plan.columns)?,
            Node::Window { input, window } => {
                let stream = self.lower(input)?;
                self.window_table(stream, window, &input.columns, &plan.columns)?
            }
            Node::Number { input, position } => {
                let stream = self.lower(input)?;
                self.number(stream, position, &plan.columns, Default::default())
            }
            Node::Key { input, key, upserts } => {
                let stream = self.lower(input)?;
                self.key(stream, key, *upserts, &plan.columns)
            }
            Node::Join(join) => self.join(join, &plan.columns)?,
            Node::JoinAsOf(join, as_of) => self.join_as_of(join, as_of, &plan.columns)?,
            Node::Sort(sort) => self.sort(sort, &plan.columns)?,
            Node::TopN(top) => self.top_n(top, &plan.columns)?,
            Node::Over(over) => self.over(over, &plan.columns)?,
            Node::Aggregate(aggregation) => self.aggregate(aggregation)?,
            Node::Expand(expansion) => self.expand(expansion)?,
            Node::SetOperation(operation) => self.set_operation(operation)?,
            Node::Union { inputs, span } => self.union(inputs, &plan.columns, *span)?,
        })
    }

    /// An operator's name and place, for the job's summary.
    pub fn place(&self, what: &str, span: Span) -> Setup {
        Setup::Text(self.named_place(what, span))
    }

    pub fn named_place(&self, what: &str, span: Span) -> String {
        format!("{what} at {}", self.source.location(span))
    }

    /// Adds a node with one input, which takes `row` of each of the stream's rows.
    pub fn then(&mut self, stream: Stream, row: Tree<Expr>, stage: Stage) -> Stream {
        self.gather(vec![(stream, row, Side::Only)], stage)
    }

    pub fn gather(&mut self, inputs: Vec<(Stream, Tree<Expr>, Side)>, stage: Stage) -> Stream {
        let Stage { name, component, description, output, traits, growth } = stage;
        self.refuse_if_unbounded(growth);
        self.refuse_current_watermark(&component.calcs);
        let waits = component.late_counter().map(str::to_owned);
        let held_by = inputs.iter().flat_map(|(stream, ..)| stream.held_by.clone()).collect();
        let finish = |(stream, row, side): (Stream, Tree<Expr>, Side)| {
            let stream = if waits.is_some() { self.tap_late_rows(stream) } else { stream };
            let (given, updates) = (row.clone(), stream.traits.is_updating());
            (self.finish(stream, row), (side, given, updates))
        };
        let inputs: Vec<_> = inputs.into_iter().map(finish).collect();
        let index = self.add(name, NodeKind::Operator(component));
        self.job.nodes[index].label.clone_from(&description);
        let mut lines = Vec::new();
        self.job.nodes[index].gives =
            output.leaves().into_iter().map(|column| column.id.clone()).collect();
        for ((producer, line, taken), (side, given, updates)) in inputs {
            let edge = Edge::Node(index, side);
            self.connect(producer, edge);
            self.job.intakes.push(Intake { edge, given, taken, updates });
            lines.push(line.leaving_by(edge));
        }
        let description = Line::new(description + &traits.notes() + &growth.note(), lines);
        let stream = Stream {
            producer: Producer::Node(index),
            layout: output,
            steps: Vec::new(),
            traits,
            held_by,
            description,
        };
        match waits {
            Some(place) => stream.held_at(place),
            None => stream,
        }
    }

    /// Adds a node that takes the rows as they were before the stream's waiting steps.
    pub fn before_steps(&mut self, mut stream: Stream, stage: Stage) -> Stream {
        let (steps, row) = (std::mem::take(&mut stream.steps), stream.layout.exprs());
        Stream { steps, ..self.then(stream, row, stage) }
    }

    /// Runs the stream's waiting steps, and gives `row` of each row. Also returns that row in terms of
    /// the columns from before those steps.
    pub fn finish(&mut self, stream: Stream, mut row: Tree<Expr>) -> (Producer, Line, Tree<Expr>) {
        let stream = self.read_current_watermark(stream, &mut row);
        let calc = Calc::new(stream.layout, stream.steps, row);
        if calc.is_identity() {
            return (stream.producer, stream.description, calc.output);
        }
        let (mut label, takes_updates) = (explain::calc(&calc), stream.traits.is_updating());
        let (taken, input) = (calc.output.clone(), calc.input.exprs());
        let memory = self.memory_of_step(calc.exprs().any(Expr::is_volatile), &stream.traits);
        let mut notes = String::new();
        if let Some(memory) = &memory {
            self.refuse_if_unbounded(memory.growth);
            (label, notes) = (label.or(Some("Calc".to_owned())), memory.growth.note());
        }
        let filters = calc.steps.iter().any(|step| matches!(step, Step::Filter(_)));
        let index = self.add(if filters { "filter" } else { "project" }, NodeKind::Calc(calc));
        let (edge, node) = (Edge::Node(index, Side::Only), &mut self.job.nodes[index]);
        let line = match label.clone() {
            Some(text) => Line::new(text + &notes, vec![stream.description.leaving_by(edge)]),
            None => stream.description,
        };
        (node.label, node.takes_updates) = (label.unwrap_or_default(), takes_updates);
        node.memory = memory.map(|memory| memory.setup);
        if node.memory.is_some() {
            self.job.intakes.push(Intake {
                edge,
                given: input.clone(),
                taken: input,
                updates: true,
            });
        }
        self.connect(stream.producer, edge);
        (Producer::Node(index), line, taken)
    }

    /// What a stateless step must keep, if it could give a retraction other values than its row got.
    pub fn memory_of_step(&self, is_volatile: bool, input: &Traits) -> Option<Memory> {
        let updates =
            input.updates.as_ref().filter(|_| is_volatile && !input.has_loose_retractions)?;
        Some(self.emitted(input, None, "a volatile function on the rows", updates.span))
    }

    fn refuse_if_unbounded(&mut self, growth: Growth) {
        self.objections
            .extend(growth.objection().filter(|_| self.settings.refuses_unbounded_state));
    }

    pub fn add(&mut self, name: &'static str, kind: NodeKind) -> usize {
        self.job.nodes.push(Node {
            name,
            kind,
            label: String::new(),
            takes_updates: false,
            memory: None,
            gives: Vec::new(),
            has_no_ties: false,
            overwrites: false,
            sink_key: Vec::new(),
            next: None,
        });
        self.job.nodes.len() - 1
    }

    /// The node that gives this stream's rows.
    pub fn node_of(&mut self, stream: &Stream) -> Option<&mut Node> {
        let Producer::Node(node) = stream.producer else { return None };
        self.job.nodes.get_mut(node)
    }

    pub fn connect(&mut self, producer: Producer, edge: Edge) {
        match producer {
            Producer::Input(index) => self.job.inputs[index].readers.push(edge),
            Producer::Node(index) => self.job.nodes[index].next = Some(edge),
        }
    }
}
