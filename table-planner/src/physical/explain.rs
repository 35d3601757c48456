//! The text of `.explain()`.

use super::{Calc, Exchange, Incoming, Job, Producer, Step};
use crate::expr::Column;

/// Each sink, and each operator above those that feed it.
pub(super) fn job(job: &Job, exchanges: &[Exchange]) -> String {
    let mut writer = Writer { job, exchanges, text: String::new() };
    for (_, edge) in &job.sinks {
        let label = edge.node().map_or(&job.result_label, |node| &job.nodes[node].label);
        let input = job.incoming(*edge);
        writer.line(0, &[label, change_note(input.updates)]);
        writer.input(input, 1);
    }
    writer.text
}

/// What follows an operator whose rows can be retracted, or one whose rows cannot.
pub(super) fn change_note(updates: bool) -> &'static str {
    if updates { " [updating]" } else { " [append-only]" }
}

struct Writer<'a> {
    job: &'a Job,
    exchanges: &'a [Exchange],
    text: String,
}

impl Writer<'_> {
    fn line(&mut self, depth: usize, parts: &[&str]) {
        self.text.extend([&"  ".repeat(depth), &parts.concat(), "\n"]);
    }

    fn input(&mut self, input: &Incoming, mut depth: usize) {
        if let Some(exchange) = self.exchanges.iter().find(|exchange| exchange.edge == input.edge) {
            self.line(depth, &[&exchange.label]);
            depth += 1;
        }
        let Producer::Node(node) = input.producer else {
            return self.line(depth, &[&input.scan_label]);
        };
        let node = &self.job.nodes[node];
        if !node.label.is_empty() {
            let shared = if node.consumers.len() > 1 { " [shared]" } else { "" };
            self.line(depth, &[&node.label, &node.notes, shared]);
            depth += 1;
        }
        node.inputs.iter().for_each(|input| self.input(input, depth));
    }
}

pub(super) fn names<'a>(columns: impl IntoIterator<Item = &'a Column>) -> String {
    columns.into_iter().map(|column| &*column.id.name).collect::<Vec<_>>().join(", ")
}

/// `None` if it only moves columns about.
pub(super) fn calc(calc: &Calc) -> Option<String> {
    let steps = calc.steps.iter().filter_map(|step| match step {
        Step::Filter(condition) => Some(format!("WHERE {condition}")),
        Step::Let(column, value) => {
            let shown = value.to_string();
            (shown != *column.id.name).then(|| format!("{} = {shown}", column.id.name))
        }
    });
    let steps: Vec<String> = steps.collect();
    (!steps.is_empty()).then(|| format!("Calc({})", steps.join("; ")))
}
