//! Lookup joins, with maps and with async functions.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, HashMap};
use std::future::ready as at_once;
use std::sync::Arc;
use std::time::Duration;

use futures::channel::{mpsc, oneshot};
use futures::executor::block_on_stream;
use futures::{FutureExt, StreamExt};
use typed_table::prelude::*;
use typed_table::{ErrorKind, Lookup, ManualClock};

use super::ticks::{Outcome, Tick, bits, punctual};
use crate::support::{for_seeds, printed, ready, run};
use crate::trials::{for_trials, stopping};

#[derive(Table, Clone)]
#[table(proctime = pt)]
struct Order {
    product: Option<i64>,
}

#[derive(Table, Clone)]
struct Product {
    #[table(primary_key)]
    id: i32,
    name: String,
}

fn product(id: i32) -> Product {
    Product { id, name: format!("p{id}") }
}

fn orders(products: impl IntoIterator<Item = i64>) -> impl Iterator<Item = Order> {
    products.into_iter().map(|id| Order { product: (id != 0).then_some(id) })
}

macro_rules! named {
    ($orders:expr, $products:expr) => {
        sql!(
            "SELECT o.product, p.name FROM orders AS o
             LEFT JOIN products FOR SYSTEM_TIME AS OF o.pt AS p ON p.id = o.product",
            orders: Order = $orders,
            products: Product = $products,
        )
    };
}

#[test]
fn a_map_is_asked_for_each_key_that_fits_its_type() {
    let products = HashMap::from([(1, product(1)), (2, product(2))]);
    let expected =
        ["+I[2, p2]", "+I[null, null]", "+I[3, null]", "+I[4294967297, null]", "+I[1, p1]"];
    assert_eq!(printed(named!(orders([2, 0, 3, (1 << 32) + 1, 1]), &products)), expected);
    assert_eq!(printed(named!(orders([1]), Arc::new(products))), ["+I[1, p1]"]);
}

#[test]
fn a_key_can_have_several_columns_a_constant_and_several_rows() {
    let prices = BTreeMap::from([
        ((7, "EUR".to_owned()), (7, "EUR".to_owned(), 12)),
        ((7, "CHF".to_owned()), (7, "CHF".to_owned(), 11)),
    ]);
    let parts = HashMap::from([(7, vec![(7, "lid"), (7, "cord"), (7, "base")])]);
    let query = sql!(
        "SELECT price, part FROM orders AS o
         JOIN prices FOR SYSTEM_TIME AS OF o.pt AS p ON p.currency = 'CHF' AND p.id = o.product
         JOIN parts FOR SYSTEM_TIME AS OF o.pt AS q ON q.id = o.product AND q.part <> 'cord'",
        orders: Order = orders([7, 8]),
        #[table(primary_key(id, currency))]
        prices(id, currency, price): (i64, String, i32) = prices,
        parts(id, part): (i64, &str) = parts,
        batch,
    );
    assert_eq!(printed(query), ["+I[11, lid]", "+I[11, base]"]);
}

#[test]
fn two_joins_share_a_table() {
    let query = sql!(
        "SELECT a.name, b.name FROM orders AS o
         JOIN products FOR SYSTEM_TIME AS OF o.pt AS a ON a.id = o.product
         JOIN products FOR SYSTEM_TIME AS OF o.pt AS b ON b.id = a.id + 1",
        orders: Order = orders(1..5000),
        products: Product = Lookup::new(|id| at_once(product(id))),
    );
    assert_eq!(
        printed(query),
        (1..5000).map(|id| format!("+I[p{id}, p{}]", id + 1)).collect::<Vec<_>>()
    );
}

/// Calls that end when a test says so.
#[derive(Default)]
struct Service {
    open: RefCell<Vec<(i32, oneshot::Sender<Option<Product>>)>>,
    calls: Cell<usize>,
}

impl Service {
    fn call(&self, id: i32) -> oneshot::Receiver<Option<Product>> {
        let (sender, receiver) = oneshot::channel();
        self.open.borrow_mut().push((id, sender));
        self.calls.set(self.calls.get() + 1);
        receiver
    }

    fn open(&self) -> usize {
        self.open.borrow().len()
    }

    /// Only odd numbers are products.
    fn answer(&self, call: usize) {
        let (id, sender) = self.open.borrow_mut().remove(call);
        assert!(sender.send((id % 2 == 1).then(|| product(id))).is_ok());
    }
}

