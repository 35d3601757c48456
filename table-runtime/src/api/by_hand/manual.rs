//! A driver with no async: its caller pushes each row. [`ByHand`](crate::api::ByHand) is its public face.

use std::future::poll_fn;
use std::task::Poll;

use table_core::{Change, ChangeKind, InputType, Value};

use crate::api::Query;
use crate::api::plan::Bound;
use crate::api::result::Collect;
use crate::api::shape::Shape;
use crate::api::source::{Pick, Reading};
use crate::checkpoint::{InputState, JobParts, TO_CHECKPOINT, restore_bytes, take_bytes};
use crate::execution::follow_clock::time_of_input;
use crate::execution::graph::{Graph, KeepsTime, Port, RustPort};
use crate::execution::pump::{Activity, PortOutput};
use crate::execution::{AnyInstance, BoundGraph, Discard, Endpoints, Instance, Output, Turn};
use crate::flow::Receiver;
use crate::flow::time::Now;

use crate::io::control::Controls;
use crate::io::source::{ReadStatus, Silence};
use crate::state::StateBackend;
use crate::{Error, ErrorKind, Result, Summary};

/// A query's graph, without the inputs that are pushed. All are numbered in the order of first use.
pub struct Manual<G: Graph, S> {
    job: Instance<Bound<G, HandInputs<G>, S>, Discard>,
    status: Status,
}

enum Status {
    /// Its state is not yet on a backend.
    New,
    Open,
    Failed(Error),
}

impl Status {
    #[cold]
    fn open(&mut self, job: &mut dyn AnyInstance) -> Result<()> {
        match self {
            Self::New => {
                *self = Self::Open;
                let store = job.state_store().clone();
                self.note((job as &mut dyn JobParts).open_state(&store))
            }
            Self::Open => Ok(()),
            Self::Failed(error) => Err(error.clone()),
        }
    }

    #[inline]
    fn note<T>(&mut self, outcome: Result<T>) -> Result<T> {
        outcome.inspect_err(|error| *self = Self::Failed(error.clone()))
    }
}

struct HandInputs<G: Graph> {
    /// By their numbers.
    ports: Vec<Option<Pushed<G>>>,
    /// `VALUES`, files and lookup tables, which are read as far as they go around each push.
    unattended: Vec<Box<dyn Unattended<G> + Send>>,
}

struct Pushed<G: Graph> {
    reading: Reading,
    activity: Activity,
    /// `None` unless event time follows the clock.
    silence: Option<Silence>,
    has_ended: bool,
    /// [`Pushed::note_quiet`], for the input's number.
    note_quiet: fn(&mut Self, &mut G, &mut AnyOutput<'_, G::Output>) -> Result<()>,
}

impl<G: Graph> Pushed<G> {
    /// Whether anything depends on how long an input has had no row.
    const IS_TIMED: bool = G::SPEC.idle_timeout.is_some() || G::SPEC.follow_clock_after.is_some();

    /// A live job would ask the input for a row just now, and count its silence from here.
    fn begin_quiet(&mut self, now: i64) {
        self.activity.begin_quiet(now);
        self.silence.iter_mut().for_each(|silence| silence.begin(now));
    }

    /// Tells the graph that the input has nothing to give.
    fn note_quiet<const N: usize>(
        &mut self,
        graph: &mut G,
        output: &mut AnyOutput<'_, G::Output>,
    ) -> Result<()>
    where
        G: Port<N>,
    {
        let now = graph.context().watermark_log.clock.read_clock();
        let signal = self.silence.as_mut().and_then(|silence| {
            let length = silence.extend(now, i64::MAX);
            silence.signal(length, time_of_input::<N, G>(graph)?)
        });
        let mut port = PortOutput::<N, G, _>::new(graph, output, &mut self.activity);
        port.note_quiet()?;
        port.follow_clock(signal)
    }
}

impl<G: Graph, S: Shape<G::Output>> Manual<G, S> {
    pub fn of(graph: G) -> Self {
        let endpoints = HandInputs { ports: Vec::new(), unattended: Vec::new() };
        Self { job: Instance::new(Bound::new(graph, endpoints), Discard), status: Status::New }
    }

    /// Drops the query's inputs.
    pub fn new<I: Endpoints<G>>(query: Query<Bound<G, I, S>>) -> Result<Self> {
        Ok(Self::of(query.into_plan()?.bound.graph))
    }

    #[must_use]
    pub fn with_pushed<const N: usize>(mut self) -> Self
    where
        G: RustPort<N>,
    {
        self.open::<N>();
        self
    }

    #[must_use]
    pub fn with_input<const N: usize>(mut self, input: impl Endpoints<G> + Send + 'static) -> Self {
        let input = Numbered { number: N, input, has_ended: false };
        self.job.plan.bound.endpoints.unattended.push(Box::new(input));
        self
    }

    /// Gives an item to the input `N`, and returns the changes that follow from it.
    pub fn push<const N: usize, T: InputType<Item = T>>(
        &mut self,
        item: &T,
    ) -> Result<Vec<Change<S::Row>>>
    where
        G: RustPort<N, Columns: Pick<T::Table, Row = <G as Port<N>>::Row>>,
    {
        self.collected(|manual, queue| manual.push_to::<N, T>(item, queue))
    }

