//! Pulls conditions through a join.

use super::domain::same_values;
use super::{Outer, Pulled};
use crate::diagnostic::Result;
use crate::expr::{Column, Expr};
use crate::logical::{Join, JoinKind, Plan};

impl Outer<'_> {
    pub(super) fn pass_join(&mut self, mut join: Join) -> Result<Pulled> {
        let (mut left, mut right) =
            (self.pull_up(join.left.take())?, self.pull_up(join.right.take())?);
        let mut pulled = Vec::new();
        join.condition = self.take_conditions(join.condition, &mut pulled);
        let (kept, matched) = match join.kind {
            JoinKind::Full => return self.pass_full_join(join, [left, right], pulled),
            JoinKind::Right => (&mut right, &mut left),
            JoinKind::Inner if left.stand_ins.is_none() => (&mut right, &mut left),
            _ => (&mut left, &mut right),
        };
        pulled.append(&mut matched.conditions);
        if join.kind == JoinKind::Inner && kept.stand_ins.is_none() {
            kept.conditions.append(&mut pulled);
        } else if !pulled.is_empty() {
            // These decide whether a row has a match, so they must stay in this join.
            let (stand_ins, mut condition) = (self.hold_outer_values(kept)?, Expr::all(pulled));
            self.substitute(&mut condition, &stand_ins);
            join.condition = Expr::all([join.condition, condition]);
        }
        let (conditions, stand_ins) = (std::mem::take(&mut kept.conditions), kept.stand_ins.take());
        let plan = Plan::join(Join { left: left.plan, right: right.plan, ..join });
        Ok(Pulled { plan, conditions, stand_ins })
    }

    /// Either side can be missing from a row, so both hold the outer values.
    fn pass_full_join(
        &mut self,
        join: Join,
        [mut left, mut right]: [Pulled; 2],
        pulled: Vec<Expr>,
    ) -> Result<Pulled> {
        let held = [self.hold_outer_values(&mut left)?, self.hold_outer_values(&mut right)?];
        let mut condition = Expr::all(pulled);
        self.substitute(&mut condition, &held[0]);
        let links = same_values(&held[0], &held[1]);
        let condition = Expr::all(links.into_iter().chain([join.condition, condition]));
        let plan = Plan::join(Join { left: left.plan, right: right.plan, condition, ..join });

        let stand_ins = self.new_stand_ins();
        let present = |(at, column): (usize, &Column)| {
            let [left, right] = [0, 1].map(|side| held[side][at].nullable_if(true).expr());
            let value = Expr::coalesce(left, [right]);
            let value = if column.data_type.nullable {
                value
            } else {
                value.required("a row of a full join has neither side", self.span)
            };
            (column.clone(), value)
        };
        let definitions = stand_ins.iter().enumerate().map(present).collect();
        Ok(self.linked(plan.extend(definitions), stand_ins))
    }
}