#[test]
fn rows_keep_their_order_however_the_calls_end() {
    for_seeds(|random| {
        let (ids, limit): (Vec<i64>, _) =
            ((0..60).map(|_| random.i64(0..12)).collect(), random.usize(1..6));
        let (service, cached) = (Service::default(), random.usize(0..8));
        let lookup =
            Lookup::new(|id| service.call(id)).concurrency(limit).cache(cached, Duration::MAX);
        let mut stream = named!(orders(ids.clone()), lookup).rows();
        let (mut rows, mut most) = (ready(&mut stream), 0);
        while service.open() > 0 {
            most = most.max(service.open());
            service.answer(random.usize(..service.open()));
            rows.extend(ready(&mut stream));
        }
        let expected = ids.iter().map(|id| (*id, (id % 2 == 1).then(|| format!("p{id}"))));
        let rows = rows.into_iter().map(|row| (row.product.unwrap_or(0), row.name));
        assert_eq!((rows.collect::<Vec<_>>(), most), (expected.collect(), limit));
        assert!(matches!(stream.next().now_or_never(), Some(None)));
    });
}

#[test]
fn a_slow_table_holds_its_input_up() {
    let (service, read) = (Service::default(), Cell::new(0));
    let endless = orders(1..).inspect(|_| read.set(read.get() + 1));
    let mut rows = named!(endless, Lookup::new(|id| service.call(id)).concurrency(10)).rows();
    assert_eq!((ready(&mut rows).len(), service.open()), (0, 10));
    assert!(read.get() < 5000, "{}", read.get());
    service.answer(0);
    assert_eq!((ready(&mut rows).len(), service.open()), (1, 10));
}

