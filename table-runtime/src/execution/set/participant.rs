//! The two kinds of part that a set has: a query, and a shared input.

use std::sync::Arc;
use std::task::{Context, Poll};

use super::member::Pace;
use crate::execution::Task;
use crate::execution::follow_clock::backlog_of_query;
use crate::io::Consistency;
use crate::io::control::sharing::{Flow, Reading, Sharing};
use crate::io::control::{Controls, Link};
use crate::io::source::{
    AnySource, Backlog, Checkpointed, JobStart, OperatorVisitor, Positions, Properties, Saved,
    SourceState,
};
use crate::{Error, ErrorKind, Result, Summary};

/// A source whose items go into a hub.
pub(crate) trait Feeder: Send {
    fn source(&mut self) -> Result<&mut dyn AnySource>;

    /// Reads as far as `pace` allows, and no further than the end of a round. Returns why it has stopped.
    fn feed(&mut self, pace: Pace, cx: &mut Context<'_>) -> Result<Flow>;

    /// Whether it has given no half of an update or of a send.
    fn is_settled(&mut self) -> bool;

    fn controls(&self) -> Controls;

    fn report(&self, summary: &mut Summary);
}

pub(crate) struct Participant<'a> {
    pub(super) name: &'static str,
    pub(super) work: Work<'a>,
    pub(super) controls: Controls,
    /// Where its rows go, if others read them.
    pub(super) shared: Option<Arc<Sharing>>,
    pub(super) has_ended: bool,
}

#[expect(clippy::large_enum_variant, reason = "a set has only a few")]
pub(super) enum Work<'a> {
    Input(Box<dyn Feeder + 'a>),
    Query(QuerySource<'a>),
}

/// A member as an input of its set, which gives no rows.
pub(super) struct QuerySource<'a> {
    state: SourceState,
    no_splits: NoSplits,
    pub query: SavedQuery<'a>,
}

pub(super) struct SavedQuery<'a> {
    pub task: Box<dyn Task + Send + 'a>,
    /// Whether the checkpoint that the set resumes from has it.
    pub is_restored: bool,
    is_settled: bool,
    plan: &'static str,
}

struct NoSplits;

impl Checkpointed for NoSplits {}

impl<'a> Participant<'a> {
    pub fn input(name: &'static str, feeder: Box<dyn Feeder + 'a>, shared: Arc<Sharing>) -> Self {
        Self {
            name,
            controls: feeder.controls(),
            work: Work::Input(feeder),
            shared: Some(shared),
            has_ended: false,
        }
    }

    /// Fails if the query could not be made, or has settings that are the set's.
    pub fn query(name: &'static str, mut task: Box<dyn Task + Send + 'a>) -> Result<Self> {
        let member = task.member()?;
        member.coordinator.pace = Some(Pace::Freely);
        let (shared, spec, job) = (member.shared.clone(), member.spec, member.job());
        let plan = spec.explain;
        shared
            .iter()
            .for_each(|own| own.state().ignores_silence = spec.follow_clock_after.is_none());
        let (controls, outline) = (job.controls(), job.outline());
        let link = controls.jobs.last().expect("a job has a link");
        if link.notes().checkpoints.is_some() || outline.directory.is_some() {
            let cause = format!(
                "`{name}` has checkpoints of its own, and a set has one for all its queries; \
                 call `.with_checkpoints(…)` on the set's program instead"
            );
            return Err(Error::new(ErrorKind::InvalidOption, cause));
        }
        link.make_inner(outline.state_backend());
        job.hold_results();
        let query = SavedQuery { task, is_restored: false, is_settled: true, plan };
        let source =
            QuerySource { state: SourceState::new(Properties::LIVE), no_splits: NoSplits, query };
        Ok(Self { name, work: Work::Query(source), controls, shared, has_ended: false })
    }

    /// The name and the plan of a query.
    pub fn explain(&self) -> Option<String> {
        let Work::Query(source) = &self.work else { return None };
        Some(format!("{}:\n{}", self.name, source.query.plan))
    }

    pub(super) fn reads(&self) -> &[Reading] {
        &self.controls.shared
    }

