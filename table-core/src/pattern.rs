//! Patterns, which the planner checks and the runtime matches.
