//! The journal through its public interface, on real files.

mod damage;
mod earlier;
mod files;
mod games;
mod migration;
mod names;
mod released;
mod toy;
mod workers;
