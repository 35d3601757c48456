//! Turns messages into rows.

use std::task::{Context, Poll, ready};

use super::descriptor as kafka;
use table_core::ChangeKind;
use table_core::connector::Options;
use table_core::persist::{Persist, State};
use table_runtime::flow::Watermark;
use table_runtime::flow::late::Origin;
use table_runtime::io::control::Controls;
use table_runtime::io::portion::{Helper, Portion};
use table_runtime::io::source::{Feed, Pulled, Scan, Source};
use table_runtime::io::{Rewind, Saved};
use table_runtime::{Error, ErrorKind, LossKind, Result, Summary};

use super::fetch::{Bookmark, Event, Message};
use super::messages::Messages;
use super::watermarks::Watermarks;
use super::{Topics, portion};
use crate::codec::{self, Decoder, FromRecord, Typed};

/// Reads rows `R` from messages whose values the decoder `D` reads.
pub struct KafkaSource<R, D> {
    messages: Messages,
    decoder: D,
    row: Typed<R>,
    /// For upserts. A deletion is the last row with another key, so that columns that are computed
    /// from it have values that they are known to take.
    last: Option<R>,
    /// The names and types of the row's columns.
    layout: String,
    /// What a helper is made from, unless this source must decode all messages itself.
    shared_scan: Option<Scan>,
}

impl<R: FromRecord, D: Decoder> KafkaSource<R, D> {
    pub fn new(options: Options, scan: Scan) -> Result<Self> {
        let layout =
            codec::fields(&scan.columns).iter().map(|column| format!("{column},")).collect();
        let (mut messages, value_options, value_scan, is_given) = Messages::new(options, &scan)?;
        let mut decoder = D::new(&value_options, value_scan)?;
        let shared_scan =
            (messages.are_independent() && !decoder.damage().is_ignored).then_some(scan);
        Ok(Self { messages, decoder, row: Typed::new(is_given), last: None, layout, shared_scan })
    }

    /// Returns whether the rows of the message say anything of its partition's time.
    fn give(
        &mut self,
        at: usize,
        message: &Message,
        mut push: impl FnMut(ChangeKind, R::Ref<'_>) -> Result<()>,
    ) -> Result<bool> {
        let Some(given) = self.messages.given(at, message)? else { return Ok(false) };
        let misfit =
            || Error::new(ErrorKind::Data, "the key or the metadata of this message does not fit");
        let (is_upsert, last) = (self.messages.is_upsert, &mut self.last);
        if is_upsert && message.value.is_none() {
            // Before any row, there is none to delete.
            let Some(last) = last else { return Ok(false) };
            self.row.give_to(last, given).ok_or_else(misfit)?;
            return push(ChangeKind::Delete, last.lend()).map(|()| false);
        }
        self.row.give(given).ok_or_else(misfit)?;
        let mut has_rows = false;
        let decoded = self.decoder.decode_message(
            message.value.as_deref(),
            &mut self.row.rows(|kind, row| {
                has_rows = true;
                if is_upsert {
                    last.get_or_insert_default().assign(row);
                }
                push(if is_upsert { ChangeKind::UpdateAfter } else { kind }, row)
            }),
        );
        match self.decoder.damage().take() {
            Some(fault) => self.messages.log(fault, (at, message), message.value.as_deref()),
            None => {
                self.messages.empty +=
                    u64::from(!has_rows && !self.messages.has_changes && decoded.is_ok())
            }
        }
        decoded.map(|()| has_rows)
    }

    /// The next messages, if a worker may decode them. A partition's watermark needs its rows here.
    fn next_portion(&mut self, feed: &impl Feed<R>) -> Option<Portion> {
        let Messages { events, partitions, watermarks, .. } = &mut self.messages;
        feed.takes_portions().filter(|_| self.shared_scan.is_some() && watermarks.is_none())?;
        portion::pack(events, partitions)
    }

    fn handle(&mut self, event: Event, feed: &mut impl Feed<R>) -> Result<()> {
        let Messages { partitions, resumed, awaits_its_start, watermarks, .. } = &mut self.messages;
        match (event, watermarks) {
            (Event::Found(found), watermarks) => {
                let first = partitions.len();
                partitions.extend(found);
                *awaits_its_start = false;
                resumed.retain(|old| partitions.iter().all(|own| own.id != old.id));
                let Some(watermarks) = watermarks else { return Ok(()) };
                (first..partitions.len()).for_each(|_| watermarks.add_partition());
                (first..partitions.len())
                    .try_for_each(|at| watermarks.advance(at, partitions[at].watermark, feed))
            }
            (Event::Quiet(at, length), Some(watermarks)) => {
                watermarks.note_quiet((at, &partitions[at].id), length, feed)
            }
            (Event::Ended(at), Some(watermarks)) => watermarks.advance(at, Watermark::END, feed),
            (Event::Quiet(..) | Event::Ended(_), None) | (Event::AllEnded, _) => Ok(()),
            (Event::Message(at, message), watermarks) => {
                watermarks.iter_mut().try_for_each(|watermarks| watermarks.wake(at, feed))?;
                let given = self.give(at, &message, |kind, row| feed.push(kind, row));
                feed.set_late_rows_aside(|| Origin::Record {
                    place: self.messages.place(at, &message),
                    text: String::from_utf8_lossy(message.value.as_deref().unwrap_or_default())
                        .into_owned(),
                });
                let (has_time, proposal) = (
                    given.map_err(|error| error.at(self.messages.place(at, &message)))?,
                    feed.take_proposal(),
                );
                let bookmark = &mut self.messages.partitions[at];
                bookmark.next = message.offset + 1;
                bookmark.watermark =
                    if has_time { proposal.max(bookmark.watermark) } else { bookmark.watermark };
                self.messages
                    .watermarks
                    .iter_mut()
                    .filter(|_| has_time)
                    .try_for_each(|watermarks| watermarks.advance(at, proposal, feed))
            }
        }
    }
}

impl<R: FromRecord, D: Decoder> Source<R> for KafkaSource<R, D> {
    fn poll_rows(&mut self, cx: &mut Context<'_>, feed: &mut impl Feed<R>) -> Poll<Result<Pulled>> {
        loop {
            if let Some(portion) = self.next_portion(feed) {
                return Poll::Ready(feed.push_portion(portion).map(|()| Pulled::Enough));
            } else if let Some(event) = self.messages.events.next() {
                let is_last = matches!(event, Event::AllEnded);
                self.handle(event, feed)?;
                if self.messages.events.len() == 0 {
                    self.messages.commit_automatically();
                }
                if is_last {
                    // Without a sender, the thread commits and then ends. With one, a last checkpoint can still commit.
                    if !self.messages.options.flag(kafka::AUTO_COMMIT) {
                        return Poll::Ready(Ok(Pulled::End));
                    }
                    self.messages.commits = None;
                }
                if !feed.wants_more() {
                    return Poll::Ready(Ok(Pulled::Enough));
                }
            } else if let Some(batches) = &mut self.messages.batches {
                let Some(batch) = ready!(batches.poll_next(cx))? else {
                    return Poll::Ready(Ok(Pulled::End));
                };
                self.messages.events = batch.into_iter();
            } else {
                let own_timeout = self
                    .messages
                    .options
                    .duration(kafka::IDLE_TIMEOUT)
                    .filter(|timeout| !timeout.is_zero());
                let idle_timeout = feed
                    .take_over_watermarks()
                    .map(|settings| own_timeout.or(settings.idle_timeout));
                self.messages.watermarks = idle_timeout.map(Watermarks::new);
                self.messages.batches = Some(self.messages.start(idle_timeout.flatten())?);
            }
        }
    }

