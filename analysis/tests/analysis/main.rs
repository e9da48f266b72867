//! The analysis from end to end, on tables from the real writer.

mod figures;
mod screen;
mod toy;
