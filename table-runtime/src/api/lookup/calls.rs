//! An async function as a lookup table.

use std::collections::VecDeque;
use std::marker::PhantomData;
use std::pin::Pin;
use std::sync::{Arc, OnceLock};
use std::task::{Context, Poll};
use std::time::Duration;

use table_core::table::Columns;
use table_core::{FromSql, InputType, Lend, Value};

use super::cache::Cache;
use super::found::{Found, Outcome};
use super::stopwatch::Stopwatch;
use super::{IntoLookup, JoinIndex, LookupContext, LookupTable, in_lookup, rust_key};
use crate::api::source::Pick;
use crate::flow::time::whole_millis;
use crate::io::source::Scan;
use crate::{Error, ErrorKind, Result};

/// Its calls run side by side on the query's own task, and rows leave the join in the order in which
/// they came.
#[must_use = "a lookup does nothing until it is bound to a table of a query"]
pub struct Lookup<Key, F> {
    function: F,
    concurrency: usize,
    timeout: Duration,
    cache: (usize, Duration),
    key: PhantomData<fn(Key)>,
}

impl<Key, F: FnMut(Key) -> Call, Call: Future> Lookup<Key, F> {
    /// `function` takes the value of the table's key column, or a tuple of several. It returns a
    /// row, an `Option` or a `Vec` of rows, or a `Result` of any of these. An error ends the query.
    pub fn new(function: F) -> Self {
        let (timeout, cache) = (Duration::from_secs(180), (0, Duration::ZERO));
        Self { function, concurrency: 100, timeout, cache, key: PhantomData }
    }
}

impl<Key, F> Lookup<Key, F> {
    /// How many calls may be under way at once: 100 unless set, and at least 1.
    pub fn concurrency(self, calls: usize) -> Self {
        Self { concurrency: calls.max(1), ..self }
    }

    /// A call that takes longer ends the query with an error. It is 3 minutes unless set.
    ///
    /// Time in which the query cannot poll the call, as when its consumer is slow, does not count.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// Remembers the answers for this many keys, each for this long from the start of its call.
    /// That includes the keys that have no row, and those whose call is still under way.
    pub fn cache(self, keys: usize, lifetime: Duration) -> Self {
        Self { cache: (keys, lifetime), ..self }
    }
}

impl<Key, F> std::fmt::Debug for Lookup<Key, F> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut fields = f.debug_struct("Lookup");
        fields.field("concurrency", &self.concurrency).field("timeout", &self.timeout);
        fields.field("cache", &self.cache).finish_non_exhaustive()
    }
}

/// It is set when the call ends. Requests for one key share it through the cache.
type Answer<R> = Arc<OnceLock<Result<Vec<R>>>>;

/// A call, the reading of the stopwatch at which it is given up, and where its answer goes.
type UnderWay<Call, R> = (Pin<Box<Call>>, i64, Answer<R>);

/// Reads the columns `C` of the rows of the table `T` that the calls give.
pub struct CallTable<Key, F, Call, K, T: Columns, C: Pick<T>> {
    lookup: Lookup<Key, F>,
    requests: VecDeque<(JoinIndex, K, Answer<C::Row>)>,
    /// The oldest first.
    calls: Vec<UnderWay<Call, C::Row>>,
    cache: Cache<K, Answer<C::Row>>,
    stopwatch: Stopwatch,
    scan: Scan,
    table: PhantomData<fn(&T)>,
}

/// Marks the [`IntoLookup`] of a [`Lookup`].
pub struct ViaCalls;

#[diagnostic::do_not_recommend]
impl<T: InputType, C: Pick<T::Table>, K: Value, Key, F, Call> IntoLookup<T, C, K, ViaCalls>
    for Lookup<Key, F>
where
    Key: for<'a> FromSql<'a, K>,
    F: FnMut(Key) -> Call,
    Call: Future<Output: Outcome<<T::Table as Columns>::Row>>,
{
    type Table = CallTable<Key, F, Call, K, T::Table, C>;

    fn into_lookup(self, scan: Scan) -> Self::Table {
        let cache = Cache::new(self.cache.0, whole_millis(self.cache.1));
        let (requests, calls, stopwatch) = Default::default();
        CallTable { lookup: self, requests, calls, cache, stopwatch, scan, table: PhantomData }
    }
}

