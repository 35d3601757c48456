//! The log of a job with workers. Each tells the caller what it has seen, and the caller warns.

use super::{Mover, Subject, WatermarkLog};
use crate::flow::{Watermark, lock};

/// What has happened on a worker since it last said so.
pub struct News {
    /// Each with the number of its table.
    moves: Vec<(usize, Watermark, Mover)>,
    counts: Vec<(Subject, u64, Option<Mover>)>,
}

impl News {
    /// Whether the caller may have to warn of it.
    pub fn is_urgent(&self) -> bool {
        !self.counts.is_empty()
    }
}

impl WatermarkLog {
    /// Makes this the log of a worker, which follows the caller's clock if that is a manual one.
    pub fn work_for(&self, caller: &Self) {
        caller.clock.manual().into_iter().for_each(|clock| self.clock.follow(clock));
        let entries = &mut *lock(&self.entries);
        entries.told = Some(vec![Watermark::START; entries.tables.len()]);
    }

    /// On a worker.
    pub fn take_news(&self) -> Option<News> {
        let entries = &mut *lock(&self.entries);
        let tables = entries.tables.iter().zip(entries.told.as_mut()?).enumerate();
        let moves = tables.filter_map(|(number, (table, told))| {
            let (watermark, mover) = table.last_move();
            let has_moved = std::mem::replace(told, watermark) != watermark;
            has_moved.then_some((number, watermark, mover.unnumbered()))
        });
        let counts = std::mem::take(&mut entries.tallies)
            .into_iter()
            .map(|(subject, tally)| (subject, tally.count, tally.last.map(Mover::unnumbered)));
        let news = News { moves: moves.collect(), counts: counts.collect() };
        (news.is_urgent() || !news.moves.is_empty()).then_some(news)
    }

    /// With the caller, for all the news of one epoch. A warning names the watermarks after it.
    pub fn add_news(&self, all: Vec<News>) {
        for &(table, watermark, mover) in all.iter().flat_map(|news| &news.moves) {
            let table = &lock(&self.entries).tables[table];
            if watermark > table.last_move().0 {
                table.note_move(watermark, mover);
            }
        }
        for (subject, count, last) in all.into_iter().flat_map(|news| news.counts) {
            self.note(subject, count, last);
        }
    }
}

table_core::persist! { [] News { moves, counts } }
table_core::persist_variants! { Subject { Late(operator), Future(table) } }
