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

use super::connect::{Greeting, connect};
use super::ending::Ending;
use super::host::Host;
use super::parcel::{Content, Parcel};
use super::pool::EPOCHS_PER_WORKER;
use super::replica::Maker;
use super::{Cluster, Layout, failure};
use crate::io::control::Size;
use crate::{Error, Result};

type Parcels = CapacityContainerBuilder<Vec<Parcel>>;

/// The caller's ends of the dataflow.
pub struct Crew {
    pub ending: Ending,
    epochs: mpsc::Sender<Vec<Parcel>>,
    first_worker: Arc<OnceLock<SyncActivator>>,
    /// What each epoch has for the caller, in order. It ends when the job does.
    pub results: UnboundedReceiver<Vec<Content>>,
}

/// The other ends, which the first worker has.
struct Door {
    epochs: mpsc::Receiver<Vec<Parcel>>,
    bell: Arc<OnceLock<SyncActivator>>,
    results: UnboundedSender<Vec<Content>>,
}

/// Where epochs leave the dataflow.
struct Exit {
    results: UnboundedSender<Vec<Content>>,
    held: Vec<Vec<Content>>,
    under_way: Rc<Cell<usize>>,
    /// With more epochs than this, the workers need no new ones yet.
    plenty: usize,
}

impl Exit {
    /// Waking the caller takes a core from a worker, so it is not done for each empty epoch.
    fn give(&mut self, contents: Vec<Content>) {
        self.under_way.update(|epochs| epochs - 1);
        let can_wait =
            !contents.iter().any(Content::is_urgent) && self.under_way.get() > self.plenty;
        self.held.push(contents);
        if !can_wait {
            self.held.drain(..).for_each(|contents| _ = self.results.unbounded_send(contents));
        }
    }
}

impl Crew {
    /// It does not wait for the other processes.
    pub fn start(
        layout: &'static Layout,
        size: Size,
        cluster: Option<Cluster>,
        greeting: Greeting,
        makers: Vec<Maker>,
    ) -> Self {
        let (ending, first_worker) = (Ending::default(), Arc::<OnceLock<_>>::default());
        let ((epochs, sent), (giving, results)) = (mpsc::channel(), unbounded());
        let (closing, own) = (giving.clone(), ending.clone());
        ending.listen(move |_| closing.close_channel());
        let door = (size.own_process == 0).then(|| Door {
            epochs: sent,
            bell: first_worker.clone(),
            results: giving,
        });
        ending.spawn("start", move || {
            let hooks = Hooks::default();
            let local = ProcessBuilder::new_typed_vector(
                size.threads,
                hooks.refill.clone(),
                hooks.spill.clone(),
            );
            let (builders, greeting, _transport): (Vec<_>, _, _) =
                match cluster.filter(|_| size.processes > 1) {
                    None => {
                        (local.into_iter().map(AllocatorBuilder::Process).collect(), greeting, None)
                    }
                    Some(cluster) => {
                        let (wires, greeting) = connect(&cluster, greeting, &own)?;
                        let started = initialize_networking_from_sockets(
                            local,
                            wires,
                            size.own_process,
                            size.threads,
                            hooks,
                        );
                        let (builders, transport) =
                            started.map_err(|error| Error::io("start the transport", error))?;
                        (
                            builders.into_iter().map(AllocatorBuilder::Tcp).collect(),
                            greeting,
                            Some(transport),
                        )
                    }
                };
            let belongings = Mutex::new((makers, door));
            let guards = initialize_from(builders, Box::new(()), move |allocator| {
                let (maker, door) = {
                    let (makers, door) =
                        &mut *belongings.lock().unwrap_or_else(PoisonError::into_inner);
                    (
                        makers.pop().expect("there is one for each thread"),
                        door.take_if(|_| allocator.index() == 0),
                    )
                };
                own.guard(|| work(allocator, layout, maker, greeting, door, &own));
            });
            guards.map_err(|cause| failure(format!("cannot start a worker: {cause}")))?.join();
            Ok(())
        });
        Self { ending, epochs, first_worker, results }
    }

