//! The workers of one process, on timely dataflow. It is a chain of one operator for each level, and
//! its timestamps are the epochs.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::{Arc, Mutex, OnceLock, PoisonError, mpsc};
use std::time::{Duration, Instant};

use futures_channel::mpsc::{UnboundedReceiver, UnboundedSender, unbounded};
use timely::communication::allocator::zero_copy::initialize::initialize_networking_from_sockets;
use timely::communication::allocator::{Allocator, AllocatorBuilder, ProcessBuilder};
use timely::communication::{Hooks, initialize_from};
use timely::container::CapacityContainerBuilder;
use timely::dataflow::channels::pact::Exchange;
use timely::dataflow::operators::generic::source;
use timely::dataflow::operators::{Capability, Operator};
use timely::scheduling::SyncActivator;
use timely::worker::Worker;

use super::connect::{Handshake, connect};
use super::packet::{Packet, Payload};
use super::pool::EPOCHS_PER_WORKER;
use super::replica::WorkFactory;
use super::subtask::Subtask;
use super::termination::Termination;
use super::{Cluster, Layout, failure};
use crate::io::control::Size;
use crate::{Error, Result};

type Packets = CapacityContainerBuilder<Vec<Packet>>;

/// The caller's ends of the dataflow.
pub struct Dataflow {
    pub termination: Termination,
    epochs: mpsc::Sender<Vec<Packet>>,
    first_worker: Arc<OnceLock<SyncActivator>>,
    /// What each epoch has for the caller, in order. It ends when the job does.
    pub results: UnboundedReceiver<Vec<Payload>>,
}

/// The other ends, which the first worker has.
struct CallerChannels {
    epochs: mpsc::Receiver<Vec<Packet>>,
    bell: Arc<OnceLock<SyncActivator>>,
    results: UnboundedSender<Vec<Payload>>,
}

/// Where epochs leave the dataflow.
struct Collector {
    results: UnboundedSender<Vec<Payload>>,
    held: Vec<Vec<Payload>>,
    under_way: Rc<Cell<usize>>,
    /// With more epochs than this, the workers need no new ones yet.
    plenty: usize,
}

impl Collector {
    /// Waking the caller takes a core from a worker, so it is not done for each empty epoch.
    fn give(&mut self, payloads: Vec<Payload>) {
        self.under_way.update(|epochs| epochs - 1);
        let can_wait =
            !payloads.iter().any(Payload::is_urgent) && self.under_way.get() > self.plenty;
        self.held.push(payloads);
        if !can_wait {
            self.held.drain(..).for_each(|payloads| _ = self.results.unbounded_send(payloads));
        }
    }
}

impl Dataflow {
    /// It does not wait for the other processes.
    pub fn start(
        layout: &'static Layout,
        size: Size,
        cluster: Option<Cluster>,
        handshake: Handshake,
        factories: Vec<WorkFactory>,
    ) -> Self {
        let (termination, first_worker) = (Termination::default(), Arc::<OnceLock<_>>::default());
        let ((epochs, sent), (giving, results)) = (mpsc::channel(), unbounded());
        let (closing, own) = (giving.clone(), termination.clone());
        termination.listen(move |_| closing.close_channel());
        let caller = (size.own_process == 0).then(|| CallerChannels {
            epochs: sent,
            bell: first_worker.clone(),
            results: giving,
        });
        termination.spawn("start", move || {
            let hooks = Hooks::default();
            let local = ProcessBuilder::new_typed_vector(
                size.threads,
                hooks.refill.clone(),
                hooks.spill.clone(),
            );
            let (builders, handshake, _transport): (Vec<_>, _, _) = match cluster
                .filter(|_| size.processes > 1)
            {
                None => {
                    (local.into_iter().map(AllocatorBuilder::Process).collect(), handshake, None)
                }
                Some(cluster) => {
                    let (connections, handshake) = connect(&cluster, handshake, &own)?;
                    let started = initialize_networking_from_sockets(
                        local,
                        connections,
                        size.own_process,
                        size.threads,
                        hooks,
                    );
                    let (builders, transport) =
                        started.map_err(|error| Error::io("start the transport", error))?;
                    (
                        builders.into_iter().map(AllocatorBuilder::Tcp).collect(),
                        handshake,
                        Some(transport),
                    )
                }
            };
            let belongings = Mutex::new((factories, caller));
            let guards = initialize_from(builders, Box::new(()), move |allocator| {
                let (work_factory, caller) = {
                    let (factories, caller) =
                        &mut *belongings.lock().unwrap_or_else(PoisonError::into_inner);
                    (
                        factories.pop().expect("there is one for each thread"),
                        caller.take_if(|_| allocator.index() == 0),
                    )
                };
                own.guard(|| work(allocator, layout, work_factory, handshake, caller, &own));
            });
            guards.map_err(|cause| failure(format!("cannot start a worker: {cause}")))?.join();
            Ok(())
        });
        Self { termination, epochs, first_worker, results }
    }

