//! Gathers a job's figures now and then, for those who watch it.

use std::pin::Pin;
use std::task::Context;
use std::time::{Duration, Instant};

use futures_timer::Delay;

use super::instance::AnyInstance;
use crate::checkpoint::{Checkpointer, PartKind, PartState};
use crate::flow::Watermark;
use crate::io::control::{Link, OperatorStats, Stats};
use crate::{LossKind, Summary};

const INTERVAL: Duration = Duration::from_millis(100);

/// Measuring state walks all of it, and may take one part in so many of the job's time.
const MEASURING_SHARE: u32 = 50;

#[derive(Default)]
pub(crate) struct Publisher {
    timer: Option<Delay>,
    /// For each part.
    figures: Vec<OperatorStats>,
    next_measuring: Option<Instant>,
    stats: Stats,
    #[cfg(feature = "metrics")]
    recorded: Option<super::metrics::Recorded>,
}

impl Publisher {
    pub fn publish_if_due(
        &mut self,
        parts: &mut dyn AnyInstance,
        checkpointer: Option<&Checkpointer>,
        link: &Link,
        cx: &mut Context<'_>,
    ) {
        while self.timer.as_mut().is_none_or(|timer| Pin::new(timer).poll(cx).is_ready()) {
            self.publish(parts, checkpointer, link);
            match &mut self.timer {
                Some(timer) => timer.reset(INTERVAL),
                None => self.timer = Some(Delay::new(INTERVAL)),
            }
        }
    }

    pub fn publish_last(
        mut self,
        parts: &mut dyn AnyInstance,
        checkpointer: Option<&Checkpointer>,
        link: &Link,
    ) {
        self.next_measuring = None;
        self.publish(parts, checkpointer, link);
    }

    fn publish(
        &mut self,
        parts: &mut dyn AnyInstance,
        checkpointer: Option<&Checkpointer>,
        link: &Link,
    ) {
        let (outline, start) = (parts.outline(), Instant::now());
        parts.refresh_gauges();
        let measures = self.next_measuring.is_none_or(|next| next <= start);
        self.figures.resize_with(outline.parts.len(), OperatorStats::default);
        for (at, (part, figures)) in outline.parts.iter().zip(&mut self.figures).enumerate() {
            let gauge = &parts.gauges()[at];
            figures.name = part.label;
            figures.rows_in = part.inputs.iter().map(|&input| rows_out(parts, input)).sum();
            figures.rows_out = gauge.rows.get();
            figures.watermark = Some(gauge.watermark.get())
                .filter(|watermark| *watermark != Watermark::START)
                .map(Watermark::millis);
            match parts.part_state(at) {
                Some(PartState::Input(input)) => {
                    (figures.bytes_read, figures.total_bytes) = input.progress.unzip();
                    add_losses(figures, &input.summary);
                }
                Some(PartState::Operator(mut operator)) if measures => {
                    let mut summary = Summary::default();
                    figures.state_bytes = operator.report(&mut summary);
                    add_losses(figures, &summary);
                    figures.state_entries = summary.state_entries();
                }
                _ => {}
            }
        }
        if measures {
            self.next_measuring = Some(start + start.elapsed() * MEASURING_SHARE);
        }
        let order = (outline.first_input..outline.parts.len() - 1)
            .chain(0..outline.first_input)
            .chain([outline.parts.len() - 1]);
        let operators = order
            .filter(|&at| outline.parts[at].kind != PartKind::Hidden)
            .map(|at| self.figures[at].clone());
        self.stats.operators.clear();
        self.stats.operators.extend(operators);
        self.stats.checkpoint = checkpointer.and_then(|checkpointer| checkpointer.last);
        #[cfg(feature = "metrics")]
        self.recorded
            .get_or_insert_with(|| super::metrics::Recorded::register(&self.stats, outline))
            .update(&self.stats);
        link.notes().stats.operators.clone_from(&self.stats.operators);
        link.notes().stats.checkpoint = self.stats.checkpoint;
    }
}

/// A hidden part has no count of its own, and passes every row on.
fn rows_out(parts: &dyn AnyInstance, at: usize) -> u64 {
    match &parts.outline().parts[at] {
        part if part.kind == PartKind::Hidden => {
            part.inputs.iter().map(|&input| rows_out(parts, input)).sum()
        }
        _ => parts.gauges()[at].rows.get(),
    }
}

fn add_losses(figures: &mut OperatorStats, summary: &Summary) {
    figures.late_rows = summary.late_rows();
    let unused = summary.losses().iter().filter(|loss| loss.kind() != LossKind::Future);
    figures.skipped_rows = unused.map(|loss| loss.rows()).sum::<u64>() - figures.late_rows;
}
