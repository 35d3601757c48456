//! JSON paths, which the planner checks and the runtime follows.
