//! Runs the property tests of operators on disk too, and across restores.
//!
//! A test builds its query in a closure and drives it through this module, which takes the backend and the
//! moments of the restores from the thread's current [`Trial`].

use std::cell::RefCell;
use std::fmt::Display;
use std::ops::{Deref, DerefMut};
use std::task::Poll;
use std::time::Duration;

use fastrand::Rng;
use futures::executor::block_on_stream;
use futures::stream;
use typed_table::__private::{Bound, Endpoints, Graph, Manual, RustPort, Shape};
use typed_table::prelude::*;
use typed_table::{Checkpoints, Handle, Resumable, StateBackend, Summary};

use crate::checkpoints::Numbered;
use crate::support::{for_seeds, quietly};

#[derive(Clone, Default)]
pub struct Trial {
    /// Each start of the query takes one of these. With none, it keeps the default.
    pub backends: Vec<StateBackend>,
    /// Each start is followed by one of these numbers of rows, and then by a restore. With none, there is no restore.
    pub rows_between_restores: &'static [usize],
}

struct Current {
    trial: Trial,
    random: Rng,
    rows_left: Option<usize>,
    job: Option<Handle>,
}

thread_local! {
    static CURRENT: RefCell<Option<Current>> = const { RefCell::new(None) };
}

impl Trial {
    pub fn run<T>(self, seed: u64, test: impl FnOnce(&mut Rng) -> T) -> T {
        println!(
            "seed {seed} on {:?}, restored after {:?}",
            self.backends, self.rows_between_restores
        );
        CURRENT.set(Some(Current {
            trial: self,
            random: Rng::with_seed(!seed),
            rows_left: None,
            job: None,
        }));
        let outcome = test(&mut Rng::with_seed(seed));
        CURRENT.set(None);
        outcome
    }
}

/// The memory backend, and if the build has it, the disk backend with this limit.
#[cfg_attr(not(feature = "disk"), expect(unused_variables))]
pub fn backends(disk_limit: u64) -> Vec<StateBackend> {
    #[cfg(feature = "disk")]
    return vec![StateBackend::memory(), StateBackend::disk().memory_limit(disk_limit)];
    #[cfg(not(feature = "disk"))]
    vec![StateBackend::memory()]
}

/// As [`for_seeds`], and then for more seeds: on disk with a cache of an entry or two, across restores, and both.
pub fn for_trials(mut test: impl FnMut(&mut Rng)) {
    for_seeds(&mut test);
    let _warnings = quietly();
    for seed in 100..116 {
        let all = backends(if seed < 108 { 200 } else { 1500 });
        let (memory, disk) = (all[..1].to_vec(), all[all.len() - 1..].to_vec());
        let (backends, restores) =
            [(disk.clone(), false), (memory, true), (disk, true), (all, true)][seed % 4].clone();
        let rows_between_restores: &[usize] = if restores { &[1, 3, 8, 20] } else { &[] };
        Trial { backends, rows_between_restores }.run(seed as u64, &mut test);
    }
}

/// The backend for a query that starts now.
pub fn backend() -> StateBackend {
    let chosen = |own: &mut Current| own.random.choice(&own.trial.backends).cloned();
    CURRENT.with_borrow_mut(|current| current.as_mut().and_then(chosen)).unwrap_or_default()
}

pub fn rows_until_restore() -> Option<usize> {
    let chosen = |own: &mut Current| own.random.choice(own.trial.rows_between_restores).copied();
    CURRENT.with_borrow_mut(|current| current.as_mut().and_then(chosen))
}

/// A query whose rows are pushed. Before a push, it may be made anew from its snapshot.
pub struct Pushed<'a, G: Graph, S> {
    new: Box<dyn Fn() -> Manual<G, S> + 'a>,
    manual: Manual<G, S>,
    rows_left: Option<usize>,
}

