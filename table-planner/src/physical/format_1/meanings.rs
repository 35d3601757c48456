//! The hashes by which release 0.1 found the state of each part.
//!
//! A meaning is a hash of the part's type, its settings, the expressions that feed it and the meanings
//! of its inputs.

use std::collections::BTreeMap;

use table_core::fingerprint;

use super::Rescaling;
use super::released::{self, Signature, Type};
use super::speller::{Meaning, Parameters, Speller, hashed, layout, listed};
use crate::physical::operator::{Operator, UpsertRule};
use crate::physical::{Calc, Edge, Incoming, Job, Node, PartId, Producer, Step};

/// A part as the release knew it.
#[derive(Debug, Clone)]
pub struct ReleasedPart {
    /// Two hashes. The second leaves out the filters of rows that are only inserted.
    pub meaning: [u64; 2],
    /// The parameters on whose values its state depends.
    pub parameters: Vec<usize>,
    /// A hash of the way from its sink to it.
    pub branch: u64,
    /// `None` if its decimals have the places that they had.
    pub rescaling: Option<Rescaling>,
}

/// What the rows of an edge mean.
#[derive(Clone, Default)]
struct Flow {
    exact: String,
    loose: String,
    parameters: Parameters,
    /// Empty for those of an operator, which are known by their positions.
    columns: Vec<String>,
}

struct Walk<'a> {
    job: &'a Job,
    speller: Speller<'a>,
    parts: BTreeMap<PartId, ReleasedPart>,
}

/// `functions` has the name of each use of a user's function. No node of the job may be shared yet.
pub fn released_parts(job: &Job, functions: &[&str]) -> BTreeMap<PartId, ReleasedPart> {
    let mut walk = Walk { job, speller: Speller { functions }, parts: BTreeMap::new() };
    for (_, edge) in &job.sinks {
        if let Edge::Node(node, _) = edge {
            walk.flow(Producer::Node(*node), 0);
        } else if let Some(rows) = &job.result {
            let columns = rows.columns.iter().map(|column| layout(&column.data_type));
            let key = rows.key.iter().flatten().map(usize::to_string);
            let flow =
                joined(&listed(columns.chain(key)), walk.inputs(job.output.as_slice(), 0), &[]);
            walk.record(PartId::Result, &flow, 0);
        }
    }
    walk.parts
}

impl Walk<'_> {
    fn inputs(&mut self, inputs: &[Incoming], branch: u64) -> Vec<Flow> {
        let flows = inputs.iter().enumerate().map(|(side, input)| {
            let own = fingerprint(format!("{branch} {side}").as_bytes());
            self.flow(input.producer, if inputs.len() > 1 { own } else { branch })
        });
        flows.collect()
    }

    fn record(&mut self, part: PartId, flow: &Flow, branch: u64) {
        let meaning = [&flow.exact, &flow.loose].map(|text| fingerprint(text.as_bytes()));
        let parameters = flow.parameters.0.clone();
        self.parts.insert(part, ReleasedPart { meaning, parameters, branch, rescaling: None });
    }

    fn flow(&mut self, producer: Producer, branch: u64) -> Flow {
        let at = match producer {
            Producer::Node(node) => node,
            Producer::Input(number) => {
                let input = &self.job.inputs[number];
                let name = hashed(&format!("table {}", input.table));
                let columns = input.columns[0].iter().map(|column| hashed(&column.name)).collect();
                let flow = Flow {
                    exact: name.clone(),
                    loose: name,
                    parameters: Parameters::default(),
                    columns,
                };
                self.record(PartId::Input(number), &flow, 0);
                return flow;
            }
        };
        let node = &self.job.nodes[at];
        let inputs = self.inputs(&node.inputs, branch);
        let flow = self.output(node, inputs);
        self.record(PartId::Node(at), &flow, branch);
        flow
    }

    fn output(&self, node: &Node, mut inputs: Vec<Flow>) -> Flow {
        match &node.operator {
            Operator::Calc(calc) => {
                through(&self.speller, calc, inputs.remove(0), node.takes_updates())
            }
            Operator::Sink(_) => joined("sink", inputs, &[]),
            Operator::LateTap { .. } => inputs.remove(0),
            // Only the event time counts, so that the delay can change.
            Operator::Watermarks { .. } => {
                let mut flow = inputs.remove(0);
                let time = flow.columns.split_off(flow.columns.len() - 2).remove(0);
                [&mut flow.exact, &mut flow.loose]
                    .into_iter()
                    .for_each(|rows| *rows = hashed(&format!("{rows} by {time}")));
                flow
            }
            operator if is_transparent(operator) => {
                let (flow, row) = (inputs.remove(0), operator.inputs()[0].exprs());
                let taken: Vec<_> = row.leaves().into_iter().zip(&flow.columns).collect();
                let meaning = |id| {
                    Some(taken.iter().find(|(value, _)| value.as_column() == Some(id))?.1.clone())
                };
                Flow {
                    columns: operator.unpadded_columns().iter().filter_map(meaning).collect(),
                    ..flow
                }
            }
            operator => {
                let step =
                    operator.calc().map(|calc| through(&self.speller, calc, Flow::default(), true));
                let own = released::signature(operator).into_iter().flat_map(|signature| {
                    let Signature { name, generics, settings } = signature;
                    [self.speller.released_type(&Type::Named(name, generics))]
                        .into_iter()
                        .chain(settings)
                });
                let own = listed(own.chain(step.iter().map(|step| step.text(&step.exact))));
                joined(&own, inputs, step.as_slice())
            }
        }
    }
}