    pub(super) fn as_query(&mut self) -> Option<&mut SavedQuery<'a>> {
        if let Work::Query(source) = &mut self.work { Some(&mut source.query) } else { None }
    }

    /// The links of the queries that it reads by itself, and not through a hub.
    fn inner_queries(&self) -> &[Arc<Link>] {
        let own = usize::from(matches!(self.work, Work::Query(_)));
        &self.controls.jobs[..self.controls.jobs.len() - own]
    }

    pub(super) fn is_settled(&mut self) -> bool {
        match &mut self.work {
            Work::Input(feeder) => feeder.is_settled(),
            Work::Query(source) => source.query.update_settled(),
        }
    }

    /// Lets it read once.
    pub(super) fn poll(&mut self, pace: Pace, cx: &mut Context<'_>) -> Result<()> {
        // Settling takes one row at a time, which is slow where each waits for a lookup.
        let own_pace =
            if self.reads().iter().any(Reading::has_backlog) { Pace::Freely } else { pace };
        self.inner_queries()
            .iter()
            .for_each(|link| link.set_awaited(own_pace == Pace::UntilSettled));
        let flow = match &mut self.work {
            Work::Input(feeder) if self.has_ended => {
                let unread =
                    crate::checkpoint::poll_refuse_unread(self.name, feeder.source()?, cx)?;
                if unread.is_ready() { Flow::Ended } else { Flow::Paused }
            }
            // It gets no further ahead of its readers than one round.
            Work::Input(_)
                if self
                    .shared
                    .iter()
                    .map(|own| own.state())
                    .any(|own| own.slowest() < own.given) =>
            {
                Flow::Paused
            }
            Work::Input(feeder) => feeder.feed(own_pace, cx)?,
            Work::Query(QuerySource { query, .. }) => {
                query.task.member()?.coordinator.pace = Some(own_pace);
                if let Poll::Ready(outcome) = query.task.poll_task(cx) {
                    outcome?;
                }
                let is_paused = |reading: &Reading| reading.sharing.state().flow == Flow::Paused;
                match &query.task.member()?.coordinator.schedule {
                    schedule if schedule.has_ended() => Flow::Ended,
                    schedule
                        if pace == Pace::Freely
                            && schedule.is_waiting()
                            && !self.controls.shared.iter().any(is_paused) =>
                    {
                        Flow::Quiet
                    }
                    _ => Flow::Paused,
                }
            }
        };
        self.has_ended |= flow == Flow::Ended;
        if let Some(shared) = &self.shared {
            let backlog =
                if flow == Flow::Quiet { self.work.source()?.backlog() } else { Backlog::NotAsked };
            let mut state = shared.state();
            (state.flow, state.backlog) = (flow, backlog);
        }
        Ok(())
    }
}

impl Work<'_> {
    pub fn source(&mut self) -> Result<&mut dyn AnySource> {
        match self {
            Self::Input(feeder) => feeder.source(),
            Self::Query(source) => Ok(source),
        }
    }
}

impl SavedQuery<'_> {
    fn update_settled(&mut self) -> bool {
        let is_settled = |member: super::Member<'_>| {
            member.executor.is_settled() && !member.executor.output_is_full()
        };
        self.is_settled = self.task.member().is_ok_and(is_settled);
        self.is_settled
    }
}

impl AnySource for QuerySource<'_> {
    fn parts(&mut self) -> (&mut SourceState, [&mut dyn Checkpointed; 2]) {
        (&mut self.state, [&mut self.no_splits, &mut self.query])
    }

    fn record_positions(&mut self) {}

    fn backlog(&mut self) -> Backlog {
        self.query.task.member().map_or(Backlog::Possible, |query| backlog_of_query(query.parts()))
    }

    fn check_positions(&self, _: &Positions) -> Result<()> {
        Ok(())
    }
}

impl Checkpointed for SavedQuery<'_> {
    fn open(&mut self, job: &JobStart) -> Result<()> {
        self.task.member()?.open(job).map(|()| _ = self.update_settled())
    }

    fn restore(&mut self, saved: Saved<'_>, _: &mut Positions) -> Result<()> {
        self.task.member()?.restore(saved)?;
        self.is_restored = true;
        self.update_settled();
        Ok(())
    }

    fn poll_unread(&mut self, cx: &mut Context<'_>) -> Poll<Result<Option<String>>> {
        self.task.member()?.poll_unread(cx)
    }

    fn is_settled(&self) -> bool {
        self.is_settled
    }

    fn consistency(&mut self) -> Option<Consistency> {
        self.task.member().ok()?.parts().consistency()
    }

    fn save(&mut self, out: &mut Vec<u8>) -> Result<()> {
        self.task.member()?.save(out)
    }

    fn operators(&mut self, visit: &mut OperatorVisitor<'_>) {
        self.task.member().into_iter().for_each(|member| member.parts().operators(visit));
    }

    fn commit(&mut self, _: &Positions) {
        self.task.member().into_iter().for_each(|member| member.parts().commit());
    }

    fn close(&mut self) {
        self.task.member().into_iter().for_each(|member| member.parts().abandon());
    }
}
