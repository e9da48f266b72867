//! Plays a coordinator's tasks on all its threads.
