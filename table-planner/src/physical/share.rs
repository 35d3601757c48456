//! Runs the steps that several scans of a table begin with only once, as when two `INSERT`s read a view.
//!
//! The shared steps keep no state and give at most one row for each, and their readers were next to each
//! other. So results, their order and checkpoints are the same as without them.

use std::collections::BTreeMap;

use super::explain::{self, names};
use super::operator::Operator;
use super::{Calc, Edge, Incoming, Job, Layout, Producer, Side, Step, Tree};
use crate::expr::{Column, ColumnId, Expr};

pub(super) fn share_first_steps(job: &mut Job) {
    for input in 0..job.inputs.len() {
        if job.inputs[input].lookup.is_some() {
            continue;
        }
        let mut readers = &std::mem::take(&mut job.inputs[input].readers)[..];
        while let [first, others @ ..] = readers {
            let lengths = others.iter().map_while(|other| common_steps(job, *first, *other));
            let lengths: Vec<usize> = lengths.collect();
            let (sharers, rest) = readers.split_at(lengths.len() + 1);
            match lengths.into_iter().min() {
                Some(length) => share(job, input, sharers, length),
                None => job.inputs[input].readers.push(*first),
            }
            readers = rest;
        }
    }
}

/// The steps at the end of an edge, if it brings only insertions.
fn calc_at(job: &Job, edge: Edge) -> Option<&Calc> {
    let node = &job.nodes[edge.node()?];
    node.operator.calc().filter(|_| node.operator.is_calc() && !node.takes_updates())
}

/// How many steps two readers begin with alike. `None` unless those are worth a node of their own.
fn common_steps(job: &Job, first: Edge, second: Edge) -> Option<usize> {
    let (first, second) = (calc_at(job, first)?, calc_at(job, second)?);
    let pairs = second.input.leaves().into_iter().zip(first.input.leaves());
    let mut twins: BTreeMap<&ColumnId, &Column> = BTreeMap::new();
    twins.extend(pairs.map(|(own, twin)| (&own.id, twin)));
    let (mut length, mut is_worth_it) = (0, false);
    for (step, other) in first.steps.iter().zip(&second.steps) {
        let (value, mut renamed) = (step.expr(), other.expr().clone());
        renamed.substitute(&|id| twins.get(id).map(|twin| twin.expr()));
        // Each scan would set a failing row aside by itself.
        let is_own = value.is_volatile() || job.set_aside.is_some() && value.can_fail();
        match (step, other) {
            _ if is_own || renamed != *value => break,
            (Step::Filter(_), Step::Filter(_)) => is_worth_it = true,
            (Step::Let(twin, _), Step::Let(own, _)) if twin.data_type == own.data_type => {
                twins.insert(&own.id, twin);
                is_worth_it |= value.calls_user();
            }
            _ => break,
        }
        length += 1;
    }
    is_worth_it.then_some(length)
}

/// Moves the first steps of these readers into a node that feeds them all. It gives the input's columns
/// and those that the steps define.
fn share(job: &mut Job, input: usize, readers: &[Edge], length: usize) {
    let mut shared = None;
    for &edge in readers {
        let Edge::Node(number, _) = edge else { continue };
        let node = &mut job.nodes[number];
        let Operator::Calc(calc) = &mut node.operator else { continue };
        let steps: Vec<Step> = calc.steps.drain(..length).collect();
        let defined = steps.iter().filter_map(|step| match step {
            Step::Let(column, _) => Some(column),
            Step::Filter(_) => None,
        });
        let row = Layout::row(calc.input.leaves().into_iter().chain(defined).cloned());
        let (values, taken) = (row.exprs(), std::mem::replace(&mut calc.input, row));
        node.label = explain::calc(calc).unwrap_or_default();
        node.inputs.clear();
        let producer = *shared.get_or_insert_with(|| {
            add_shared(job, input, Calc { input: taken, steps, output: values.clone() })
        });
        job.connect(incoming(edge, producer, values, String::new()));
    }
}

fn add_shared(job: &mut Job, input: usize, calc: Calc) -> Producer {
    let scan_label = format!("Scan({}; {})", job.inputs[input].table, names(calc.input.leaves()));
    let (values, label) = (calc.input.exprs(), explain::calc(&calc).unwrap_or_default());
    let node = job.add(Operator::Calc(calc), label);
    job.connect(incoming(Edge::Node(node, Side::Only), Producer::Input(input), values, scan_label));
    Producer::Node(node)
}

fn incoming(edge: Edge, producer: Producer, values: Tree<Expr>, scan_label: String) -> Incoming {
    Incoming { edge, producer, values, updates: false, scan_label }
}
