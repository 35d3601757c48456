//! The queries, and how they read each other.

use std::path::Path;
use std::str::FromStr;

use typed_table::connector::BoxError;
use typed_table::prelude::*;
use typed_table::{
    Checkpoints, DurableSender, Program, QuerySet, Shared, View, Views, durable_channel,
};

#[derive(Table, Clone)]
pub struct Event {
    pub id: String,
    pub customer: String,
    pub units: i64,
    #[table(rowtime, delay = "1m")]
    pub at: i64,
}

sql! {
    struct Received(events: Event) = "SELECT COUNT(*) AS events FROM events";

    struct Unique(events: Event) =
        "SELECT customer, units, `at` FROM events
         QUALIFY ROW_NUMBER() OVER (PARTITION BY id ORDER BY PROCTIME()) = 1";

    struct Hourly(usage: Unique) =
        "SELECT customer, window_start AS since, SUM(units) AS units
         FROM TUMBLE(TABLE usage, DESCRIPTOR(`at`), INTERVAL '1' HOUR)
         GROUP BY customer, window_start, window_end";

    struct Peaks(hours: Hourly) = "SELECT customer, MAX(units) AS units FROM hours GROUP BY customer";

    struct FirstInvoices(usage: Unique) =
        "SELECT customer, SUM(units) * 10 AS cents, MAX(units) AS largest FROM usage GROUP BY customer";

    /// An aggregate is gone, and from now on an event of one unit is free.
    struct SecondInvoices(usage: Unique) =
        "SELECT customer, SUM(units) * 10 AS cents FROM usage WHERE units > 1 GROUP BY customer";

    /// All units so far are cheaper, and the events are counted from now on.
    struct ThirdInvoices(usage: Unique) =
        "SELECT customer, SUM(units) * 8 AS cents, COUNT(*) AS events FROM usage WHERE units > 1 GROUP BY customer";
}

/// A real service has only its latest.
#[derive(Clone, Copy)]
pub enum Release {
    First,
    Second,
    Third,
}

impl FromStr for Release {
    type Err = BoxError;

    fn from_str(number: &str) -> Result<Self, BoxError> {
        match number {
            "1" => Ok(Self::First),
            "2" => Ok(Self::Second),
            "3" => Ok(Self::Third),
            _ => Err(format!("the releases are 1, 2 and 3, and not {number:?}").into()),
        }
    }
}

impl Release {
    pub fn checkpoints(self, directory: &Path) -> Checkpoints {
        let checkpoints = Checkpoints::new(directory);
        match self {
            Self::First | Self::Second => checkpoints,
            // Without this, the job is refused, and names the id that lets its `COUNT(*)` start empty.
            Self::Third => checkpoints.drop_state("a1c64feb"),
        }
    }
}

type Lines = Box<dyn Fn() -> Vec<String>>;

pub struct Service {
    pub events: DurableSender<Event>,
    received: View<Received>,
    views: Views,
    lines: Vec<Lines>,
}

pub fn wire(release: Release) -> (Service, Program) {
    let (mut set, (sender, receiver)) = (QuerySet::new(), durable_channel());
    let events: Shared<Event> = set.input("events", receiver);
    let (unique, usage) = Unique::query(&events).share();
    set.add("unique", unique);
    let (hourly, hours) = Hourly::query(&usage).share();
    let received = set.view("received", Received::query(&events));
    let lines = vec![
        lines("received", received.clone()),
        lines("hour", set.view("hourly", hourly)),
        lines("peak", set.view("peaks", Peaks::query(&hours))),
        match release {
            Release::First => lines("invoice", set.view("invoices", FirstInvoices::query(&usage))),
            Release::Second => {
                lines("invoice", set.view("invoices", SecondInvoices::query(&usage)))
            }
            Release::Third => lines("invoice", set.view("invoices", ThirdInvoices::query(&usage))),
        },
    ];
    let service =
        Service { events: sender, received: received.erase_key(), views: set.views(), lines };
    (service, set.into_program())
}

fn lines<R: Clone + std::fmt::Debug + 'static, K: 'static>(
    title: &'static str,
    view: View<R, K>,
) -> Lines {
    Box::new(move || view.rows().iter().map(|row| format!("{title} {row:?}")).collect())
}

impl Service {
    /// Waits until the views have their rows from the checkpoint.
    pub async fn ready(&self) -> typed_table::Result<()> {
        self.received.ready().await
    }

    /// The rows of all views, as of one event.
    pub fn report(&self) -> Vec<String> {
        self.views.read(|| self.lines.iter().flat_map(|lines| lines()).collect())
    }
}