/// Whether the release ran the same query without this operator.
pub(super) fn is_transparent(operator: &Operator) -> bool {
    matches!(
        operator,
        Operator::GrandTotals { .. }
            | Operator::PairUpdates { .. }
            | Operator::CheckRetractions { .. }
            | Operator::Upsert { rule: UpsertRule::Normalize | UpsertRule::CompleteRows, .. }
    )
}

impl Flow {
    fn text(&self, rows: &str) -> String {
        format!("{rows}{}", listed(self.columns.iter().cloned()))
    }
}

/// The output of an operator.
fn joined(own: &str, inputs: Vec<Flow>, steps: &[Flow]) -> Flow {
    let mut parameters = Parameters::default();
    let mut places = |flow: &Flow| {
        parameters.adopt(&Meaning { text: String::new(), parameters: flow.parameters.clone() })
    };
    let own = format!("{own}{}", listed(inputs.iter().chain(steps).map(&mut places)));
    let meaning = |rows: fn(&Flow) -> &String| {
        hashed(&format!("{own}{}", listed(inputs.iter().map(|input| input.text(rows(input))))))
    };
    Flow {
        exact: meaning(|flow| &flow.exact),
        loose: meaning(|flow| &flow.loose),
        parameters,
        columns: Vec::new(),
    }
}

fn through(speller: &Speller<'_>, calc: &Calc, mut flow: Flow, takes_updates: bool) -> Flow {
    let mut known = BTreeMap::new();
    for (at, column) in calc.input.leaves().into_iter().enumerate() {
        let text = flow.columns.get(at).cloned().unwrap_or_else(|| hashed(&at.to_string()));
        known.entry(&column.id).or_insert(Meaning { text, parameters: Parameters::default() });
    }
    for step in &calc.steps {
        let meaning = speller.expression(step.expr(), &known);
        match step {
            Step::Let(column, _) => _ = known.insert(&column.id, meaning),
            Step::Filter(_) => {
                flow.exact = hashed(&format!("{} where {}", flow.exact, meaning.text));
                if takes_updates {
                    flow.loose = hashed(&format!(
                        "{} where {}",
                        flow.loose,
                        flow.parameters.adopt(&meaning)
                    ));
                }
            }
        }
    }
    flow.columns = calc
        .output
        .leaves()
        .into_iter()
        .map(|value| flow.parameters.adopt(&speller.expression(value, &known)))
        .collect();
    flow
}
