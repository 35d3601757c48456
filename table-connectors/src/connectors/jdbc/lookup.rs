//! Answers a lookup join, with one query for all the keys that are waiting.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;
use std::task::{Context, Poll, ready};

use table_core::connector::{Direction, Options};
use table_core::{Datum, Value};
use table_runtime::api::lookup::{Cache, in_lookup};
use table_runtime::io::background::Remote;
use table_runtime::io::lookup::{JoinIndex, LookupContext, LookupTable};
use table_runtime::io::source::Scan;
use table_runtime::{Error, ErrorKind, Result};

use super::{Address, Presence, descriptor as jdbc};
use crate::codec::FromRecord;
use crate::database::{Attempt, Link, Selection, TableName, text};

const BATCH_KEYS: usize = 256;

type Request<K, R> = (JoinIndex, K, Option<Arc<[R]>>);

pub struct JdbcLookup<K, R> {
    finder: Remote<Finder>,
    scan: Scan,
    /// In their order. Each has its answer, unless the query under way is for it.
    requests: VecDeque<Request<K, R>>,
    /// When the query under way was started.
    asked_at: Option<i64>,
    cache: Cache<K, Arc<[R]>>,
    caches_missing: bool,
    has_started: bool,
    _presence: Presence,
}

/// The part on the thread.
struct Finder {
    link: Link,
    name: TableName,
    scan: Scan,
    /// With the table's quoted name.
    selection: Option<(Selection, String)>,
    /// The rows of the last query, by the lines of their keys.
    found: HashMap<String, Vec<Vec<Datum>>>,
}

impl Finder {
    fn find(&mut self, keys: &[&str]) -> Result<()> {
        let Self { link, name, scan, selection, found } = self;
        link.retrying(|link| -> Attempt<()> {
            let (selection, table) = match selection {
                Some(known) => known,
                None => {
                    let table = name.describe(link.session()?)?;
                    table.refuse(&table.differences(scan, Direction::Read))?;
                    let key: Vec<_> =
                        scan.lookup_key.iter().filter_map(|name| table.find(name)).collect();
                    selection.insert((
                        Selection::new(link.server.dialect, &table, scan, &key),
                        table.quoted,
                    ))
                }
            };
            found.clear();
            // No row has a key that its column cannot hold, and the server would refuse to look for one.
            let keys: Vec<_> =
                keys.iter().copied().filter(|key| selection.can_have_key(key)).collect();
            if keys.is_empty() {
                return Ok(());
            }
            // The server may take `a` for `A`. Here a row goes to the key that it has exactly, as in any join.
            selection.look_up(link.session()?, table, &keys, &mut |cells| {
                let (row, mut key) = (selection.values(cells)?, String::new());
                text::write_line(selection.key.iter().filter_map(|&at| row.get(at)), &mut key);
                found.entry(key).or_default().push(row);
                Ok(())
            })
        })
    }
}

fn line_of<K: Value>(key: &K) -> String {
    let (mut values, mut line) = (Vec::new(), String::new());
    key.clone().into_data(&mut values);
    match &values[..] {
        [Datum::Row(several)] => text::write_line(several.iter(), &mut line),
        one => text::write_line(one.iter(), &mut line),
    }
    line
}

/// How many keys a cache has, and for how many milliseconds.
fn cache_limits(options: &Options) -> (usize, i64) {
    let millis = |key| options.duration(key).map(|lifetime| lifetime.as_millis() as i64);
    match options.is(jdbc::CACHE, "PARTIAL") {
        true => (
            options.number(jdbc::CACHE_ROWS).unwrap_or(usize::MAX),
            millis(jdbc::CACHE_LIFETIME).unwrap_or(i64::MAX),
        ),
        false => (
            options.number(jdbc::OLDER_CACHE_ROWS).unwrap_or(0),
            millis(jdbc::OLDER_CACHE_LIFETIME).unwrap_or(0),
        ),
    }
}

