//! Several queries that run as one job.

mod feeder;
mod reader;
mod tap;

use std::sync::{Arc, PoisonError};

use table_core::InputType;
use table_core::table::Columns;

use self::feeder::{GivesItems, InputFeeder, WholeItem};
pub use self::tap::Tapped;
use super::job::{Job, Task};
use super::plan::Plan;
use super::source::IntoSource;
use super::{Program, Query};
use crate::Error;
use crate::execution::set::{Hub, Participant, RunningSet, ViewGate};
use crate::execution::{Discard, Running};
use crate::io::source::Scan;

/// Queries that run as one job with one checkpoint. They can share inputs and read each other, and each has its
/// own view, stream or sink.
///
/// Add the inputs and the queries, each under a name by which checkpoints know it, and run
/// [`into_program`](Self::into_program).
///
/// ```
/// use typed_table::prelude::*;
/// use typed_table::{QuerySet, Shared};
///
/// #[derive(Table, Clone)]
/// struct Sale {
///     name: String,
///     amount: i64,
/// }
///
/// sql! { struct Totals(sales: Sale) = "SELECT name, SUM(amount) AS total FROM sales GROUP BY name"; }
/// sql! { struct Leader(totals: Totals) = "SELECT name FROM totals ORDER BY total DESC LIMIT 1"; }
/// sql! { struct Count(sales: Sale) = "SELECT COUNT(*) AS sales FROM sales"; }
///
/// let rows = [("Ann", 12), ("Bo", 20), ("Ann", 18)].map(|(name, amount)| Sale { name: name.into(), amount });
/// let mut set = QuerySet::new();
/// let sales: Shared<Sale> = set.input("sales", futures::stream::iter(rows));
/// let (totals, shared_totals) = Totals::query(&sales).share();
/// let totals = set.view("totals", totals);
/// let leader = set.view("leader", Leader::query(&shared_totals));
/// let count = set.view("count", Count::query(&sales));
///
/// let views = set.views();
/// set.into_program().run_blocking()?;
/// let (ann, leader, count) = views.read(|| (totals.get("Ann"), leader.rows(), count.rows()));
/// assert_eq!((ann.unwrap().total, &*leader[0].name, count[0].sales), (30, "Ann", 3));
/// # Ok::<(), typed_table::Error>(())
/// ```
#[derive(Default)]
#[must_use = "a set does nothing until you run its `.into_program()`"]
pub struct QuerySet<'a> {
    participants: Vec<Participant<'a>>,
    /// The first reason why it cannot start.
    refusal: Option<Error>,
    gate: ViewGate,
}

/// An input of a [`QuerySet`]. A reference to it can be bound as a table of any query of that set.
///
/// `T` is the type of the binding: a table's struct or tuple, or a `Change` or an `Event` of it.
pub struct Shared<T: InputType>(Arc<Hub<RowOf<T>>>);

/// The rows of the named query `Q`, from [`Query::share`]. A reference to it stands wherever `Q::query(…)` could, in
/// any query of the same [`QuerySet`].
pub struct SharedQuery<Q>(Arc<Hub<Q>>);

type RowOf<T> = <<T as InputType>::Table as Columns>::Row;

/// Reads several views of a [`QuerySet`] as of the same row of each input. Clones are cheap.
#[derive(Clone)]
pub struct Views(ViewGate);

/// What a [`QuerySet`] can run: the [`Job`] of a query's output, a [`Program`] of one statement or statement set, or a
/// [`Query`] whose rows only other queries read.
#[diagnostic::on_unimplemented(
    message = "a set cannot run `{Self}`",
    note = "give it a query, the job of `.materialize()`, `.write_to(…)` or `.for_each(…)`, or a script with an `INSERT`",
    note = "for a stream, call `.acknowledged()` on it, and add the job that comes with it"
)]
pub trait IntoMember<'a> {
    #[doc(hidden)]
    fn into_task(self) -> Box<dyn Task + Send + 'a>;
}

impl<'a, T: Task + Send + 'a> IntoMember<'a> for Job<T> {
    fn into_task(self) -> Box<dyn Task + Send + 'a> {
        Box::new(self.into_inner())
    }
}

impl<'a, P: Plan + Send + 'a> IntoMember<'a> for Query<P> {
    fn into_task(self) -> Box<dyn Task + Send + 'a> {
        Box::new(Running::new(self.into_plan(), Discard))
    }
}

impl<'a, T: Task + Send + ?Sized + 'a> IntoMember<'a> for Program<T> {
    fn into_task(self) -> Box<dyn Task + Send + 'a> {
        self.run().into_task()
    }
}

impl<'a> QuerySet<'a> {
    /// A set with nothing in it.
    pub fn new() -> Self {
        Self::default()
    }

    /// Shares a [`durable_channel`](crate::api::source::durable_channel), a `Stream`, a `Resumable`, a `Source` or a
    /// query. It is read once, and each item is cloned once, however many queries read it. Give the result its type, as
    /// in `let sales: Shared<Sale> = …`.
    pub fn input<T, Via: GivesItems, I>(&mut self, name: &'static str, input: I) -> Shared<T>
    where
        T: InputType<Table: Columns<Row: Clone + Send + 'static>> + 'a,
        I: IntoSource<T, WholeItem, Via, Source: Send + 'a>,
    {
        let hub = Hub::new(false);
        let feeder =
            InputFeeder::new(input.into_source(Scan::new(name, &[], &[], &[])), hub.clone());
        self.participants.push(Participant::input(name, Box::new(feeder), hub.sharing.clone()));
        Shared(hub)
    }

    /// Adds a query, with whatever takes its rows.
    pub fn add(&mut self, name: &'static str, member: impl IntoMember<'a>) {
        match Participant::query(name, member.into_task()) {
            Ok(participant) => self.participants.push(participant),
            Err(error) => _ = self.refusal.get_or_insert(error),
        }
    }

    /// Adds a query, and gives its result as a live view, as [`Query::materialize`] does.
    pub fn view<P>(
        &mut self,
        name: &'static str,
        query: Query<P>,
    ) -> super::result::View<P::Row, P::Key>
    where
        P: Plan<Row: Send + Sync> + Send + 'a,
    {
        let (view, job) = query.materialize();
        self.add(name, job);
        view
    }

    /// What reads several of the set's views together.
    #[must_use]
    pub fn views(&self) -> Views {
        Views(self.gate.clone())
    }

    /// The whole set as one job, which can then be given checkpoints, be watched and run. If the set is wired
    /// wrongly, as when one of its queries reads another that was not added, the job fails at its start.
    pub fn into_program(self) -> Program<dyn Task + Send + 'a> {
        let plans = self.participants.iter().filter_map(Participant::explain).collect();
        let set = RunningSet::new(self.participants, self.refusal, self.gate);
        Program::of_set(plans, set.controls(), Box::new(set))
    }
}

impl Views {
    /// Calls `read` while no view of the set changes. All then show the results of the same input rows. The job
    /// waits until it returns, so it should be quick, and must not call this again.
    pub fn read<T>(&self, read: impl FnOnce() -> T) -> T {
        let _no_changes = self.0.read().unwrap_or_else(PoisonError::into_inner);
        read()
    }
}

macro_rules! opaque_debug {
    ($([$($generics:tt)*] $name:ident $(<$parameter:tt>)?),*) => {$(
        impl<$($generics)*> std::fmt::Debug for $name$(<$parameter>)? {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.debug_struct(stringify!($name)).finish_non_exhaustive()
            }
        }
    )*};
}

opaque_debug!(['a] QuerySet<'a>, [T: InputType] Shared<T>, [Q] SharedQuery<Q>, [] Views);
