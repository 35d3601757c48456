//! What stands in the place of `workers` without the feature `parallel`.

use std::marker::PhantomData;
use std::task::{Context, Poll};

use super::coordinator::Coordinator;
use super::graph::{Graph, Port};
use super::{Execute, Instance, Output, OutputOf, Progress};
use crate::checkpoint::WorkerCopies;
use crate::flow::Gauge;
use crate::io::control::Link;
use crate::io::source::SplitReader;
use crate::{Result, Summary};

pub trait Distributed<R> {}

impl<G, R> Distributed<R> for G {}

pub struct Reader<G>(PhantomData<G>);

pub(crate) fn reader<const N: usize, G: Port<N>>(
    _: &impl SplitReader<Row = G::Row>,
) -> Option<Reader<G>> {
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

    pub fn refresh(&mut self, _: &mut impl Graph) {}

    pub fn gauges(&self) -> Option<&[Gauge]> {
        None
    }

    pub fn keep_state(&mut self) {}

    pub fn copies(&mut self, _part: usize) -> Option<&mut dyn WorkerCopies> {
        None
    }
}