impl<K: Value, R: FromRecord> JdbcLookup<K, R> {
    pub fn new(options: Options, scan: Scan) -> Result<Self> {
        let (presence, (keys, lifetime)) = (Presence::default(), cache_limits(&options));
        let address = Address::of(&options)?;
        let link = address
            .link((ErrorKind::Input, format!("looking rows of `{}` up", scan.table)), &presence);
        Ok(Self {
            finder: Remote::new(Finder {
                link,
                name: address.name,
                scan: scan.clone(),
                selection: None,
                found: HashMap::new(),
            }),
            scan,
            requests: VecDeque::new(),
            asked_at: None,
            cache: Cache::new(keys, lifetime),
            caches_missing: options.flag(jdbc::CACHE_MISSING),
            has_started: false,
            _presence: presence,
        })
    }

    /// Waits for the query under way, and gives its rows to the requests.
    fn poll_found(&mut self, cx: &mut Context<'_>) -> Poll<Result<()>> {
        let finder = &mut self.finder;
        if !std::mem::replace(&mut self.has_started, true) {
            finder.start(|finder| finder.find(&[]));
        }
        ready!(finder.poll_idle(cx))?;
        let Some((asked_at, finder)) = self.asked_at.take().zip(finder.get_mut()) else {
            return Poll::Ready(Ok(()));
        };
        let mut answers = HashMap::<String, Arc<[R]>>::new();
        for (_, key, answer) in self.requests.iter_mut().filter(|(.., answer)| answer.is_none()) {
            let line = line_of(key);
            if !answers.contains_key(&line) {
                let typed = |values: Vec<Datum>| {
                    let mut row = R::default();
                    row.assign_data(&mut values.into_iter().map(Some)).map(|()| row)
                };
                let rows: Option<Arc<[R]>> =
                    finder.found.remove(&line).into_iter().flatten().map(typed).collect();
                let misfit = || {
                    in_lookup(
                        Error::new(ErrorKind::Data, "a value does not fit its column"),
                        &self.scan,
                        key,
                    )
                };
                let rows = rows.ok_or_else(misfit)?;
                if (self.caches_missing || !rows.is_empty())
                    && self.cache.get(key, asked_at).is_none()
                {
                    self.cache.insert(key, &rows, asked_at);
                }
                answers.insert(line.clone(), rows);
            }
            *answer = answers.get(&line).cloned();
        }
        Poll::Ready(Ok(()))
    }

    /// Takes the requests that are waiting, and starts a query for those that the cache cannot answer.
    fn ask(&mut self, joins: &mut impl LookupContext<K, R>) {
        let mut keys = Vec::new();
        while self.requests.len() < BATCH_KEYS
            && let Some((join, key)) = joins.next_request()
        {
            let answer = self.cache.get(&key, joins.now());
            keys.extend(answer.is_none().then(|| line_of(&key)));
            self.requests.push_back((join, key, answer));
        }
        keys.sort_unstable();
        keys.dedup();
        if !keys.is_empty() {
            self.asked_at = Some(joins.now());
            self.finder
                .start(move |finder| finder.find(&Vec::from_iter(keys.iter().map(String::as_str))));
        }
    }
}

impl<K: Value, R: FromRecord> LookupTable<K, R> for JdbcLookup<K, R> {
    fn poll_answers(
        &mut self,
        cx: &mut Context<'_>,
        joins: &mut impl LookupContext<K, R>,
    ) -> Poll<Result<()>> {
        while joins.wants_more() {
            if let Some((join, key, rows)) =
                self.requests.pop_front_if(|(.., answer)| answer.is_some())
            {
                let answered = joins.answer(join, |give| {
                    rows.iter().flat_map(|rows| &**rows).try_for_each(|row| give(row.lend()))
                });
                answered.map_err(|error| in_lookup(error, &self.scan, &key))?;
                continue;
            }
            ready!(self.poll_found(cx))?;
            if self.requests.is_empty() {
                self.ask(joins);
                if self.requests.is_empty() {
                    return Poll::Pending;
                }
            }
        }
        Poll::Ready(Ok(()))
    }

    fn concurrency(&self) -> usize {
        BATCH_KEYS
    }
}