    pub fn send(&self, epoch: Vec<Packet>) {
        // If the worker has gone, the termination says why.
        let _ = self.epochs.send(epoch);
        self.first_worker.get().inspect(|bell| _ = bell.activate());
    }
}

impl Drop for Dataflow {
    fn drop(&mut self) {
        self.termination.end(Err(Error::new(crate::ErrorKind::Stopped, "the job was dropped")));
    }
}

fn work(
    allocator: Allocator,
    layout: &'static Layout,
    work_factory: WorkFactory,
    handshake: Handshake,
    caller: Option<CallerChannels>,
    termination: &Termination,
) -> Result<()> {
    // A worker that spins would take the core from one that has work.
    let config = timely::WorkerConfig::default().idle_spin(Duration::ZERO);
    let (mut worker, thread) =
        (Worker::new(config, allocator, Some(Instant::now())), std::thread::current());

    termination.listen(move |_| thread.unpark());
    let subtask = Rc::new(RefCell::new(Subtask::new(
        work_factory(handshake.start)?,
        worker.index(),
        worker.peers(),
        handshake.is_exact,
    )));
    let (dataflow, under_way) = (worker.next_dataflow_index(), Rc::<Cell<usize>>::default());
    let mut collector = caller.as_ref().map(|caller| Collector {
        results: caller.results.clone(),
        held: Vec::new(),
        under_way: under_way.clone(),
        plenty: EPOCHS_PER_WORKER * worker.peers() / 2,
    });
    let bells = worker.clone();
    worker.dataflow::<u64, _, _>(|scope| {
        let mut stream = source::<_, Packets, _, _>(scope, "Epochs", |time, operator| {
            caller.iter().for_each(|caller| {
                _ = caller.bell.set(bells.sync_activator_for(operator.address.to_vec()))
            });
            let mut open = caller.map(|caller| (time, caller.epochs));
            move |output| {
                let Some((time, epochs)) = &mut open else { return };
                for mut packets in epochs.try_iter() {
                    output.session(time).give_container(&mut packets);
                    under_way.update(|epochs| epochs + 1);
                    time.downgrade(&(time.time() + 1));
                }
            }
        });
        for level in 0..=layout.caller_level() {
            let (subtask, mut collector) =
                (subtask.clone(), collector.take_if(|_| level == layout.caller_level()));
            let route = Exchange::new(|packet: &Packet| packet.worker as u64);
            stream = stream.unary_frontier::<Packets, _, _, _>(route, "Level", |_, operator| {
                let again = bells.activator_for(operator.address);
                let mut epochs = BTreeMap::<u64, (Capability<u64>, Vec<Payload>)>::new();
                move |(input, frontier), output| {
                    input.for_each(|time, packets| {
                        let Some(time) = time.retain_least(output.output_index()) else { return };
                        output
                            .session(&time)
                            .give_iterator(packets.extract_if(.., |packet| packet.level > level));
                        if !packets.is_empty() {
                            let (_, payloads) =
                                epochs.entry(*time.time()).or_insert((time, Vec::new()));
                            payloads.extend(packets.drain(..).map(|packet| packet.payload));
                        }
                    });
                    while let Some(first) =
                        epochs.first_entry().filter(|first| !frontier.less_equal(first.key()))
                    {
                        let (time, payloads) = first.remove();
                        if let Some(collector) = &mut collector {
                            collector.give(payloads);
                            continue;
                        }
                        let mut subtask = subtask.borrow_mut();
                        let portions = subtask.portions;
                        output.session(&time).give_iterator(subtask.process(payloads).into_iter());
                        // Until it returns, no worker learns of its progress.
                        if subtask.portions > portions {
                            again.activate();
                            break;
                        }
                    }
                }
            });
        }
    });
    while termination.outcome().is_none() {
        worker.step_or_park(None);
    }
    worker.drop_dataflow(dataflow);
    Ok(())
}