    /// Ends the input `N`, and returns the changes that follow from that.
    pub fn end<const N: usize>(&mut self) -> Result<Vec<Change<S::Row>>>
    where
        G: RustPort<N>,
    {
        self.collected(|manual, queue| manual.end_to::<N>(queue))
    }

    /// Reads the clock, and returns the changes that follow from the time that has passed.
    pub fn tick(&mut self) -> Result<Vec<Change<S::Row>>> {
        self.collected(|manual, queue| manual.tick_to(queue))
    }

    pub fn summary(&self) -> Summary {
        self.job.plan.bound.summary()
    }

    fn collected(
        &mut self,
        step: impl FnOnce(&mut Self, &mut Collect<Bound<G, (), S>>) -> Result<()>,
    ) -> Result<Vec<Change<S::Row>>> {
        let mut queue = Collect::default();
        step(self, &mut queue).map(|()| queue.changes.into())
    }

    #[inline]
    pub(crate) fn push_to<const N: usize, T: InputType>(
        &mut self,
        item: &T::Item,
        output: &mut impl Output<G::Output>,
    ) -> Result<()>
    where
        G: RustPort<N, Columns: Pick<T::Table, Row = <G as Port<N>>::Row>>,
    {
        if self.open::<N>().1.has_ended {
            let cause = format!("`{}` has ended, and takes no more rows", G::TABLE);
            return Err(Error::new(ErrorKind::Stopped, cause));
        }
        self.step(output, |manual, output| {
            let (graph, pushed) = manual.open::<N>();
            let mut port = PortOutput::<N, G, _>::new(graph, output, &mut pushed.activity);
            if const { G::SPEC.follow_clock_after.is_some() } {
                port.follow_clock(pushed.silence.as_mut().and_then(Silence::end))?;
            }
            let given = pushed.reading.give::<T, G::Columns>(item, &mut port);
            port.send_late_rows();
            if const { Pushed::<G>::IS_TIMED } {
                pushed.begin_quiet(graph.context().watermark_log.clock.read_clock());
            }
            given
        })
    }

    pub(crate) fn end_to<const N: usize>(
        &mut self,
        output: &mut impl Output<G::Output>,
    ) -> Result<()>
    where
        G: RustPort<N>,
    {
        self.step(output, |manual, output| {
            let (graph, Pushed { activity, has_ended, .. }) = manual.open::<N>();
            match std::mem::replace(has_ended, true) {
                true => Ok(()),
                false => PortOutput::<N, G, _>::new(graph, output, activity).end(),
            }
        })?;
        if self.job.plan.bound.endpoints.ports.iter().flatten().all(|port| port.has_ended) {
            self.controls().close();
        }
        Ok(())
    }

    pub(crate) fn tick_to(&mut self, output: &mut impl Output<G::Output>) -> Result<()> {
        self.step(output, |manual, output| {
            let BoundGraph { graph, endpoints: HandInputs { ports, .. }, .. } =
                &mut manual.job.plan.bound;
            graph.keep_time(output)?;
            let start = Self::start_of_quiet(graph);
            let mut open =
                ports.iter_mut().flatten().filter(|port| Pushed::<G>::IS_TIMED && !port.has_ended);
            open.try_for_each(|port| {
                port.begin_quiet(start);
                (port.note_quiet)(port, graph, &mut AnyOutput(output))
            })
        })?;
        // What one tick releases can be due at once in a later operator, and a live job is woken for that.
        while self.job.plan.bound.graph.now().is_some_and(Now::is_tick_due) {
            self.step(output, |manual, output| manual.job.plan.bound.graph.keep_time(output))?;
        }
        Ok(())
    }

    /// Since when an input that has had no row is quiet. A test's clock may have jumped before the
    /// first call, so there it is since the query was given that clock, or was restored.
    fn start_of_quiet(graph: &G) -> i64 {
        let clock = &graph.context().watermark_log.clock;
        if clock.is_manual() { clock.millis() } else { clock.read_clock() }
    }

    pub fn snapshot(&mut self) -> Result<Vec<u8>> {
        self.status.open(&mut self.job)?;
        (&self.job as &dyn JobParts).check(TO_CHECKPOINT)?;
        self.status.note(take_bytes(&mut self.job))
    }

    /// A failure leaves the state half restored.
    pub fn restore(&mut self, snapshot: &[u8]) -> Result<()> {
        self.status.open(&mut self.job)?;
        self.job.plan.bound.graph.context().watermark_log.clock.advance();
        self.status.note(restore_bytes(&mut self.job, snapshot))
    }

    pub fn use_backend(&mut self, backend: &StateBackend) {
        self.controls().use_backend(backend);
        if matches!(self.status, Status::Open) {
            let cause = "`with_state_backend` must come before the first row, and before `restore`";
            self.status = Status::Failed(Error::new(ErrorKind::InvalidOption, cause));
        }
    }

