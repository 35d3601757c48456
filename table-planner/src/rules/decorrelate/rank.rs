//! Pulls conditions through `LIMIT` and `OVER`, which then partition by what they compare.

use super::{Outer, Pulled};
use crate::diagnostic::Result;
use crate::logical::{Over, Plan, TopN};

impl Outer<'_> {
    pub(super) fn pass_top_n(&mut self, mut top: TopN) -> Result<Pulled> {
        let input = self.pull_up(top.input.take())?;
        let input = self.partition(input, &mut top.partition)?;
        top.is_limit &= top.partition.is_empty();
        Ok(Pulled { plan: Plan::top_n(TopN { input: input.plan, ..top }), ..input })
    }

    pub(super) fn pass_over(&mut self, mut over: Over) -> Result<Pulled> {
        let mut input = self.pull_up(over.input.take())?;
        let arguments = over.calls.iter_mut().flat_map(|(_, call)| call.exprs_mut());
        self.supply(arguments.collect(), &mut input)?;
        let input = self.partition(input, &mut over.partition)?;
        Ok(Pulled { plan: Plan::over(Over { input: input.plan, ..over }), ..input })
    }
}