impl<'a, G: Graph + 'a, S: Shape<G::Output> + 'a> Pushed<'a, G, S> {
    pub fn new<I: Endpoints<G>>(query: impl Fn() -> Query<Bound<G, I, S>> + 'a) -> Self
    where
        G: RustPort<0>,
    {
        Self::with_inputs(query, Manual::with_pushed::<0>)
    }

    pub fn of_two<I: Endpoints<G>>(query: impl Fn() -> Query<Bound<G, I, S>> + 'a) -> Self
    where
        G: RustPort<0> + RustPort<1>,
    {
        Self::with_inputs(query, |manual| manual.with_pushed::<0>().with_pushed::<1>())
    }

    pub fn with_inputs<I: Endpoints<G>>(
        query: impl Fn() -> Query<Bound<G, I, S>> + 'a,
        open: fn(Manual<G, S>) -> Manual<G, S>,
    ) -> Self {
        let new = move || {
            let mut manual = open(Manual::new(query()).unwrap());
            manual.use_backend(&backend());
            manual
        };
        Self { manual: new(), new: Box::new(new), rows_left: rows_until_restore() }
    }
}

impl<G: Graph, S> Deref for Pushed<'_, G, S> {
    type Target = Manual<G, S>;

    fn deref(&self) -> &Self::Target {
        &self.manual
    }
}

impl<G: Graph, S: Shape<G::Output>> DerefMut for Pushed<'_, G, S> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        if self.rows_left == Some(0) {
            let snapshot = self.manual.snapshot().unwrap();
            (self.manual, self.rows_left) = ((self.new)(), rows_until_restore());
            self.manual.restore(&snapshot).unwrap();
        }
        self.rows_left = self.rows_left.map(|rows| rows - 1);
        &mut self.manual
    }
}

/// An input that stops the job of [`restarting`] when its time has come, and goes on from there.
pub fn stopping<T: Clone + Send + 'static>(
    rows: &[T],
) -> Resumable<u64, impl FnOnce(Option<u64>) -> Numbered<T> + use<T>> {
    let rows = rows.to_vec();
    Resumable::new(move |last: Option<u64>| -> Numbered<T> {
        let mut rest = (1..).zip(rows).skip(last.unwrap_or(0) as usize);
        Box::pin(stream::poll_fn(move |cx| {
            if CURRENT.with_borrow_mut(|current| current.as_mut().is_some_and(Current::stops)) {
                cx.waker().wake_by_ref();
                return Poll::Pending;
            }
            Poll::Ready(rest.next())
        }))
    })
}

impl Current {
    fn stops(&mut self) -> bool {
        let stops = self.rows_left == Some(0);
        self.rows_left = self.rows_left.and_then(|rows| rows.checked_sub(1));
        self.job.as_ref().filter(|_| stops).inspect(|job| job.stop()).is_some()
    }
}

/// Has `run` run the query, and again from its checkpoint for as long as an input stops it. Returns the last summary.
pub fn restarting<P: Plan>(
    query: impl Fn() -> Query<P>,
    mut run: impl FnMut(Query<P>) -> Summary,
) -> Summary {
    let mut directory = None;
    loop {
        let (mut query, rows_left) = (query().with_state_backend(backend()), rows_until_restore());
        if rows_left.is_some() {
            let directory = directory.get_or_insert_with(|| tempfile::tempdir().unwrap());
            query = query
                .with_checkpoints(Checkpoints::new(directory.path()).interval(Duration::MAX))
                .assume_stored();
            CURRENT.with_borrow_mut(|current| {
                let current = current.as_mut().unwrap();
                (current.rows_left, current.job) = (rows_left, Some(query.handle()));
            });
        }
        let summary = run(query);
        if !summary.was_stopped() {
            return summary;
        }
    }
}

/// The changes of all runs of a query whose inputs are [`stopping`].
pub fn tried<P: Plan>(query: impl Fn() -> Query<P>) -> (Vec<Change<P::Row>>, Summary) {
    let mut all = Vec::new();
    let summary = restarting(query, |query| {
        let mut changes = block_on_stream(query.changelog());
        all.extend(changes.by_ref().map(Result::unwrap));
        changes.summary()
    });
    (all, summary)
}

pub fn tried_rows<P: Plan + AppendOnly>(query: impl Fn() -> Query<P>) -> Vec<P::Row> {
    tried(query).0.into_iter().map(|change| change.row).collect()
}

pub fn tried_printed<P: Plan>(query: impl Fn() -> Query<P>) -> Vec<String>
where
    Change<P::Row>: Display,
{
    tried(query).0.iter().map(Change::to_string).collect()
}

/// The rows of a query in batch mode, whose inputs are given again here. They cannot be [`stopping`], so for
/// restores they are pushed.
macro_rules! tried_batch {
    ($query:expr, $($input:literal => $rows:expr),+) => {{
        let query = $query;
        if $crate::trials::rows_until_restore().is_none() {
            $crate::trials::tried_rows(query)
        } else {
            let mut graph = $crate::trials::Pushed::with_inputs(query, |manual| manual$(.with_pushed::<$input>())+);
            let mut changes = Vec::new();
            $(
                $rows.iter().for_each(|row| changes.extend(graph.push::<$input, _>(row).unwrap()));
                changes.extend(graph.end::<$input>().unwrap());
            )+
            changes.into_iter().map(|change| change.row).collect()
        }
    }};
}
pub(crate) use tried_batch;