    fn is_live(&self) -> bool {
        true
    }

    fn report(&self, summary: &mut Summary) {
        self.messages.damaged.report(&self.messages.name, summary);
        summary.add_loss(LossKind::Empty, &self.messages.name, self.messages.empty);
    }

    fn controls(&self, controls: &mut Controls) {
        controls.add_damage(&self.messages.damaged);
    }

    fn is_settled(&self) -> bool {
        !self.messages.awaits_its_start
    }

    fn position(&mut self) -> Option<&mut dyn Rewind> {
        Some(self)
    }

    fn helper(&self) -> Option<impl Helper<R> + use<R, D>> {
        Self::new(self.messages.options.clone(), self.shared_scan.clone()?).ok()
    }
}

impl<R: FromRecord, D: Decoder> Helper<R> for KafkaSource<R, D> {
    fn read(
        &mut self,
        portion: Portion,
        mut push: impl FnMut(ChangeKind, R::Ref<'_>) -> Result<()>,
        summary: &mut Summary,
    ) -> Result<()> {
        let (partitions, messages) = portion::unpack(&portion)?;
        (self.messages.partitions, self.messages.empty) = (partitions, 0);
        let outcome = messages.iter().try_for_each(|(at, message)| {
            let given = self.give(*at, message, &mut push);
            given.map(drop).map_err(|error| error.at(self.messages.place(*at, message)))
        });
        self.report(summary);
        outcome
    }
}

impl<R: FromRecord, D> Rewind for KafkaSource<R, D> {
    fn save(&mut self, out: &mut Vec<u8>) {
        let Messages { partitions, resumed, saved, empty, damaged, .. } = &mut self.messages;
        *saved = [&partitions[..], resumed].concat();
        saved.store(out);
        empty.store(out);
        damaged.save(out);
        self.layout.store(out);
        self.last.store(out);
    }

    fn restore(&mut self, Saved { mut bytes, recovery, .. }: Saved<'_>) -> Result<Option<()>> {
        let Some((mut bookmarks, empty)) = <(Vec<Bookmark>, _)>::load(&mut bytes) else {
            return Ok(None);
        };
        if let Some(millis) = recovery.watermark_reset {
            bookmarks.iter_mut().for_each(|bookmark| bookmark.watermark.reset_to(millis));
        }
        let topics = Topics::new(&self.messages.options);
        if let Some(other) = bookmarks.iter().find(|own| !topics.contains(&own.id.topic)) {
            return Err(Error::new(
                ErrorKind::Checkpoint,
                format!("it no longer reads the topic `{}`", other.id.topic),
            ));
        }
        let layout =
            self.messages.damaged.restore(&mut bytes).and_then(|()| String::load(&mut bytes));
        let last = layout.and_then(|layout| {
            if layout == self.layout { Option::load(&mut bytes) } else { Some(Some(R::default())) }
        });
        self.messages.awaits_its_start &= last.is_none() || bookmarks.is_empty();
        Ok(last.map(|last| {
            (self.last, self.messages.resumed, self.messages.empty) = (last, bookmarks, empty)
        }))
    }

    fn news(&mut self) -> Result<Option<String>> {
        self.messages.news()
    }

    fn depends_on_start(&mut self) -> bool {
        self.messages.awaits_its_start
    }

    fn commit(&mut self) {
        self.messages.commit(&self.messages.saved);
    }
}
