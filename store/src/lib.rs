//! The journal and the Parquet tables.
