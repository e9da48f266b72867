//! What a game uses of a machine's own, in a form that can be compared.

/// A program, a file or a library that a game uses where it is, as one machine has it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fingerprint {
    /// What a user knows it by, which is the same on every machine.
    pub name: String,
    /// A hash or a version. `None` is for what has [turned out](Self::may_be_output) to be output.
    pub digest: Option<String>,
    /// Whether games might write to it. If it then changes while they are played, it is no part of
    /// the simulator.
    pub may_be_output: bool,
}
