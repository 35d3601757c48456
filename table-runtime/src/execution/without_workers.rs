//! What stands in the place of `workers` without the feature `parallel`.

use std::task::{Context, Poll};

use super::coordinator::Coordinator;
use super::graph::{Graph, Port};
use super::{Execute, Instance, Output, OutputOf, Progress};
use crate::checkpoint::WorkerCopies;
use crate::flow::Gauge;
use crate::io::control::Link;
use crate::io::source::SplitReader;
use crate::state::saved::Changes;
use crate::{Result, Summary};

pub trait Distributed<R> {}

impl<G, R> Distributed<R> for G {}

pub enum Reader {}

pub(crate) fn reader<const N: usize, G: Port<N>>(
    _: &impl SplitReader<Row = G::Row>,
) -> Option<Reader> {
    None
}

pub(crate) fn explain<G: Graph>(_: &Link) -> &'static str {
    G::SPEC.explain
}

pub(super) fn poll<P: Execute, O: Output<OutputOf<P>>>(
    coordinator: &mut Coordinator,
    job: &mut Instance<P, O>,
    cx: &mut Context<'_>,
) -> Poll<Result<Progress>> {
    coordinator.poll(job, cx)
}

#[derive(Default)]
pub(super) struct Workers {}

impl Workers {
    pub fn report(&self, _: &mut Summary) {}

    pub fn are_there(&self) -> bool {
        false
    }

    pub fn keep_state(&mut self) {}

    pub fn dismiss(&mut self, _: &Link) -> Result<bool> {
        Ok(false)
    }

    pub fn take_changes(&mut self) -> Changes {
        Changes::default()
    }

    pub fn add_gauges(&mut self, _: &[Gauge]) {}

    pub fn copies(&mut self, _part: usize) -> Option<&mut dyn WorkerCopies> {
        None
    }
}