impl<T: Columns, C: Pick<T>, K: Value, Key, F, Call> CallTable<Key, F, Call, K, T, C>
where
    Key: for<'a> FromSql<'a, K>,
    F: FnMut(Key) -> Call,
    Call: Future<Output: Outcome<T::Row>>,
{
    /// Returns whether the call has ended.
    fn poll_call(
        call: Pin<&mut Call>,
        answer: &Answer<C::Row>,
        scan: &Scan,
        cx: &mut Context<'_>,
    ) -> bool {
        let Poll::Ready(outcome) = call.poll(cx) else { return false };
        let own = |row: &T::Row| {
            C::pick(row).map(Lend::into_value).map_err(|error| error.named(scan.names))
        };
        match outcome.into_found() {
            Ok(found) => answer.get_or_init(|| found.rows().iter().map(own).collect()),
            Err(error) => answer.get_or_init(|| Err(error)),
        };
        true
    }

    fn start(
        &mut self,
        key: &K,
        joins: &impl LookupContext<K, C::Row>,
        cx: &mut Context<'_>,
    ) -> Answer<C::Row> {
        let answer = Answer::default();
        self.cache.insert(key, &answer, joins.now());
        match rust_key(key).map(|key| Box::pin((self.lookup.function)(key))) {
            Ok(mut call) => {
                if !Self::poll_call(call.as_mut(), &answer, &self.scan, cx) {
                    let started = self.stopwatch.read(joins.now(), joins.waited());
                    let deadline = started.saturating_add(whole_millis(self.lookup.timeout));
                    self.calls.push((call, deadline, answer.clone()));
                }
            }
            Err(error) => drop(answer.set(Err(error))),
        }
        answer
    }

    /// A call that is ready counts, however late it is polled.
    fn poll_calls(&mut self, joins: &impl LookupContext<K, C::Row>, cx: &mut Context<'_>) {
        let elapsed = self.stopwatch.read(joins.now(), joins.waited());
        self.calls.retain_mut(|(call, deadline, answer)| {
            if !Self::poll_call(call.as_mut(), answer, &self.scan, cx) && *deadline <= elapsed {
                let cause = format!("no answer came within {:?}", self.lookup.timeout);
                answer.get_or_init(|| Err(Error::new(ErrorKind::Timeout, cause)));
            }
            answer.get().is_none()
        });
    }
}

impl<T: Columns, C: Pick<T>, K: Value, Key, F, Call> LookupTable<K, C::Row>
    for CallTable<Key, F, Call, K, T, C>
where
    Key: for<'a> FromSql<'a, K>,
    F: FnMut(Key) -> Call,
    Call: Future<Output: Outcome<T::Row>>,
{
    fn poll_answers(
        &mut self,
        cx: &mut Context<'_>,
        joins: &mut impl LookupContext<K, C::Row>,
    ) -> Poll<Result<()>> {
        self.poll_calls(joins, cx);
        while joins.wants_more() {
            if let Some((join, key, answer)) =
                self.requests.pop_front_if(|(.., answer)| answer.get().is_some())
            {
                let answered = joins.answer(join, |give| match answer.get() {
                    Some(Err(error)) => Err(error.clone()),
                    rows => {
                        rows.into_iter().flatten().flatten().try_for_each(|row| give(row.lend()))
                    }
                });
                answered.map_err(|error| in_lookup(error, &self.scan, &key))?;
            } else if self.calls.len() < self.lookup.concurrency
                && let Some((join, key)) = joins.next_request()
            {
                let answer = self.cache.get(&key, joins.now());
                let answer = answer.unwrap_or_else(|| self.start(&key, joins, cx));
                self.requests.push_back((join, key, answer));
            } else {
                let elapsed = self.stopwatch.read(joins.now(), joins.waited());
                let left = self.calls.first().map(|(_, deadline, _)| deadline - elapsed);
                joins.set_deadline(left.map(|left| joins.now().saturating_add(left)));
                return Poll::Pending;
            }
        }
        Poll::Ready(Ok(()))
    }

    fn concurrency(&self) -> usize {
        self.lookup.concurrency
    }
}