#[test]
fn a_call_past_its_time_limit_ends_the_query_after_the_rows_before_it() {
    let (service, clock) = (Service::default(), ManualClock::default());
    let lookup = Lookup::new(|id| service.call(id)).timeout(Duration::from_secs(2));
    let mut rows = named!(orders([1, 3]), lookup).with_clock(&clock).rows();
    assert!(ready(&mut rows).is_empty());
    clock.advance(Duration::from_millis(1999));
    service.answer(0);
    assert_eq!(ready(&mut rows).len(), 1);
    clock.advance(Duration::from_millis(1));
    let error = rows.next().now_or_never().unwrap().unwrap().unwrap_err();
    assert_eq!(
        (error.kind(), &*error.to_string()),
        (ErrorKind::Timeout, r#"key "3" of `products`: no answer came within 2s"#)
    );
}

#[test]
fn a_time_limit_wakes_a_job_that_only_waits() {
    let never =
        Lookup::new(|_: i32| std::future::pending::<Product>()).timeout(Duration::from_millis(1));
    assert_eq!(run(named!(orders([1]), never)).1.unwrap_err().kind(), ErrorKind::Timeout);
}

#[test]
fn an_error_names_its_key() {
    let lookup = Lookup::new(|id| {
        at_once(if id == 2 { Err("the service is down") } else { Ok(product(id)) })
    });
    let (rows, outcome) = run(named!(orders([1, 2, 3]), lookup));
    assert_eq!(rows, ["+I[1, p1]"]);
    assert_eq!(outcome.unwrap_err().to_string(), r#"key "2" of `products`: the service is down"#);
}

#[test]
fn a_cache_shares_calls_and_forgets_by_age_and_for_room() {
    let ((input, incoming), service, clock) =
        (mpsc::unbounded(), Service::default(), ManualClock::default());
    let lookup = Lookup::new(|id| service.call(id)).cache(2, Duration::from_secs(10));
    let mut rows = named!(incoming, lookup).with_clock(&clock).rows();
    let mut calls_after = |ids: &[i64]| {
        orders(ids.to_vec()).for_each(|order| input.unbounded_send(order).unwrap());
        let early = ready(&mut rows).len();
        (0..service.open()).for_each(|_| service.answer(0));
        assert_eq!(early + ready(&mut rows).len(), ids.len());
        service.calls.get()
    };
    assert_eq!(
        [calls_after(&[1, 2, 1, 2]), calls_after(&[2, 1]), calls_after(&[3, 2]), calls_after(&[1])],
        [2, 2, 3, 4]
    );
    clock.advance(Duration::from_secs(10));
    assert_eq!(calls_after(&[1]), 5);
}

#[test]
fn watermarks_wait_behind_their_rows() {
    for_trials(|random| {
        let input = punctual(random);
        let slow = |k: i32| {
            let mut polls = 3 - k;
            std::future::poll_fn(move |cx| {
                polls -= 1;
                cx.waker().wake_by_ref();
                if polls > 0 { std::task::Poll::Pending } else { product(k).into() }
            })
        };
        let query = || {
            sql!(
                "WITH named AS (SELECT ts, b FROM t JOIN products FOR SYSTEM_TIME AS OF t.pt AS p ON p.id = t.k)
                 SELECT SUM(b) FROM named GROUP BY TUMBLE(ts, INTERVAL '0.01' SECOND)",
                #[table(proctime = pt)]
                t: Tick = stopping(&input),
                products: Product = Lookup::new(slow).concurrency(3),
            )
        };
        let outcome = Outcome::tried(query);
        assert_eq!((outcome.used(0), outcome.late), (bits(&input), 0));
    });
}

#[test]
fn changes_pass_through_and_upserts_stay_whole() {
    let query = sql!(
        "WITH counts AS (SELECT product, COUNT(*) AS n, PROCTIME() AS pt FROM orders GROUP BY product)
         SELECT c.product, p.name, c.n FROM counts AS c JOIN products FOR SYSTEM_TIME AS OF c.pt AS p ON p.id = c.product",
        orders: Order = orders([1, 1]),
        products: Product = HashMap::from([(1, product(1))]),
    );
    let upserts = block_on_stream(query.upserts()).map(|change| change.unwrap().to_string());
    assert_eq!(upserts.collect::<Vec<_>>(), ["+I[1, p1, 1]", "+U[1, p1, 2]"]);
}

#[tokio::test]
async fn a_query_with_a_lookup_can_be_spawned() {
    let fetch = |id: i32| async move { tokio::spawn(async move { product(id) }).await };
    let rows = named!(orders(1..=300), Lookup::new(fetch)).rows();
    assert_eq!(tokio::spawn(rows.map(Result::unwrap).count()).await.unwrap(), 300);
}

#[test]
fn a_window_of_processing_time_waits_for_its_rows_in_a_lookup() {
    let ((input, incoming), service, clock) =
        (mpsc::unbounded(), Service::default(), ManualClock::default());
    let query = sql!(
        "SELECT LISTAGG(name) FROM (SELECT * FROM TUMBLE(TABLE orders, DESCRIPTOR(pt), INTERVAL '1' SECOND)) AS w
         JOIN products FOR SYSTEM_TIME AS OF w.pt AS p ON p.id = w.product GROUP BY window_start, window_end",
        orders: Order = incoming,
        products: Product = Lookup::new(|id| service.call(id)),
    );
    let mut rows = query.with_clock(&clock).changelog();
    let mut windows = || ready(&mut rows).iter().map(ToString::to_string).collect::<Vec<_>>();
    orders([1, 3]).for_each(|order| input.unbounded_send(order).unwrap());
    assert!(windows().is_empty());
    service.answer(0);
    assert!(windows().is_empty());
    clock.advance(Duration::from_millis(1500));
    input.unbounded_send(Order { product: Some(5) }).unwrap();
    assert!(windows().is_empty());
    clock.advance(Duration::from_millis(1500));
    for expected in ["+I[p1,p3]", "+I[p5]"] {
        service.answer(0);
        assert_eq!(windows(), [expected]);
    }
    assert!(rows.summary().losses().is_empty());
}

/// A call that has to be polled `id` times, and that never ends for a negative one.
async fn in_steps(id: i32) -> Product {
    if id < 0 {
        std::future::pending::<()>().await;
    }
    let mut polls = id;
    let step = |cx: &mut std::task::Context<'_>| {
        polls -= 1;
        cx.waker().wake_by_ref();
        if polls > 0 { std::task::Poll::Pending } else { product(id).into() }
    };
    std::future::poll_fn(step).await
}

#[test]
fn a_slow_consumer_does_not_use_up_the_time_of_a_call() {
    let clock = ManualClock::default();
    let lookup = || Lookup::new(in_steps).timeout(Duration::from_secs(2));
    let query = |ids: &[i64]| named!(orders(ids.to_vec()), lookup()).with_clock(&clock);
    let dawdle = || clock.advance(Duration::from_secs(60));

    futures::executor::block_on(query(&[2, 9, 20]).for_each(|_| dawdle())).unwrap();

    let mut rows = query(&[2, 9, 20, -1]).rows().inspect(|_| dawdle());
    assert_eq!(ready(&mut rows).len(), 3);
    clock.advance(Duration::from_millis(1990));
    assert!(ready(&mut rows).is_empty());
    clock.advance(Duration::from_millis(10));
    let error = rows.next().now_or_never().unwrap().unwrap().unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Timeout);
}

#[test]
fn a_call_that_hangs_ends_a_query_that_never_waits() {
    let clock = ManualClock::default();
    let endless = orders(1..100_000).inspect(|_| clock.advance(Duration::from_millis(1)));
    let query = sql!(
        "SELECT p.name FROM orders AS o JOIN products FOR SYSTEM_TIME AS OF o.pt AS p ON p.id = o.product
         UNION ALL SELECT 'busy' FROM others",
        orders: Order = orders([-1]),
        products: Product = Lookup::new(in_steps).timeout(Duration::from_millis(5)),
        others: Order = endless,
    );
    let mut items = ready(&mut query.with_clock(&clock).rows().map(Ok));
    assert_eq!(items.pop().unwrap().unwrap_err().kind(), ErrorKind::Timeout);
    assert!(items.len() < 50_000);
}