    pub fn send(&self, epoch: Vec<Parcel>) {
        // If the worker has gone, the ending says why.
        let _ = self.epochs.send(epoch);
        self.first_worker.get().inspect(|bell| _ = bell.activate());
    }
}

impl Drop for Crew {
    fn drop(&mut self) {
        self.ending.end(Err(Error::new(crate::ErrorKind::Stopped, "the job was dropped")));
    }
}

fn work(
    allocator: Allocator,
    layout: &'static Layout,
    maker: Maker,
    greeting: Greeting,
    door: Option<Door>,
    ending: &Ending,
) -> Result<()> {
    // A worker that spins would take the core from one that has work.
    let config = timely::WorkerConfig::default().idle_spin(Duration::ZERO);
    let (mut worker, thread) =
        (Worker::new(config, allocator, Some(Instant::now())), std::thread::current());

    ending.listen(move |_| thread.unpark());
    let host = Rc::new(RefCell::new(Host::new(
        maker(greeting.start)?,
        worker.index(),
        worker.peers(),
        greeting.is_exact,
    )));
    let (dataflow, under_way) = (worker.next_dataflow_index(), Rc::<Cell<usize>>::default());
    let mut exit = door.as_ref().map(|door| Exit {
        results: door.results.clone(),
        held: Vec::new(),
        under_way: under_way.clone(),
        plenty: EPOCHS_PER_WORKER * worker.peers() / 2,
    });
    let bells = worker.clone();
    worker.dataflow::<u64, _, _>(|scope| {
        let mut stream = source::<_, Parcels, _, _>(scope, "Epochs", |time, operator| {
            door.iter().for_each(|door| {
                _ = door.bell.set(bells.sync_activator_for(operator.address.to_vec()))
            });
            let mut open = door.map(|door| (time, door.epochs));
            move |output| {
                let Some((time, epochs)) = &mut open else { return };
                for mut parcels in epochs.try_iter() {
                    output.session(time).give_container(&mut parcels);
                    under_way.update(|epochs| epochs + 1);
                    time.downgrade(&(time.time() + 1));
                }
            }
        });
        for level in 0..=layout.caller_level() {
            let (host, mut exit) = (host.clone(), exit.take_if(|_| level == layout.caller_level()));
            let route = Exchange::new(|parcel: &Parcel| parcel.worker as u64);
            stream = stream.unary_frontier::<Parcels, _, _, _>(route, "Level", |_, operator| {
                let again = bells.activator_for(operator.address);
                let mut epochs = BTreeMap::<u64, (Capability<u64>, Vec<Content>)>::new();
                move |(input, frontier), output| {
                    input.for_each(|time, parcels| {
                        let Some(time) = time.retain_least(output.output_index()) else { return };
                        output
                            .session(&time)
                            .give_iterator(parcels.extract_if(.., |parcel| parcel.level > level));
                        if !parcels.is_empty() {
                            let (_, contents) =
                                epochs.entry(*time.time()).or_insert((time, Vec::new()));
                            contents.extend(parcels.drain(..).map(|parcel| parcel.content));
                        }
                    });
                    while let Some(first) =
                        epochs.first_entry().filter(|first| !frontier.less_equal(first.key()))
                    {
                        let (time, contents) = first.remove();
                        if let Some(exit) = &mut exit {
                            exit.give(contents);
                            continue;
                        }
                        let mut host = host.borrow_mut();
                        let portions = host.portions;
                        output.session(&time).give_iterator(host.process(contents).into_iter());
                        // Until it returns, no worker learns of its progress.
                        if host.portions > portions {
                            again.activate();
                            break;
                        }
                    }
                }
            });
        }
    });
    while ending.outcome().is_none() {
        worker.step_or_park(None);
    }
    worker.drop_dataflow(dataflow);
    Ok(())
}
