//! The core under thousands of seeded schedules of loss, delay, duplication, restarts, lies and
//! failing games. Each must end with the tables of an undisturbed run.

mod dice;
mod failures;
mod player;
mod schedules;
mod sizes;
mod tables;
mod weather;
mod world;
