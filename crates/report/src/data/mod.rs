//! Streams the rows of the arms that are shown into what the plots need. None of it grows past a
//! fixed size, however many searches, evaluations or games there are.

pub mod effects;
pub mod evaluations;
pub mod finals;
pub mod generations;
pub mod scale;
pub mod starts;
