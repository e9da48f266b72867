//! Turns a study file into a checked plan.