    pub(crate) fn has_failed(&self) -> bool {
        matches!(self.status, Status::Failed(_))
    }

    pub(crate) fn controls(&self) -> Controls {
        self.job.plan.bound.controls()
    }

    #[inline]
    fn open<const N: usize>(&mut self) -> (&mut G, &mut Pushed<G>)
    where
        G: RustPort<N>,
    {
        let BoundGraph { graph, endpoints: HandInputs { ports, .. }, .. } =
            &mut self.job.plan.bound;
        if ports.len() <= N {
            ports.resize_with(N + 1, || None);
        }
        let port = ports[N].get_or_insert_with(|| Pushed {
            reading: Reading::new(&G::scan()),
            activity: Activity::default(),
            silence: G::SPEC.follow_clock_after.map(Silence::new),
            has_ended: false,
            note_quiet: Pushed::note_quiet::<N>,
        });
        (graph, port)
    }

    /// An error leaves the state half changed, so every later step repeats it.
    #[inline]
    fn step<O: Output<G::Output>>(
        &mut self,
        output: &mut O,
        step: impl FnOnce(&mut Self, &mut O) -> Result<()>,
    ) -> Result<()> {
        if !matches!(self.status, Status::Open) {
            self.status.open(&mut self.job)?;
        }
        let has_others = !self.job.plan.bound.endpoints.unattended.is_empty();
        let read_others = |manual: &mut Self, output: &mut O| {
            if has_others { manual.read_unattended(&mut AnyOutput(output)) } else { Ok(()) }
        };
        let outcome = read_others(self, output)
            .and_then(|()| step(self, output))
            .and_then(|()| read_others(self, output));
        self.status.note(outcome)
    }

    /// One answer can cause a request to another table, so this goes round until nothing moves.
    fn read_unattended(&mut self, output: &mut AnyOutput<'_, G::Output>) -> Result<()> {
        let BoundGraph { graph, endpoints, .. } = &mut self.job.plan.bound;
        let mut has_moved = true;
        while std::mem::take(&mut has_moved) {
            for input in &mut endpoints.unattended {
                has_moved |= input.read(graph, output)?;
            }
        }
        Ok(())
    }
}

/// They are read by hand, and not in turns.
impl<G: Graph> Endpoints<G> for HandInputs<G> {
    const COUNT: usize = 0;

    fn report(&self, summary: &mut Summary) {
        self.unattended.iter().for_each(|own| own.report(summary));
    }

    fn controls(&self, controls: &mut Controls) {
        self.unattended.iter().for_each(|own| own.controls(controls));
    }

    fn state(&mut self, input: usize) -> Option<InputState<'_>> {
        let Some(Some(Pushed { reading, has_ended, .. })) = self.ports.get_mut(input) else {
            return self.unattended.iter_mut().find_map(|own| own.state(input));
        };
        Some(InputState {
            table: reading.table(),
            has_ended,
            source: None,
            summary: Summary::default(),
            progress: None,
        })
    }
}

/// An input that is not pushed. The driver's type does not show that of the input.
trait Unattended<G: Graph> {
    /// Waits for a file, and not for a live input. Returns whether it has given a row, or its end.
    fn read(&mut self, graph: &mut G, output: &mut AnyOutput<'_, G::Output>) -> Result<bool>;
    fn report(&self, summary: &mut Summary);

    fn controls(&self, controls: &mut Controls);

    fn state(&mut self, input: usize) -> Option<InputState<'_>>;
}

struct Numbered<I> {
    number: usize,
    input: I,
    has_ended: bool,
}

impl<G: Graph, I: Endpoints<G>> Unattended<G> for Numbered<I> {
    fn read(&mut self, graph: &mut G, output: &mut AnyOutput<'_, G::Output>) -> Result<bool> {
        let Self { number, input, has_ended: false } = self else { return Ok(false) };
        let is_live = input.status(graph, *number).is_some_and(|status| status.is_live);
        let turn = &mut Turn::unlimited(*number);
        let pulled = pollster::block_on(poll_fn(|cx| match input.pump(graph, turn, cx, output) {
            Some(pulled) if pulled.is_ready() || !is_live => pulled,
            _ => Poll::Ready(Ok(ReadStatus::MoreAvailable)),
        }))?;
        self.has_ended = pulled == ReadStatus::Finished;
        Ok(self.has_ended || turn.rows_left < u32::MAX)
    }

    fn controls(&self, controls: &mut Controls) {
        self.input.controls(controls);
    }

    fn state(&mut self, input: usize) -> Option<InputState<'_>> {
        self.input.state(input)
    }

    fn report(&self, summary: &mut Summary) {
        self.input.report(summary);
    }
}

struct AnyOutput<'a, R>(&'a mut dyn Receiver<R>);

impl<R: Value> Receiver<R> for AnyOutput<'_, R> {
    fn row(&mut self, kind: ChangeKind, row: R::Ref<'_>) -> Result<()> {
        self.0.row(kind, row)
    }
}

impl<R: Value> Output<R> for AnyOutput<'_, R> {}
