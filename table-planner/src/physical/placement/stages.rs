//! Groups the nodes on the workers into stages, which exchanges keep apart, and orders those.

use super::{Placement, Site};
use crate::physical::{Edge, Job, Producer};

impl Placement {
    pub(super) fn number_stages(&mut self, job: &Job) {
        let mut is_visited = vec![false; job.nodes.len()];
        for (_, edge) in &job.sinks {
            self.visit(job, job.incoming(*edge).producer, &mut is_visited);
        }
        for exchange in &mut self.exchanges {
            exchange.stage = exchange.edge.node().map_or(0, |node| self.stages[node]);
        }
        for stage in 1..self.levels.len() {
            self.level(job, stage);
        }
    }

    /// Gives a stage to this node, if it runs on the workers, and to all those that feed it.
    fn visit(&mut self, job: &Job, producer: Producer, is_visited: &mut [bool]) {
        let Producer::Node(node) = producer else { return };
        if matches!(self.sites[node], Site::Caller | Site::Reader) || is_visited[node] {
            return;
        }
        is_visited[node] = true;
        if self.stages[node] == 0 {
            self.levels.push(0);
            self.fill(job, node, self.levels.len() - 1);
        }
        job.nodes[node].inputs.iter().for_each(|input| self.visit(job, input.producer, is_visited));
    }

    /// Puts a node into a stage, with all nodes that it reaches without crossing an exchange.
    fn fill(&mut self, job: &Job, node: usize, stage: usize) {
        if std::mem::replace(&mut self.stages[node], stage) == stage {
            return;
        }
        let is_whole = |edge: Edge| self.exchanges.iter().all(|exchange| exchange.edge != edge);
        let producers = job.nodes[node].inputs.iter().filter_map(|input| match input.producer {
            Producer::Node(producer) if is_whole(input.edge) => Some(producer),
            _ => None,
        });
        let consumers = job.nodes[node].consumers.iter().filter(|edge| is_whole(**edge));
        let neighbours: Vec<_> =
            producers.chain(consumers.filter_map(|edge| edge.node())).collect();
        neighbours.into_iter().for_each(|neighbour| self.fill(job, neighbour, stage));
    }

    fn level(&mut self, job: &Job, stage: usize) -> usize {
        if stage != 0 && self.levels[stage] == 0 {
            let feeding = self.exchanges.iter().filter(|exchange| exchange.stage == stage);
            let feeders = feeding.map(|exchange| match job.incoming(exchange.edge).producer {
                Producer::Node(node) => self.stages[node],
                Producer::Input(_) => 0,
            });
            let feeders: Vec<_> = feeders.collect();
            let below = feeders.into_iter().map(|feeder| self.level(job, feeder)).max();
            self.levels[stage] = below.unwrap_or(0) + 1;
        }
        self.levels[stage]
    }
}
